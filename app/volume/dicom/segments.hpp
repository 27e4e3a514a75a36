// A DICOM segmentation as a label map (PS3.3, C.8.20).
#pragma once

#include "volume/dicom/stacks.hpp"

namespace inkvis::io::dicom {

/// Gives `info` the segments' numbers, names and colours, if the file has any.
void describe_segments(const File& file, VolumeInfo& info);

/// For a segmentation that has a stack for each segment: a source of all those that belong with `chosen`, on one grid.
/// Segments that overlap go into separate planes. Unset for any other stack.
std::optional<RowSource> merged_segments(const std::vector<Stack>& stacks, const Stack& chosen, const Request& request);

}  // namespace inkvis::io::dicom
