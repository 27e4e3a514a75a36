// The space and the unit that a scene's layers share, and how each layer follows when those change.
#pragma once

#include <functional>

#include "scene/scene.hpp"

namespace inkvis {

/// Gives a layer's geometry as its file has it, or null where that is not known.
using FileGeometries = std::function<const Geometry*(size_t layer)>;

/// Gives each input the frame of the layers before it, and converts the settings of any layer that was in another. One
/// without a geometry still sets the frame that it last had.
void share_frame(Scene& scene, const FileGeometries& in_file);

/// For a scene that is being opened, before `share_frame`: converts the view, if the first layer's frame is not what it
/// was. A scene without frames had the one that the settings `stored_as` gave it.
void carry_view_to_frame(Scene& scene, const std::optional<WorldFrame>& stored_as, const Geometry& in_file);
/// Keeps a view's positions and lengths with the same samples, when those get another spacing, unit or space.
void carry_view(View& view, const Geometry& before, const Geometry& now, const std::set<std::string>& but_for = {});

/// Whether it has a setting that another frame would change.
bool depends_on_frame(const Layer& layer);

}  // namespace inkvis
