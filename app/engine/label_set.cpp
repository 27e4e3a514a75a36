#include "engine/label_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "base/text.hpp"
#include "engine/label_reader.hpp"
#include "engine/plan.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "inkvis/labels/wall_simplifying.hpp"

namespace inkvis {
namespace {

/// Unset if it holds no voxel.
std::optional<Box> voxels_within(const std::optional<Box>& box, Extent extent, const Overview& overview) {
  const Box whole = Box::whole(extent), own = box ? overview.own_box(*box).within(whole) : whole;
  return lesser(own.low, own.high) == own.low ? std::optional(own) : std::nullopt;
}

/// Counts a map's voxels, part by part, and averages any `values` over them.
class Census {
 public:
  Census(Device& device, const LabelTable& table, const Geometry& geometry, const Volume* values)
      : device_(device), tallies_(table.highest() + 1) {
    if (values == nullptr) return;
    const Statistics& statistics = values->statistics(device);
    // Statistics leave padding out, and a mean does not.
    const Interval padding = values->info.padding.value_or(Interval::empty());
    const double low = std::min(statistics.minimum, padding.low), high = std::max(statistics.maximum, padding.high);
    resident_.emplace(device, geometry, values->view(), values->info.geometry, 0);
    values_.emplace(TalliedValues{values->view(), resident_->view(), low <= high ? std::max(-low, high) : 0});
  }

  void add(const VolumeView& map, int first_layer, Box box) {
    tally_labels(device_, map, first_layer, box, values_ ? &*values_ : nullptr, tallies_);
  }

  std::vector<uint64_t> voxels() const {
    std::vector<uint64_t> all(tallies_.size());
    std::ranges::transform(tallies_, all.begin(), &LabelTally::voxels);
    return all;
  }
  LabelMeans means() const {
    LabelMeans all(values_ ? tallies_.size() : 0);
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = tallies_[i].valued > 0 ? static_cast<double>(tallies_[i].sum / tallies_[i].valued) : NAN;
    return all;
  }

 private:
  Device& device_;
  std::vector<LabelTally> tallies_;
  std::optional<ResidentForeignValues> resident_;
  std::optional<TalliedValues> values_;
};

/// Fills in a set that has its description and its table.
class LabelSetBuilder {
 public:
  LabelSetBuilder(Device& device, LabelSet set, const Volume* values, Progress& progress)
      : device_(device),
        set_(std::move(set)),
        values_(values),
        progress_(progress),
        box_(voxels_within(set_.extraction.box, set_.info.extent, set_.overview)),
        request_{set_.table->highest(), box_.value_or(Box{}), set_.extraction.smoothing, set_.info.geometry} {
    set_.backend = device.info().backend;
  }

  LabelSet from_memory(const Volume& map) && {
    const std::vector<VolumeView> planes = map.planes();
    try {
      finish(device_, planes.size(), [&](WallExtractor& extractor, size_t plane, Walls& walls) {
        extractor.extract(planes[plane], request_, walls, progress_);
      });
    } catch (const TooLarge& error) {
      if (error.shortage().kind == Shortage::Kind::mesh) throw;
      return std::move(*this).from_slabs(planes.size(), [&](size_t plane) { return SlabSource{planes[plane]}; });
    }
    Census census(device_, *set_.table, set_.info.geometry, values_);
    for (size_t plane = 0; box_ && plane < planes.size(); ++plane) census.add(planes[plane], 0, *box_);
    return std::move(*this).with(census);
  }

  LabelSet from_slabs(size_t planes, const std::function<SlabSource(size_t)>& source_of) && {
    set_.streamed = true;
    set_.milliseconds = 0;
    Census census(device_, *set_.table, set_.info.geometry, values_);
    const auto count = [&](const Slab& slab) {
      Box own = request_.box;
      own.low.z = slab.low;
      own.high.z = slab.high == own.high.z ? slab.high : slab.high - 1;
      census.add(slab.view, slab.first, own);
    };
    std::vector<GatheredNet> nets;
    const Stopwatch stopwatch;
    for (size_t plane = 0; box_ && plane < planes; ++plane) {
      SlabFeed feed(device_, source_of(plane), room_for_slabs(device_));
      nets.push_back(WallExtractor::gather(feed, request_, progress_, count));
    }
    const double gathering = stopwatch.milliseconds();
    const auto extract = [&](WallExtractor& extractor, size_t plane, Walls& walls) {
      extractor.extract(nets[plane], request_, walls, progress_);
    };
    try {
      finish(device_, planes, extract);
    } catch (const TooLarge& error) {
      if (error.shortage().kind == Shortage::Kind::mesh || (!device_.on_gpu() && device_.budget().limit() == kNoLimit))
        throw;
      finish(*make_cpu_device(), planes, extract);
      set_.notes.emplace_back(
          device_.on_gpu()
              ? "The labels were finished on the CPU, since the work did not fit in the GPU's memory."
              : "The labels were finished outside the memory limit, since the work did not fit within it.");
    }
    set_.milliseconds += gathering;
    return std::move(*this).with(census);
  }

