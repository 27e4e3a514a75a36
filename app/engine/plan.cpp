#include "engine/plan.hpp"

#include <algorithm>

#include "engine/overview.hpp"

namespace inkvis {
namespace {

/// Extraction's bits, first vertices and list, and the brick index.
uint64_t scratch_bytes(const VolumeInfo& info) { return sample_count(info.extent) / 3; }

/// Under a tiny limit, a few small buffers could leave nothing. Plans can then count on the budget's slack.
uint64_t budget_left(const Device& device) {
  const MemoryBudget& budget = device.budget();
  return std::max(budget.left(), std::min(budget.limit(), MemoryBudget::kSlack) / 2);
}

Extent extent_at(const VolumeInfo& info, const Overview& overview) {
  return greater((info.extent.as<double>() / overview.step).as<int>(), Int3{1, 1, 1});
}

}  // namespace

uint64_t working_bytes(const VolumeInfo& info, const Input& input) {
  const uint64_t stored = size_of(info.type) * info.label_planes;
  const uint64_t derived = input.derive != Derived::none ? 2 * stored + sizeof(float) : 0;
  const uint64_t blurred = input.denoise > 0 ? 2 * size_of(blurred_type(info.type, info.rescale)) : 0;
  const uint64_t coloured = input.colour_by.empty() || !input.colour_source.empty() ? 0 : sizeof(double);
  return sample_count(info.extent) * (stored + derived + blurred + coloured) + scratch_bytes(info);
}

Plan plan_volume(const VolumeInfo& info, const Input& input, Purpose purpose, uint64_t room, int least) {
  if (purpose == Purpose::compute)
    return {working_bytes(info, input) <= room / 10 * 9 ? Plan::Kind::whole : Plan::Kind::streamed};
  VolumeInfo binned{.type = info.type, .rescale = info.rescale, .label_planes = info.label_planes};
  for (int coarseness = least; binned.extent != Int3{1, 1, 1}; ++coarseness) {
    binned.extent = extent_at(info, Overview::of(info, input.load, coarseness));
    if (working_bytes(binned, input) <= room / 3 * 2)
      return {coarseness == 1 ? Plan::Kind::whole : Plan::Kind::overview, coarseness};
  }
  return {Plan::Kind::no_room};
}

int quick_coarseness(const VolumeInfo& info, const Input& input) {
  const uint64_t most_samples = uint64_t{1} << (info.is_remote ? 27 : 30);
  for (int coarseness = 1;; ++coarseness) {
    const bool is_quick = sample_count(extent_at(info, Overview::of(info, input.load, coarseness))) <= most_samples;
    if (is_quick || input.load.resolution || Overview::of(info, input.load, coarseness + 1).bin > 1) return coarseness;
  }
}

bool fits_as_section(const Device& device, const VolumeInfo& info, Extent extent, int axis) {
  // Whole chunks are decoded for it, each time that the slice moves.
  const uint64_t most_pixels = uint64_t{1} << (info.is_remote ? 20 : 24);
  return sample_count(extent) / extent[axis] <= most_pixels &&
         working_bytes({.extent = extent, .type = info.type}, {}) <= device.budget().limit() / 24;
}

uint64_t room_for_chunks(const Device& device, const VolumeInfo& info, const Input& input) {
  const uint64_t room = room_for_volume(device);
  return std::max((room - std::min(room, working_bytes(info, input))) / 2, kLeastCacheBytes);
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
