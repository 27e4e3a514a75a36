#include "engine/plan.hpp"

#include <algorithm>

namespace inkvis {
namespace {

/// Extraction's bits, first vertices and list, and the brick index.
uint64_t scratch_bytes(const VolumeInfo& info) { return sample_count(info.extent) / 3; }

/// Under a tiny limit, a few small buffers could leave nothing. Plans can then count on the budget's slack.
uint64_t budget_left(const Device& device) {
  const MemoryBudget& budget = device.budget();
  return std::max(budget.left(), std::min(budget.limit(), MemoryBudget::kSlack) / 2);
}

}  // namespace

uint64_t working_bytes(const VolumeInfo& info, const Input& input) {
  const uint64_t stored = size_of(info.type) * info.label_planes;
  const uint64_t derived = input.derive != Derived::none ? 2 * stored + sizeof(float) : 0;
  const uint64_t blurred = input.denoise > 0 ? 2 * size_of(blurred_type(info.type, info.rescale)) : 0;
  const uint64_t coloured = input.colour_by.empty() || !input.colour_source.empty() ? 0 : sizeof(double);
  return sample_count(info.extent) * (stored + derived + blurred + coloured) + scratch_bytes(info);
}

Plan plan_volume(const VolumeInfo& info, const Input& input, Purpose purpose, uint64_t room, int least_bin) {
  if (purpose == Purpose::compute)
    return {working_bytes(info, input) <= room / 10 * 9 ? Plan::Kind::whole : Plan::Kind::streamed};
  VolumeInfo binned{.type = info.type, .rescale = info.rescale, .label_planes = info.label_planes};
  for (int bin = least_bin; bin <= std::max({info.extent.x, info.extent.y, info.extent.z, least_bin}); ++bin) {
    binned.extent = greater(info.extent / bin, Int3{1, 1, 1});
    if (working_bytes(binned, input) <= room / 3 * 2) return {bin == 1 ? Plan::Kind::whole : Plan::Kind::overview, bin};
  }
  return {Plan::Kind::no_room};
}

uint64_t room_for_slabs(const Device& device) { return std::min(budget_left(device), device.free_bytes() / 4 * 3); }

uint64_t room_for_volume(const Device& device) {
  return std::min({budget_left(device), device.free_bytes(), available_host_bytes()});
}

uint64_t room_to_replace(const Device& device, uint64_t held) {
  // A plan to show takes two thirds of its room.
  return std::min({device.budget().limit(), device.free_bytes() + held, room_for_volume(device) / 2 * 3});
}

uint64_t room_for_mesh(const Device& device, const VolumeInfo& info) {
  const uint64_t left = device.budget().left();
  return std::min(left - std::min(left, scratch_bytes(info)), available_host_bytes() / 3);
}

// Finding pieces and edges, or simplifying, takes up to six times the mesh's own size.
uint64_t room_for_gathered_mesh() { return available_host_bytes() / 6; }

}  // namespace inkvis
