// Text in the character set that a DICOM file declares.
#pragma once

#include "volume/dicom/file.hpp"

namespace inkvis::io::dicom {

/// An attribute's text, fit to show.
std::string shown_text(const File& file, Tag tag);

}  // namespace inkvis::io::dicom
