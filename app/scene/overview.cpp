#include "scene/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scene/levels.hpp"

namespace inkvis {
namespace {

/// A volume passes through host memory on its way to a GPU.
uint64_t room_for_volume(const Backend& backend, uint64_t memory_limit) {
  return std::min({memory_limit, backend.available_bytes(), available_host_bytes()});
}

/// A third is left for meshes, pictures, and the next volume's arrival.
uint64_t room_to_show(const Backend& backend, uint64_t memory_limit) {
  return room_for_volume(backend, memory_limit) / 3 * 2;
}

Source binned_by(Source source, int bin) {
  source.load.bin *= bin;
  return source;
}

}  // namespace

SharedDataset load_dataset_if_it_fits(Backend& backend, const Source& source, uint64_t memory_limit,
                                      Progress& progress) {
  try {
    return load_dataset(backend, source, progress, room_for_volume(backend, memory_limit) / 10 * 9);
  } catch (const TooLarge&) {
    return nullptr;
  }
}

int overview_bin_for(const Backend& backend, const Source& source, uint64_t memory_limit, Progress& progress) {
  const uint64_t room = room_to_show(backend, memory_limit);
  VolumeInfo info = describe_source(source, progress);
  const Extent whole = info.extent;
  for (int bin = 1; bin <= std::max({whole.x, whole.y, whole.z}); ++bin) {
    info.extent = greater(whole / bin, Int3{1, 1, 1});
    if (working_bytes(info, source) <= room) return bin;
  }
  throw TooLarge(source.file + ": there is no memory to show it in; close other programs, or raise --memory-limit");
}

bool has_room_for_next_step(const Backend& backend, const Dataset& dataset, uint64_t memory_limit) {
  const uint64_t step = working_bytes(dataset.info, dataset.source);
  return step <= room_to_show(backend, memory_limit - std::min(memory_limit, step));
}

SharedDataset load_overview(Backend& backend, const Source& source, int bin, Progress& progress, uint64_t room) {
  const std::shared_ptr<Dataset> dataset = load_dataset(backend, binned_by(source, bin), progress, room);
  suggest_levels(backend, *dataset, progress);
  if (bin == 1) return dataset;
  dataset->source = source;
  dataset->overview_bin = bin;
  dataset->info.notes = dataset->unbinned.emplace(describe_source(source, progress)).notes;
  dataset->info.notes.push_back(
      fmt::format("The volume does not fit in memory, so this is an overview binned by {}. Measurements and exports "
                  "use every sample.",
                  bin));
  return dataset;
}

SharedDataset load_dataset_or_overview(Backend& backend, const Source& source, uint64_t memory_limit,
                                       Progress& progress, int least_bin) {
  if (is_builtin(source.file)) return load_overview(backend, source, 1, progress);
  try {
    if (least_bin == 1) return load_overview(backend, source, 1, progress, room_to_show(backend, memory_limit));
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): it is binned below.
  }
  const int bin = std::max({2, least_bin, overview_bin_for(backend, source, memory_limit, progress)});
  return load_overview(backend, source, bin, progress);
}

}  // namespace inkvis
