#include "cli/scene_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/layers.hpp"
#include "scene/saved_views.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

bool has_any(const std::set<std::string>& given, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return given.contains(name); });
}

/// A camera that is set by options starts from the box, which does not depend on the level or on the angle. So a
/// script's frames match each other.
void aim_by_hand(Scene& scene) {
  scene.view.camera.fit = Camera::Fit::box;
  scene.first().first_look.camera = false;
}

void take_fit(Scene& scene, const std::string& word, Spelling spell) try {
  aim_by_hand(scene);
  Camera& camera = scene.view.camera;
  camera.fit = static_cast<Camera::Fit>(choose({"box", "object"}, word));
  camera.focus.reset();
  camera.radius = 0;
} catch (const UsageError& error) {
  throw UsageError(spell("fit") + ": " + error.what());
}

/// Returns the names of what was given.
std::set<std::string> apply_words(const LayerWords& words, Scene& scene, size_t number, Spelling spell) {
  std::set<std::string> given;
  for (const Setting& setting : settings()) {
    const auto found = words.settings.find(std::string(setting.name));
    if (found == words.settings.end()) continue;
    // Labels are smoothed their own way, which the same word asks for.
    const bool smooths_labels = setting.name == "smooth" && scene.layers[number].has_labels();
    try {
      (smooths_labels ? setting_named("label-smoothing") : setting).set(scene, found->second, number);
    } catch (const UsageError& error) {
      throw UsageError(spell(found->first) + ": " + error.what());
    }
    given.insert(found->first);
  }
  Layer& layer = scene.layers[number];
  if (has_any(given, {"iso", "inside"}) || words.pair) layer.first_look.pair = false;
  if (has_any(given, {"azimuth", "elevation", "zoom", "focus", "radius"})) aim_by_hand(scene);
  // Pictures of single channels are put side by side.
  if (given.contains("component") || !is_one_of(words.channels, {"", "all"})) aim_by_hand(scene);
  if (given.contains("outline")) scene.first().first_look.outline = false;
  if (given.contains("layout") && !given.contains("slices")) scene.view.slices = true;
  if (words.pair) {
    add_opposite_surface(layer);
    given.insert("pair");
  }
  if (words.channels.empty()) return given;
  if (given.contains("component"))
    throw UsageError(spell("channels") + " chooses the components; leave out " + spell("component"));
  layer.wishes.channels = words.channels;
  if (!has_any(given, {"mode", "iso"})) layer.look.mode = Mode::mip;
  given.insert("channels");
  return given;
}

bool is_for_labels(const LayerWords& words) {
  return std::ranges::any_of(
      words.settings, [](const auto& given) { return contains(given.first, "label") || given.first == "mean-of"; });
}

/// Takes out the options that stay with a scene's first layer. The other layers follow its frame, and whether it is
/// visible says which of them is extracted.
LayerWords take_first_layers(LayerWords& words) {
  LayerWords taken;
  for (const char* name : {"space", "unit", "spacing"}) taken.settings.insert(words.settings.extract(name));
  if (!is_for_labels(words)) taken.settings.insert(words.settings.extract("visible"));
  return taken;
}

/// Which of a scene's layers its other options are for.
size_t layer_for(const LayerWords& words, const Scene& scene, std::string_view subcommand) {
  if (is_for_labels(words)) return main_labels_of(scene).value_or(0);
  return subcommand == "extract" ? layer_to_extract(scene) : 0;
}

/// It comes before the other options, which may change it, but after any that saves views.
void take_view(Scene& scene, const std::vector<LayerWords>& layers, const std::string& name, Spelling spell) {
  for (const LayerWords& words : layers) {
    if (const auto views = words.settings.find("views"); views != words.settings.end())
      apply_words({.settings = {*views}}, scene, 0, spell);
  }
  aim_by_hand(scene);
  try {
    look_from(scene.view, name);
  } catch (const UsageError& error) {
    throw UsageError(spell("view") + ": " + error.what());
  }
}

/// Whether the options say what the samples are, so that the file's header is not asked.
bool settles_kind(const Layer& layer, const std::set<std::string>& given) {
  return has_any(given, {"iso", "labels", "component", "channels", "derive", "denoise", "colour-by"}) ||
         (given.contains("mode") && (layer.look.mode == Mode::mesh || layer.look.mode == Mode::rays));
}

/// Finds the layer that an option of `asker` names. A word that names none is left, since it may be an array's or a
/// channel's.
std::optional<ptrdiff_t> way_to_layer(const Scene& scene, size_t asker, const std::string& word,
                                      std::string_view option, Spelling spell) {
  const std::vector<size_t> meant = layers_meant(scene, word, word, asker);
  if (meant.size() > 1) {
    std::vector<std::string> files(meant.size());
    std::ranges::transform(meant, files.begin(), [&](size_t i) { return quote(scene.layers[i].input.file); });
    throw UsageError(fmt::format("{}: {} could be any of the layers {}; give one's whole path, or give it a {}",
                                 spell(option), quote(word), listed(files), spell("name")));
  }
  // A number counts the layers as they will be listed, with each channel as one.
  if (meant.empty() || word == std::to_string(meant[0] + 1)) return std::nullopt;
  return static_cast<ptrdiff_t>(meant[0] - asker);
}

