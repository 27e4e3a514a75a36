// Colouring a surface by its pieces, for pictures and written meshes alike.
#pragma once

#include "engine/surface_set.hpp"
#include "scene/scene.hpp"

namespace inkvis {

/// The colour map that the pieces go through.
std::string_view piece_colour_map(const Look& look);
/// The one that a mesh is drawn with. Showing the order of its triangles wins over colouring its pieces.
std::string_view drawn_colour_map(const Look& look, bool colours_pieces);

/// For colours by area or volume: the sizes at the ends of the map, between which it is logarithmic.
Range piece_size_range(const SurfaceSet& set, const Layer& layer);

/// Each vertex's place in the map, from 0 to 1; NaN where an open piece has no volume. The set has each vertex's piece.
std::vector<float> piece_colour_places(const SurfaceSet& set, const Layer& layer);

}  // namespace inkvis
