// Sorts DICOM frames into stacks of parallel slices, and places a stack in the patient.
#pragma once

#include "volume/dicom/pixels.hpp"

namespace inkvis::io::dicom {

struct Frame {
  std::shared_ptr<const Image> image;
  size_t index = 0;
  /// Of its first pixel, in LPS millimetres.
  std::optional<Double3> position;

  double number(Tag tag, double fallback) const { return image->file().number(tag, fallback, index); }
};

/// Frames of one series that agree in size, type, orientation and pixel spacing.
struct Stack {
  /// Along a row, and down a column. Unset where the file does not say.
  std::optional<std::array<Double3, 2>> directions;
  std::optional<std::array<double, 2>> spacing;
  std::vector<Frame> frames;
  /// The frames at each position, in order along the normal, and each list in order of time.
  std::vector<std::vector<Frame>> slices;

  const File& file() const { return frames[0].image->file(); }
  Extent extent() const;
  /// How many frames every position has.
  size_t steps() const;
};

/// In the order of their series numbers.
std::vector<Stack> stacks_of(const std::vector<std::shared_ptr<const Image>>& images);

/// Sets the source's geometry, with notes on tilt, gaps and what is assumed.
void place(const Stack& stack, Source& source);

}  // namespace inkvis::io::dicom
