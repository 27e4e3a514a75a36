// One picture of a DICOM series: where it lies, and what tells it from others at the same place.
#pragma once

#include "volume/dicom/pixels.hpp"

namespace inkvis::io::dicom {

/// One value that may tell a series' time steps apart.
struct StepKey {
  enum class Kind {
    /// The same for all slices of a step.
    label,
    /// The label that counts steps and nothing else.
    temporal_position,
    /// A label that says nothing of the steps' order.
    unordered_label,
    /// Rises from step to step, and may also differ from slice to slice.
    clock,
    /// The clocks that give milliseconds from the heartbeat, and the time of acquisition in seconds.
    trigger,
    moment,
    /// The Acquisition Number, which may count steps, table runs or single rotations.
    acquisition,
  };

  Kind kind;
  double value;
};

struct Frame {
  std::shared_ptr<const Image> image;
  size_t index = 0;
  /// Of its first pixel, in LPS millimetres.
  std::optional<Double3> position;
  /// The Slice Location, which has no origin or sign of its own.
  std::optional<double> location;
  /// Its entries in nuclear medicine's vectors, or 0.
  double slice_number = 0, energy_window = 0, interval = 0, time_slot = 0;
  /// Along its stack's normal; or its place in the stack, if it has no position.
  double height = 0;
  /// Stands for a frame that a segmentation leaves out, and is all zeros.
  bool is_empty = false;

  const File& file() const { return image->file(); }
  double number(Tag tag, double fallback) const { return file().number(tag, fallback, index); }
  /// From this slice to the next, or else its thickness. 0 where the file does not say. Nuclear medicine gives a sign.
  double stated_gap() const;
  /// The same kinds for every frame, with the most telling first.
  std::vector<StepKey> step_keys() const;
};

/// With all but their heights.
std::vector<Frame> frames_of(const std::shared_ptr<const Image>& image);

/// Along a row, and down a column. Unset where the file does not say.
using Directions = std::optional<std::array<Double3, 2>>;

Directions directions_of(const Frame& frame);
Double3 normal_of(const Directions& directions);

}  // namespace inkvis::io::dicom
