// VTK's grids that are not regular, sampled on one that is.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

/// `kind` is the data set's type, as any of VTK's formats spells it. `paths` are the files that make up one time step,
/// or empty for the request's own. Reports a kind that is no volume, and a request that does not say how finely.
RowSource open_other_grid(const Request& request, std::string_view kind, std::vector<std::string> paths = {});

/// What that does once all is in order, in a build with VTK.
RowSource resample(const Request& request, const std::vector<std::string>& paths);

}  // namespace inkvis::io
