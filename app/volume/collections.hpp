// Volumes that span files: folders, stacks of pictures, and numbered time steps.
#pragma once

#include "volume/source.hpp"

namespace inkvis::io {

/// Opens what the user named, be it a file or a folder.
Source open_path(const Request& request);

/// Stacks files that each hold one picture of the same size and type.
Source open_slices(const Request& request, const std::vector<std::string>& files);

}  // namespace inkvis::io
