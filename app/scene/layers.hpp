// How a scene's layers refer to each other, and the edits of their list that keep those references.
#pragma once

#include "scene/layer_frames.hpp"

namespace inkvis {

std::string name_of(const Layer& layer);

/// The layers with values that a user could mean by `word`, when giving it to `asker`: those of the file at `path`, or
/// else those with that name, that file name alone or after one of its folders, or that number from 1.
std::vector<size_t> layers_meant(const Scene& scene, const std::string& word, const std::string& path, size_t asker);
/// The one that a scene's own word stands for: that with the number, or else the first with the name. So no word
/// changes its meaning when a layer is added at the end.
std::optional<size_t> layer_named(const Scene& scene, std::string_view word, size_t asker);
/// The word for a layer that leads to no other.
std::string word_for(const Scene& scene, size_t layer, size_t asker);
/// Unset where an array colours the layer, or nothing does.
std::optional<size_t> colour_source_of(const Scene& scene, size_t layer);
bool colours_another(const Scene& scene, size_t layer);
/// For labels: the layer whose means they list.
std::optional<size_t> mean_source_of(const Scene& scene, size_t layer);
/// Whether it asks for the means of a layer that is not there.
bool lacks_mean_source(const Scene& scene, size_t layer);

/// Notes in the layers' wishes what they refer to. One that `joins` another scene keeps its default means too.
void hold_references(Scene& scene, bool joins);
/// Spells what the wishes of `wanted` refer to, in a scene where its layer `i` has become those from `starts[i]` up to
/// `starts[i + 1]`. The second form is for a scene that has not changed so.
void spell_references(Scene& scene, const Scene& wanted, const std::vector<size_t>& starts);
void spell_references(Scene& scene);

/// The first visible one, or else the first.
std::optional<size_t> main_labels_of(const Scene& scene);
/// The first visible layer of labels, or else the first visible one.
size_t layer_to_extract(const Scene& scene);

/// Whether every visible layer is in the mode that draws only triangles.
bool shows_only_meshes(const Scene& scene);

/// The layer's own, or else what lets the visible layers under it show through.
double slice_opacity_of(const Scene& scene, size_t layer);

/// Sets what each input takes from the other layers.
void link_layers(Scene& scene, const FileGeometries& in_file);

/// Gives a channel's new spacing to those of its image that have the one that it had `before`.
void share_spacing(Scene& scene, size_t layer, const std::optional<Double3>& before);
/// Its own or its table of names, if that is not there. Otherwise empty.
std::string missing_file_of(const Layer& layer);
/// For a file that has moved: changes every layer of it, and every mask that follows it. A table of names that has
/// moved with it is found too.
void relocate(Scene& scene, const std::string& from, const std::string& to);

/// These four need the layers' ids. `frame` is the scene's, which it keeps if another layer becomes the first.
void remove_layer(Scene& scene, size_t layer, const WorldFrame& frame);
void move_layer(Scene& scene, size_t from, size_t to, const WorldFrame& frame);
void replace_layer(Scene& scene, size_t layer, const std::vector<Layer>& others);
void rename_layer(Scene& scene, size_t layer, const std::string& name);
/// Shows only that one. If it is the only one shown, the others come back, but for those whose ids an earlier call put
/// in `hidden_before`.
void solo_layer(Scene& scene, size_t layer, std::set<uint64_t>& hidden_before);

}  // namespace inkvis