 private:
  /// If it throws, it can be called again.
  void finish(Device& device, size_t planes, const std::function<void(WallExtractor&, size_t, Walls&)>& extract) {
    std::vector<Walls> parts;
    const Stopwatch stopwatch;
    if (box_) {
      WallExtractor extractor(device);
      for (size_t plane = 0; plane < planes; ++plane) extract(extractor, plane, parts.emplace_back(device.memory()));
    }
    set_.milliseconds = stopwatch.milliseconds();
    Walls walls = joined(device, std::move(parts));
    const SimplifyGoal goal = set_.extraction.simplifying;
    if (goal != SimplifyGoal{})
      set_.deviation = simplify_walls(device, walls, set_.info.geometry, request_.box, goal, progress_);
    Shells shells = shells_of(device, walls.span(), request_.highest);
    set_.measures = measure(device, shells, set_.info.geometry);
    set_.shells = std::move(shells);
    set_.device = device.info().ordinal;
  }

  LabelSet with(const Census& census) && {
    set_.voxels = census.voxels();
    set_.means = census.means();
    const SimplifyGoal goal = set_.extraction.simplifying;
    if (const uint64_t triangles = set_.shells.mesh().size.triangles;
        goal.triangles > 0 && triangles > goal.triangles) {
      set_.notes.push_back(
          fmt::format("Simplifying stopped at {} triangles, since fewer would {}", grouped(triangles),
                      goal.tolerance > 0 ? "stray beyond the tolerance; raise that to get fewer."
                                         : "lose a piece, a wall or some volume; to get fewer, choose fewer labels."));
    }
    return std::move(set_);
  }

  Device& device_;
  LabelSet set_;
  const Volume* values_;
  Progress& progress_;
  std::optional<Box> box_;
  WallRequest request_;
};

}  // namespace

LabelSet make_labels(Device& device, const Volume& map, const LabelExtraction& extraction, const Volume* values,
                     Progress& progress) {
  return for_labels_of(map.input, [&] {
    return LabelSetBuilder(device, {map.input, extraction, map.info, map.files(), map.labels, map.overview}, values,
                           progress)
        .from_memory(map);
  });
}

LabelSet make_labels(Device& device, const Opened& opened, const LabelExtraction& extraction, const Volume* values,
                     Progress& progress) {
  if (const SharedVolume map = load_if_it_fits(device, opened, progress))
    return make_labels(device, *map, extraction, values, progress);
  const Input& input = opened.input;
  return for_labels_of(input, [&] {
    LabelReader reader(*opened.source, input, region_of(input.load), false, room_for_slabs(device) / 4, progress);
    LabelSet set{input, extraction, reader.info(), opened.source->files(), reader.table()};
    apply_placement(set.info, input);
    set.files.insert(set.files.end(), set.info.files.begin(), set.info.files.end());
    set.files.push_back(input.label_names);
    return LabelSetBuilder(device, std::move(set), values, progress)
        .from_slabs(reader.info().label_planes, [&](size_t plane) { return reader.slabs_of(static_cast<int>(plane)); });
  });
}

LabelsWithMeans make_labels_with_means(Device& device, const Opened& opened, const LabelExtraction& extraction,
                                       const Opened& values, Progress& progress) {
  const auto with = [](LabelSet set, const Volume& other) {
    std::ranges::copy(other.files(), std::back_inserter(set.files));
    return LabelsWithMeans{std::move(set), other.info};
  };
  try {
    const SharedVolume other = load_volume(device, values, progress);
    return with(make_labels(device, opened, extraction, other.get(), progress), *other);
  } catch (const TooLarge& error) {
    const Shortage::Kind kind = error.shortage().kind;
    if (kind != Shortage::Kind::budget && (kind != Shortage::Kind::memory || !device.on_gpu())) throw;
  }
  LabelSet set = make_labels(device, opened, extraction, nullptr, progress);
  const std::unique_ptr<Device> host = make_cpu_device();
  const SharedVolume other = load_volume(*host, {values.input, values.source}, progress);
  set.means = means_over(*host, *load_volume(*host, {opened.input, opened.source}, progress), extraction.box, *other);
  set.notes.emplace_back(
      device.on_gpu() ? "The means were found on the CPU, since their layer did not fit in the GPU's memory."
                      : "The means were found outside the memory limit, since their layer did not fit within it.");
  return with(std::move(set), *other);
}

LabelMeans means_over(Device& device, const Volume& map, const std::optional<Box>& box, const Volume& values) {
  Census census(device, *map.labels, map.info.geometry, &values);
  if (const std::optional<Box> own = voxels_within(box, map.info.extent, map.overview)) {
    for (const VolumeView& plane : map.planes()) census.add(plane, 0, *own);
  }
  return census.means();
}

}  // namespace inkvis
