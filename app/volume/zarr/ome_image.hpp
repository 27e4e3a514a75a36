// One multiscale image of OME-Zarr, versions 0.1 to 0.5, with its label images.
#pragma once

#include "volume/row_source.hpp"
#include "volume/zarr/hierarchy.hpp"

namespace inkvis::io::zarr {

/// Its label images are further arrays. A request for labels takes the first of those, unless it names an array.
RowSource open_ome_image(const Hierarchy& hierarchy, const Node& image, const Request& request);

}  // namespace inkvis::io::zarr
