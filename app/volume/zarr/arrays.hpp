// What an array's metadata says of its values, chunks and codecs.
#pragma once

#include "volume/zarr/hierarchy.hpp"

namespace inkvis::io::zarr {

Index shape_of(const Node& array);
/// Nothing if it is not one of real numbers.
std::optional<Stored> type_of(const Node& array);
/// Reports what is unknown or inconsistent, with the array's name.
ChunkedArray open_array(const SharedStore& store, const Node& node);

}  // namespace inkvis::io::zarr
