// What users can ask of a load.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "inkvis/core/error.hpp"
#include "inkvis/core/volume_view.hpp"
#include "volume/image_grid.hpp"

namespace inkvis {

inline constexpr int kMostResamples = 4096;

/// Each field is the setting of the same name. Those that advice points to have an entry in LoadOption.
struct LoadOptions {
  /// Empty: the file's active scalars, or else its first array.
  std::string array;
  /// From 0. Unset: the magnitude of a vector array, or the first of several channels, with a note.
  std::optional<int> component;
  bool magnitude = false;
  /// For a plain array with an axis too many: that holds channels, and not time steps.
  bool channels_first = false;
  int time = 0;
  /// Treats the file as one step of the numbered files beside it (flow_001.vti, flow_002.vti, ...).
  bool sequence = false;
  /// Empty: the largest DICOM series.
  std::string series;
  /// A level of a multiscale store. Unset: 0, the finest, for which a quicker one may stand in to show it.
  std::optional<int> resolution;
  /// How many samples a grid that is not regular gets along its longest side. Unset: it is refused.
  std::optional<int> resample;

  /// These four describe a raw file. `type` names any stored type, such as "uint8", "int64" or "float16".
  std::optional<Extent> dims;
  std::string type;
  uint64_t offset = 0;
  bool big_endian = false;

  /// Replaces the file's spacing, keeping its directions and origin.
  std::optional<Double3> spacing;
  /// In the file's sample indices, and limited to its extent. World positions are kept.
  std::optional<Box> crop;
  /// Averages blocks of bin x bin x bin samples, after cropping.
  int bin = 1;

  /// Follows from the setting `labels`, and has no LoadOption. A block then takes its middle sample, 64-bit integers
  /// keep their bits, and the planes of a segmentation are components.
  bool as_labels = false;
  /// Follows from the other layers, and has none either. A file that gives no spacing takes this grid, if it has the
  /// size of its finest level, and a DICOM segmentation that gives none takes its slices.
  std::optional<ImageGrid> image;

  /// Whether a plain array's first axis, which would be time, must hold components.
  bool needs_components() const { return channels_first || component.value_or(0) > 0 || magnitude; }
  bool operator==(const LoadOptions&) const = default;
};

/// Names a field of LoadOptions.
enum class LoadOption {
  array,
  component,
  magnitude,
  time,
  sequence,
  series,
  resolution,
  resample,
  dims,
  type,
  offset,
  big_endian,
  spacing,
  crop,
  bin
};

/// The part of the options that can change while a source stays open. An overview is a region with a bin, and a detail
/// one with a crop.
struct Region {
  std::string array;
  std::optional<int> component;
  bool magnitude = false;
  int time = 0;
  std::optional<Box> crop;
  int bin = 1;
  /// A coarser level of a multiscale store to read instead. The crop and any spacing are still those of the source's.
  std::optional<int> stand_in;
};

inline Region region_of(const LoadOptions& options) {
  return {options.array, options.component, options.magnitude, options.time, options.crop, options.bin};
}

inline LoadOptions with_region(LoadOptions options, const Region& region) {
  options.array = region.array;
  options.component = region.component;
  options.magnitude = region.magnitude;
  options.time = region.time;
  options.crop = region.crop;
  options.bin = region.bin;
  return options;
}

}  // namespace inkvis
