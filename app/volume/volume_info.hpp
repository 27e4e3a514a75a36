// The description of one scalar volume, and of what else its file holds.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/geometry.hpp"
#include "inkvis/core/interval.hpp"
#include "inkvis/core/volume_view.hpp"
#include "volume/advice.hpp"
#include "volume/bit_grid.hpp"
#include "volume/molecule.hpp"
#include "volume/named_labels.hpp"

namespace inkvis {

struct ArrayInfo {
  std::string name;
  /// As the file stores it, such as "int64".
  std::string type;
  int components = 1;
  bool on_cells = false;
  /// Set where the arrays of a file need not share a grid.
  std::optional<Extent> extent;
};

/// One level of a multiscale store.
struct Resolution {
  Extent extent;
  /// How many of the finest level's samples one of its own spans, and where among those its first one lies.
  Double3 step, origin;
};

/// One of the image series in a DICOM folder, or of the images in a store.
struct SeriesInfo {
  /// What `LoadOptions::series` takes to choose it.
  std::string id;
  std::string description;
  /// All 0 where only opening it would tell.
  Extent extent;
};

enum class WideIntegers { none, uint64, int64 };

/// All that is known of a volume but its samples.
struct VolumeInfo {
  /// Such as "NIfTI-1".
  std::string format;
  /// These four describe the samples as loaded, so after cropping and binning.
  Extent extent;
  SampleType type = SampleType::uint8;
  Rescale rescale;
  Geometry geometry;
  /// Whether the file gives no spacing for some axis, so that 1 is assumed, or an image's is taken.
  bool lacks_spacing = false;
  /// Whether it is a segmentation whose empty slices had to be guessed.
  bool lacks_slices = false;
  /// For DICOM: the UID of its series, and that of the one that a segmentation was drawn on.
  std::string series_uid, drawn_on;
  /// Which of an array's x, y and z each axis of the samples is. Only Fortran's order changes it.
  Int3 array_order{0, 1, 2};
  /// Gives the index by which users know a sample. Unset where that is the one that it is stored at.
  std::function<Int3(Int3)> users_index;
  /// Of the values, such as "HU". Empty where the file does not say.
  std::string value_unit;
  /// A level that shows it well, where the source knows one.
  std::optional<double> own_level;
  /// The values that the file declares as padding, which statistics leave out.
  std::optional<Interval> padding;
  /// How many samples the file marks as no data. They are loaded as NaN.
  uint64_t hidden_samples = 0;
  /// The cells that have no surface, since they are hidden or touch a hidden sample. Null if there are none.
  std::shared_ptr<const BitGrid> hidden_cells;

  /// The world position of the middle of the whole grid, where that is not the middle of what was loaded.
  std::optional<Double3> middle;

  /// Whether the file says that it holds labels, and those that it names.
  bool is_segmentation = false;
  std::vector<NamedLabel> labels;
  /// These two are for a map that was read as labels. So many components hold them. Samples that are 64-bit integers
  /// pass for float64.
  int label_planes = 1;
  WideIntegers wide_integers = WideIntegers::none;

  /// One for each component of the array. They are not `are_channels` if they make a vector, a tensor or a colour
  /// photo.
  std::vector<Channel> channels;
  bool are_channels = false;

  /// Null where the file lists no atoms.
  std::shared_ptr<const Molecule> molecule;

  std::vector<ArrayInfo> arrays;
  /// Which of `arrays` was loaded.
  int array = 0;
  /// One entry per step, so at least one. Step numbers stand in where the file gives no times.
  std::vector<double> times{0.0};
  /// Whether the file does not say that those are time steps, so that `channels_first` would make channels of them.
  bool steps_may_be_channels = false;
  /// Such as "s". Empty where the file does not say.
  std::string time_unit;
  std::vector<SeriesInfo> series;
  /// Which of `series` was loaded.
  int chosen_series = 0;
  /// Empty unless it has more than one, and otherwise the finest first.
  std::vector<Resolution> resolutions;
  /// Which of `resolutions` was loaded.
  int resolution = 0;
  /// Whether the file has another kind of grid, which was sampled on this one.
  bool is_resampled = false;
  /// Whether the samples come over a network.
  bool is_remote = false;
  /// Whether it already takes in the numbered files beside it.
  bool spans_files = false;
  /// Those that were read or listed for it, beyond `ArraySource::files`.
  std::vector<std::string> files;
  std::vector<Note> notes;
};

/// As an index of the loaded grid: the point halfway between the ends of the whole one, at its finest resolution.
inline Double3 middle_of(const VolumeInfo& info) {
  const Geometry& geometry = info.geometry;
  if (info.middle) return geometry.to_index(*info.middle);
  Double3 first, last = (info.extent - Int3{1, 1, 1}).as<double>();
  if (info.resolution > 0) {
    const Resolution& own = info.resolutions[info.resolution];
    first = -own.origin / own.step;
    last = first + (info.resolutions[0].extent - Int3{1, 1, 1}).as<double>() / own.step;
  }
  return geometry.is_even() ? (first + last) / 2
                            : geometry.to_index((geometry.to_world(first) + geometry.to_world(last)) / 2);
}

struct HostVolume {
  VolumeInfo info;
  Buffer samples;

  VolumeView view() const { return {samples.data(), info.type, info.extent, info.rescale}; }
};

}  // namespace inkvis
