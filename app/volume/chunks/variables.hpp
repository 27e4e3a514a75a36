// Files that hold named arrays and no more structure than their attributes give: HDF5, NetCDF and plain Zarr.
// Coordinates, packing and missing values follow the CF conventions, version 1.11.
#pragma once

#include "volume/chunks/chunked_grid.hpp"

namespace inkvis::io {

/// An array of numbers.
struct Variable {
  /// Its path in the file, such as "scan/raw".
  std::string name;
  Stored type = Stored::uint8;
  Index shape;
  /// Empty, or a name for each dimension. The variable of that name holds its coordinates.
  std::vector<std::string> dimensions;
  /// Of an attribute. Empty if it is absent or of the other kind.
  std::function<std::vector<double>(const char*)> numbers;
  std::function<std::string(const char*)> text;
  /// Whether an attribute's numbers are floats.
  std::function<bool(const char*)> holds_reals;
  std::function<ChunkedArray()> open;
  /// Empty, or for each dimension the name of the variable with its coordinates, where the file links them itself.
  std::vector<std::string> scales;
};

Rescale packing_of(const Variable& variable);

/// The variable that the request names, or else the largest volume. In NetCDF, what was never written is no data.
RowSource open_variables(const Request& request, const std::vector<Variable>& variables, bool is_netcdf);

}  // namespace inkvis::io
