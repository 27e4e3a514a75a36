#include "scene/layers.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include "base/text.hpp"
#include "engine/volume.hpp"
#include "volume/io/paths.hpp"
#include "volume/placement.hpp"

namespace inkvis {
namespace {

/// Does `edit`, and then spells each reference anew for the layer that it led to before.
void keeping_references(Scene& scene, const std::function<void()>& edit) {
  struct Reference {
    uint64_t from, to;
    bool is_colour;
  };
  std::vector<Reference> references;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.layers[i];
    if (const auto source = colour_source_of(scene, i))
      references.push_back({layer.id, scene.layers[*source].id, true});
    if (const auto source = layer_named(scene, layer.mean_of, i))
      references.push_back({layer.id, scene.layers[*source].id, false});
  }
  edit();
  const auto place_of = [&](uint64_t id) -> size_t {
    return std::ranges::find(scene.layers, id, &Layer::id) - scene.layers.begin();
  };
  for (const auto& [from, to, is_colour] : references) {
    if (place_of(from) == scene.layers.size()) continue;
    Layer& layer = scene.layers[place_of(from)];
    (is_colour ? layer.input.colour_by : layer.mean_of) =
        place_of(to) < scene.layers.size() ? word_for(scene, place_of(to), place_of(from)) : "";
  }
}

/// For a layer that has just become the first, and no longer takes the frame from another.
void pin_frame(Input& input, const WorldFrame& frame) {
  if (input.frame.space != Space::none && frame.space != Space::las) input.space = frame.space;
  if (!input.frame.unit.empty() && input.unit.empty() && io::metres_in(frame.unit)) input.unit = frame.unit;
}

std::vector<size_t> places_in(const Scene& scene) {
  std::vector<size_t> places(scene.layers.size() + 1);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

bool is_missing(const std::string& file) { return !file.empty() && is_path(file) && !io::exists(file); }

/// Where `file` is if it has kept its place beside one that has moved.
std::string moved_with(const std::string& file, const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  return (to.parent_path() / std::filesystem::proximate(file, "." / from.parent_path(), error)).lexically_normal();
}

/// Whether the word is a file's name after one of its folders, as a layer is called whose name is in use, and not the
/// path of another file.
bool is_name_with_folder(const std::filesystem::path& word, const std::filesystem::path& file) {
  const std::filesystem::path folders = file.parent_path();
  return word.has_parent_path() && word.filename() == short_name(file) &&
         std::ranges::find(folders, word.parent_path()) != folders.end() && !io::exists(word);
}

}  // namespace

std::string name_of(const Layer& layer) { return layer.name.empty() ? short_name(layer.input.file) : layer.name; }

std::vector<size_t> layers_meant(const Scene& scene, const std::string& word, const std::string& path, size_t asker) {
  std::vector<size_t> of_path, others;
  for (size_t i = 0; i < scene.layers.size() && !word.empty(); ++i) {
    const Layer& layer = scene.layers[i];
    if (i == asker || layer.has_labels()) continue;
    if (std::error_code error; layer.input.file == path || std::filesystem::equivalent(layer.input.file, path, error))
      of_path.push_back(i);
    if (is_one_of(word, {name_of(layer), short_name(layer.input.file), std::to_string(i + 1)}) ||
        is_name_with_folder(word, layer.input.file))
      others.push_back(i);
  }
  return of_path.empty() ? others : of_path;
}

std::optional<size_t> layer_named(const Scene& scene, std::string_view word, size_t asker) {
  for (const bool by_number : {true, false}) {
    for (size_t i = 0; i < scene.layers.size() && !word.empty(); ++i) {
      const Layer& layer = scene.layers[i];
      if (word == (by_number ? std::to_string(i + 1) : name_of(layer)) && i != asker && !layer.has_labels()) return i;
    }
  }
  return std::nullopt;
}

std::string word_for(const Scene& scene, size_t layer, size_t asker) {
  const std::string name = name_of(scene.layers[layer]);
  const bool is_clear =
      layer_named(scene, name, asker) == layer && name != "none" && !std::ranges::all_of(name, is_digit);
  return is_clear ? name : std::to_string(layer + 1);
}

std::optional<size_t> colour_source_of(const Scene& scene, size_t layer) {
  return scene.layers[layer].has_labels() ? std::nullopt
                                          : layer_named(scene, scene.layers[layer].input.colour_by, layer);
}

bool colours_another(const Scene& scene, size_t layer) {
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (colour_source_of(scene, i) == layer) return true;
  }
  return false;
}

std::optional<size_t> mean_source_of(const Scene& scene, size_t layer) {
  const Layer& own = scene.layers[layer];
  if (!own.has_labels() || own.mean_of == "none") return std::nullopt;
  if (!own.mean_of.empty()) return layer_named(scene, own.mean_of, layer);
  const auto first = std::ranges::find(scene.layers, false, &Layer::has_labels);
  return first != scene.layers.end() ? std::optional<size_t>(first - scene.layers.begin()) : std::nullopt;
}

bool lacks_mean_source(const Scene& scene, size_t layer) {
  const std::string& word = scene.layers[layer].mean_of;
  return !is_one_of(word, {"", "none"}) && !layer_named(scene, word, layer);
}

void hold_references(Scene& scene, bool joins) {
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    if (const auto source = colour_source_of(scene, i)) layer.wishes.colour_from = static_cast<ptrdiff_t>(*source - i);
    if (const auto source = mean_source_of(scene, i); source && (joins || !layer.mean_of.empty()))
      layer.wishes.mean_from = static_cast<ptrdiff_t>(*source - i);
  }
}

