// How a scene's layers refer to each other, and the edits of their list that keep those references.
#pragma once

#include <functional>

#include "scene/scene.hpp"

namespace inkvis {

std::string name_of(const Layer& layer);

/// The layer with values that `word` stands for, as `asker` uses it: by its name, its file, or its number from 1.
std::optional<size_t> layer_named(const Scene& scene, std::string_view word, size_t asker);
/// The word for a layer that leads to no other.
std::string word_for(const Scene& scene, size_t layer, size_t asker);
/// Unset where an array colours the layer, or nothing does.
std::optional<size_t> colour_source_of(const Scene& scene, size_t layer);
/// For labels: the layer whose means they list.
std::optional<size_t> mean_source_of(const Scene& scene, size_t layer);

/// Whether every visible layer is in the mode that draws only triangles.
bool shows_only_meshes(const Scene& scene);

/// The layer's own, or else what lets the visible layers under it show through.
double slice_opacity_of(const Scene& scene, size_t layer);

/// Sets what each input takes from the other layers. `in_file(layer)` gives the geometry as that one's file has it, or
/// null where that is not known.
void link_layers(Scene& scene, const std::function<const Geometry*(size_t)>& in_file);

/// These three need the layers' ids. `frame` is the scene's, which it keeps if another layer becomes the first.
void remove_layer(Scene& scene, size_t layer, const WorldFrame& frame);
void move_layer(Scene& scene, size_t from, size_t to, const WorldFrame& frame);
void rename_layer(Scene& scene, size_t layer, const std::string& name);
/// Shows only that one, or all again if it is the only one shown.
void solo_layer(Scene& scene, size_t layer);

}  // namespace inkvis
