// A volume whose slices each have a file of their own.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

/// Opens one of a set of numbered files, which may describe the whole stack that it was cut from.
RowSource open_slice(const Request& request, const std::string& path);

/// Stacks files that each hold one picture of the same size and type. They are taken in the order given, unless each
/// states its own position.
RowSource open_slices(const Request& request, const std::vector<std::string>& files);

}  // namespace inkvis::io
