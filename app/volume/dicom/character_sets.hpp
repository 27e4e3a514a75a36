// Text in the character set that a DICOM file declares.
#pragma once

#include "volume/dicom/file.hpp"

namespace inkvis::io::dicom {

/// The text of one of the file's attributes, fit to show.
std::string shown_text(const File& file, std::string_view attribute);

}  // namespace inkvis::io::dicom
