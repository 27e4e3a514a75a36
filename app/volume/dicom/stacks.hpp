// Sorts DICOM frames into stacks of parallel slices, and places a stack in the patient.
#pragma once

#include "volume/dicom/steps.hpp"
#include "volume/image_grid.hpp"

namespace inkvis::io::dicom {

/// Frames of one series that agree in size, type, orientation and pixel spacing.
struct Stack {
  Directions directions;
  /// Along a row, and down a column. Unset where the file does not say.
  std::optional<std::array<double, 2>> spacing;
  Steps steps;
  /// What was assumed in arranging it.
  std::vector<std::string> notes;
  /// As in VolumeInfo.
  bool lacks_slices = false;

  const Frame& first() const { return steps.frames[0][0]; }
  /// Of its fullest step.
  Extent extent() const;
};

/// Whether they agree in orientation and pixel spacing.
bool is_parallel(const Stack& a, const Stack& b);

/// In the order of their series numbers. `drawn_on` is for segmentations, as LoadOptions::image.
std::vector<Stack> stacks_of(const std::vector<std::shared_ptr<const Image>>& images,
                             const std::optional<ImageGrid>& drawn_on);

/// One stack with a slice at every position of these, which are a segmentation's, and the empty ones in between. Only
/// its geometry has a meaning.
Stack covering(const std::vector<const Stack*>& stacks, const std::optional<ImageGrid>& drawn_on);

/// Sets the source's geometry for one step, with notes on tilt, gaps and what is assumed.
void place(const Stack& stack, size_t step, RowSource& source);

}  // namespace inkvis::io::dicom
