// Reads the selected samples of any source, on all cores, with little memory beyond the result's.
#pragma once

#include "volume/selection.hpp"

namespace inkvis::io {

Volume assemble(const Source& source, const Selection& selection, Progress& progress);

}  // namespace inkvis::io