void find_references(Invocation& invocation, Spelling spell) {
  Scene& scene = invocation.scene;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    const std::set<std::string>& given = invocation.given_to[i];
    if (given.contains("colour-by"))
      layer.wishes.colour_from = way_to_layer(scene, i, layer.input.colour_by, "colour-by", spell);
    if (given.contains("mean-of"))
      layer.wishes.mean_from =
          layer.mean_of == "none" ? std::nullopt : way_to_layer(scene, i, layer.mean_of, "mean-of", spell);
  }
  spell_references(scene);
}

bool may_become_channels(const Layer& layer) { return layer.wishes.follows_header || !layer.wishes.channels.empty(); }

/// What only makes sense once all layers are there. `is_file` is set for those that came from no scene file.
void relate_layers(Invocation& invocation, const std::vector<bool>& is_file, Spelling spell) {
  Scene& scene = invocation.scene;
  const std::vector<std::set<std::string>>& given = invocation.given_to;
  const auto has_time = [](const auto& names) { return names.contains("time"); };
  const auto timed = std::ranges::find_if(given, has_time);
  const bool is_for_all = given.size() > 1 && std::ranges::count_if(given, has_time) == 1;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    if (timed != given.end() && (is_for_all || !has_time(given[i])))
      layer.wishes.time = scene.layers[timed - given.begin()].input.load.time;
    layer.wishes.stands_out = i > 0 && is_file[i];
    if (given[i].contains("mean-of") && lacks_mean_source(scene, i) &&
        std::ranges::none_of(scene.layers, may_become_channels))
      throw UsageError(fmt::format(
          "{0}: no other layer of values is called {1}; add it with {2}, and give {0} after the file of labels",
          spell("mean-of"), quote(layer.mean_of), spell("layer")));
    // A layer that is there only to colour another would hide it.
    const std::optional<size_t> source = colour_source_of(scene, i);
    if (source && is_file[*source] && !has_any(given[*source], {"iso", "mode", "visible", "colour", "opacity"})) {
      scene.layers[*source].visible = false;
      scene.layers[*source].wishes.follows_header = false;
    }
  }
}

/// For the subcommands that look at the first layer's samples alone.
void keep_first_samples(Invocation& invocation) {
  Scene& scene = invocation.scene;
  if (colour_source_of(scene, 0)) scene.first().input.colour_by.clear();
  scene = scene.only(0);
  scene.first().set_labels("");
  scene.first().wishes = {};
  invocation.given_to.resize(1);
}

}  // namespace

void build_scene(Invocation& invocation, const std::vector<LayerWords>& layers, const std::string& view,
                 std::string_view subcommand, Spelling spell) {
  Scene& scene = invocation.scene;
  scene.layers.clear();
  std::vector<bool> is_file;
  for (const LayerWords& words : layers) {
    const size_t number = scene.layers.size();
    const bool is_scene = is_scene_file(words.file);
    const Input input{words.file.empty() ? "builtin:vortex" : words.file};
    const bool is_shown = subcommand.empty() || subcommand == "render";
    Scene own = is_scene ? read_scene(words.file) : is_shown ? first_scene_of(input) : scene_of(input);
    hold_references(own, number > 0);
    scene.layers.insert(scene.layers.end(), own.layers.begin(), own.layers.end());
    if (number == 0) {
      scene.view = own.view;
      if (is_scene) invocation.scene_file = words.file;
      // Written meshes are in its order anyway, so any other would mean extracting twice.
      if (!is_scene && subcommand == "extract") scene.view.strategy = kOrderedStrategy;
      if (!view.empty()) take_view(scene, layers, view, spell);
    }
    is_file.resize(scene.layers.size(), !is_scene);
    invocation.given_to.resize(scene.layers.size());
    const auto give = [&](const LayerWords& some, size_t layer) {
      std::set<std::string>& given = invocation.given_to[layer];
      given.merge(apply_words(some, scene, layer, spell));
      if (is_scene) scene.layers[layer].given_anew = given;
      for (const std::string& name : given) {
        // The view goes with the first layer, wherever its options stand.
        const Setting* setting = find_setting(name);
        if (!is_file[0] && setting != nullptr && setting->scope == Setting::Scope::view)
          scene.first().given_anew.insert(name);
      }
    };
    LayerWords rest = words;
    if (own.layers.size() > 1) give(take_first_layers(rest), number);
    own.first().visible = scene.layers[number].visible;
    const size_t meant = number + layer_for(rest, own, subcommand);
    // Otherwise another layer would be written in place of the labels that were asked for.
    if (subcommand == "extract" && is_for_labels(rest) && scene.layers[meant].has_labels())
      scene.layers[meant].visible = true;
    give(rest, meant);
    const std::set<std::string>& given = invocation.given_to[number];
    if (is_scene && given.contains("spacing")) share_spacing(scene, number, own.first().input.load.spacing);
    if (is_scene && number == 0 && has_any(given, {"space", "unit"}))
      scene.first().wishes.stored_as = {own.first().input.space, own.first().input.unit};
    const bool may_follow = subcommand.empty() || (subcommand == "render" && number > 0);
    Wishes& wishes = scene.layers[number].wishes;
    wishes.follows_header = may_follow && !is_scene && !settles_kind(scene.layers[number], given);
    wishes.smooths_labels = wishes.follows_header && given.contains("smooth") && !given.contains("label-smoothing");
  }
  for (const LayerWords& words : layers) {
    if (!words.fit.empty()) take_fit(scene, words.fit, spell);
  }
  find_references(invocation, spell);
  relate_layers(invocation, is_file, spell);
  if (subcommand == "info" || subcommand == "compare") keep_first_samples(invocation);
}

}  // namespace inkvis