void spell_references(Scene& scene, const Scene& wanted, const std::vector<size_t>& starts) {
  for (size_t i = 0; i < wanted.layers.size(); ++i) {
    const Wishes& wishes = wanted.layers[i].wishes;
    for (size_t own = starts[i]; own < starts[i + 1]; ++own) {
      Layer& layer = scene.layers[own];
      if (wishes.colour_from) layer.input.colour_by = word_for(scene, starts[i + *wishes.colour_from], own);
      if (wishes.mean_from) layer.mean_of = word_for(scene, starts[i + *wishes.mean_from], own);
    }
  }
}

void spell_references(Scene& scene) { spell_references(scene, scene, places_in(scene)); }

std::optional<size_t> main_labels_of(const Scene& scene) {
  for (const bool must_be_visible : {true, false}) {
    for (size_t i = 0; i < scene.layers.size(); ++i) {
      if (scene.layers[i].has_labels() && (scene.layers[i].visible || !must_be_visible)) return i;
    }
  }
  return std::nullopt;
}

size_t layer_to_extract(const Scene& scene) {
  if (const auto labels = main_labels_of(scene); labels && scene.layers[*labels].visible) return *labels;
  const auto visible = std::ranges::find(scene.layers, true, &Layer::visible);
  return visible != scene.layers.end() ? visible - scene.layers.begin() : 0;
}

bool shows_only_meshes(const Scene& scene) {
  return std::ranges::none_of(scene.layers,
                              [](const Layer& layer) { return layer.visible && layer.mode() != Mode::mesh; });
}

double slice_opacity_of(const Scene& scene, size_t layer) {
  const Layer& own = scene.layers[layer];
  const auto lowest =
      std::ranges::find_if(scene.layers, [](const Layer& one) { return one.visible && !one.has_labels(); });
  if (own.has_labels()) return own.look.slice_opacity.value_or(lowest == scene.layers.end() ? 0.7 : 0.35);
  const bool covers = lowest - scene.layers.begin() < static_cast<ptrdiff_t>(layer) && own.look.blend == Blend::over;
  return own.look.slice_opacity.value_or(covers ? 0.5 : 1);
}

void link_layers(Scene& scene, const FileGeometries& in_file) {
  share_frame(scene, in_file);
  for (Layer& layer : scene.layers) layer.input.colour_source.clear();
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const std::optional<size_t> source = colour_source_of(scene, i);
    if (!source) continue;
    Input other = scene.layers[*source].input;
    other.frame = {};
    other.colour_source.clear();
    if (colour_source_of(scene, *source)) other.colour_by.clear();
    scene.layers[i].input.colour_source = {other};
  }
}

void share_spacing(Scene& scene, size_t layer, const std::optional<Double3>& before) {
  const Input& own = scene.layers[layer].input;
  for (Layer& other : scene.layers) {
    LoadOptions& load = other.input.load;
    if (other.input.file == own.file && load.array == own.load.array && load.series == own.load.series &&
        load.resolution == own.load.resolution && load.component && own.load.component && load.spacing == before)
      load.spacing = own.load.spacing;
  }
}

std::string missing_file_of(const Layer& layer) {
  const Input& input = layer.input;
  if (is_missing(input.file)) return input.file;
  return layer.has_labels() && is_missing(input.label_names) ? input.label_names : "";
}

void relocate(Scene& scene, const std::string& from, const std::string& to) {
  // A layer without a name of its own is called after its file.
  Scene before = scene;
  hold_references(before, false);
  for (Layer& layer : scene.layers) {
    std::string& names = layer.input.label_names;
    if (names == from) names = to;
    if (layer.input.file == from) {
      layer.input.file = to;
      if (is_missing(names) && !is_missing(moved_with(names, from, to))) names = moved_with(names, from, to);
    }
    if (std::optional<ImageGrid>& image = layer.input.load.image; image && image->file == from) image->file = to;
  }
  spell_references(scene, before, places_in(scene));
}

void remove_layer(Scene& scene, size_t layer, const WorldFrame& frame) {
  keeping_references(scene, [&] { scene.layers.erase(scene.layers.begin() + static_cast<ptrdiff_t>(layer)); });
  pin_frame(scene.first().input, frame);
}

void move_layer(Scene& scene, size_t from, size_t to, const WorldFrame& frame) {
  keeping_references(scene, [&] {
    const Layer moved = scene.layers[from];
    scene.layers.erase(scene.layers.begin() + static_cast<ptrdiff_t>(from));
    scene.layers.insert(scene.layers.begin() + static_cast<ptrdiff_t>(to), moved);
  });
  pin_frame(scene.first().input, frame);
}

void replace_layer(Scene& scene, size_t layer, const std::vector<Layer>& others) {
  keeping_references(scene, [&] {
    const auto place = scene.layers.erase(scene.layers.begin() + static_cast<ptrdiff_t>(layer));
    scene.layers.insert(place, others.begin(), others.end());
  });
}

void rename_layer(Scene& scene, size_t layer, const std::string& name) {
  keeping_references(scene, [&] { scene.layers[layer].name = printable(trimmed(name)); });
}

void solo_layer(Scene& scene, size_t layer, std::set<uint64_t>& hidden_before) {
  const auto shown = std::ranges::count(scene.layers, true, &Layer::visible);
  const bool is_alone = scene.layers[layer].visible && shown == 1;
  if (shown > 1) hidden_before.clear();
  for (Layer& other : scene.layers) {
    if (shown > 1 && !other.visible) hidden_before.insert(other.id);
    other.visible = &other == &scene.layers[layer] || (is_alone && !hidden_before.contains(other.id));
  }
  if (is_alone) hidden_before.clear();
}

}  // namespace inkvis
