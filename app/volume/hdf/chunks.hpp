// An HDF5 data set as a chunked array. The common filters are undone on all cores, outside HDF5's lock.
#pragma once

#include "volume/chunks/chunked_array.hpp"
#include "volume/hdf/objects.hpp"

namespace inkvis::io::hdf {

/// `data` is a data set of numbers, in the file at `path` or linked from there.
ChunkedArray chunks_of(const Object& data, const std::string& path);

}  // namespace inkvis::io::hdf
