#include "engine/overview.hpp"

#include <fmt/core.h>

namespace inkvis {
namespace {

/// Steps are ratios of decimal fractions, so one that should be whole may just miss that.
Int3 floored(Double3 index) { return (index + Double3{1e-6, 1e-6, 1e-6}).as<int>(); }

double volume_of_step(Double3 step) { return step.x * step.y * step.z; }

}  // namespace

Overview Overview::of(const VolumeInfo& full, const LoadOptions& load, int coarseness) {
  Overview overview{coarseness};
  int left = coarseness - 1;
  for (int level = full.resolution + 1; level < std::ssize(full.resolutions) && left > 0; ++level) {
    const Double3 step = full.resolutions[level].step / full.resolutions[full.resolution].step / load.bin;
    if (volume_of_step(step) <= volume_of_step(overview.step) * (1 + 1e-6)) continue;
    overview.resolution = level;
    overview.step = step;
    --left;
  }
  overview.bin = left + 1;
  overview.step = overview.step * overview.bin;
  return overview;
}

Region Overview::region(Region full) const {
  full.stand_in = resolution;
  full.bin = resolution ? bin : full.bin * bin;
  return full;
}

Box Overview::own_box(Box full) const {
  return {floored((full.low.as<double>() - offset) / step), floored((full.high.as<double>() - offset) / step)};
}

Box Overview::full_box(Box own) const {
  const auto first_of = [&](Int3 index) {
    Double3 first = index.as<double>() * step + offset;
    for (int axis = 0; axis < 3; ++axis) first[axis] = std::ceil(first[axis] - 1e-6);
    return first.as<int>();
  };
  return {greater(first_of(own.low), Int3{}), first_of(own.high + Int3{1, 1, 1}) - Int3{1, 1, 1}};
}

std::string Overview::description() const {
  std::string binned = fmt::format("binned by {}", bin);
  if (!resolution) return binned;
  return fmt::format("at resolution level {}{}", *resolution, bin > 1 ? ", " + binned : "");
}

std::string level_text(const VolumeInfo& info) {
  const size_t count = info.resolutions.size();
  if (count == 0) return "";
  return info.resolution == 0 ? fmt::format("level 0, the finest of {}", count)
                              : fmt::format("level {} of 0 to {}", info.resolution, count - 1);
}

}  // namespace inkvis
