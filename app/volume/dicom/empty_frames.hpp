// A segmentation need not store frames that are empty (PS3.3, C.8.20.2), so they are put back: in its gaps, and one
// beyond each end, where the segment's surface closes.
#pragma once

#include "volume/dicom/stacks.hpp"

namespace inkvis::io::dicom {

/// `frames` have positions, and rise. If they state no spacing, they take the slices of the `image`, if they lie on
/// those, and otherwise the stack gets a note.
void restore_empty_frames(Stack& stack, std::vector<Frame>& frames, const std::optional<ImageGrid>& image);

}  // namespace inkvis::io::dicom
