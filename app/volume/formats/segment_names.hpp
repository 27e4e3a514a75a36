// The names and colours of labels, as headers carry them.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

/// NRRD's `key:=value` lines.
using KeyValues = std::vector<std::pair<std::string, std::string>>;

/// From the keys of 3D Slicer's .seg.nrrd. `has_list` says that the file has an axis for planes, which Slicer calls
/// layers. Where values repeat from plane to plane, the ids count from 1 in the order of the segments.
void read_slicer_segments(const KeyValues& keys, bool has_list, VolumeInfo& info);

/// From the XML that Caret and TotalSegmentator keep in a NIfTI extension.
void read_caret_labels(std::string_view xml, RowSource& source);
/// The same, if that is what the extension holds and this build reads XML. Returns whether it did.
bool read_nifti_extension(std::string_view content, RowSource& source);

}  // namespace inkvis::io
