// What a scene file says of a layer's place beside its settings: its frame, and the grid of its image.
#pragma once

#include "base/json.hpp"
#include "engine/input.hpp"

namespace inkvis {

Json stored_frame(const WorldFrame& frame);
Json stored_grid(const ImageGrid& grid);

/// Null stands for none. Both throw Error.
WorldFrame frame_from(const Json& stored);
std::optional<ImageGrid> grid_from(const Json& stored);

}  // namespace inkvis
