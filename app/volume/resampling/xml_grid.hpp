// VTK's readers trust a file's counts. Where those are wrong they hang, crash, or leave part of an array unread.
#pragma once

#include "volume/formats/vtk_document.hpp"

namespace inkvis::io {

/// Reports a grid in one of the serial XML formats that lacks any of the values that it claims.
void check_xml_grid(const VtkDocument& document);

}  // namespace inkvis::io
