// Finds the samples that a variable's attributes declare to be no data.
#pragma once

#include "volume/chunks/variables.hpp"

namespace inkvis::io {

/// Sets the source's hidden samples, within the request's crop. That takes a pass over them, if any value is declared.
void hide_missing_values(const Request& request, const Variable& variable, bool is_netcdf, RowSource& source);

}  // namespace inkvis::io
