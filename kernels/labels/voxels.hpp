// What is asked of a label map's voxels themselves: their number, another volume's mean over them, and a few labels.
#pragma once

#include "inkvis/analysis/foreign_values.hpp"
#include "inkvis/core/interval.hpp"

namespace inkvis {

/// A map's samples are uint8, uint16 or uint32.
INKVIS_HD uint32_t label_at(const VolumeView& map, Int3 at) {
  if (map.type == SampleType::uint8) return Samples<uint8_t>(map)[at];
  return map.type == SampleType::uint16 ? Samples<uint16_t>(map)[at] : Samples<uint32_t>(map)[at];
}

struct LabelTally {
  uint64_t voxels = 0;
  /// Those where the other volume has a finite value, and the sum of those values.
  uint64_t valued = 0;
  long double sum = 0;
};

struct TalliedValues {
  VolumeView volume;
  /// Where the map's voxels lie in that.
  ForeignValues places;
  /// None of them is further from 0.
  double reach;
};

/// Adds the voxels of `box` to `tallies`, which has an entry for each label. `map` is in the device's memory, and
/// starts with the volume's layer `first_layer`. `other` may be null.
void tally_labels(Device& device, const VolumeView& map, int first_layer, Box box, const TalliedValues* other,
                  std::vector<LabelTally>& tallies);

/// The voxels are within the map.
std::vector<uint32_t> labels_at(Device& device, const VolumeView& map, const std::vector<Int3>& voxels);

/// Writes for each of `count` labels its entry in `by_label`, which is on the host. It waits.
void spread_by_label(Device& device, const uint32_t* labels, uint64_t count, const std::vector<uint32_t>& by_label,
                     uint32_t* out);

}  // namespace inkvis
