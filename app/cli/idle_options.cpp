#include "cli/idle_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/output_file.hpp"
#include "scene/layers.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

struct Rule {
  bool is_idle;
  std::vector<std::string> names;
  std::string_view reason;
};

std::vector<std::string> names_in(Setting::Group group) {
  std::vector<std::string> names;
  for (const Setting& setting : settings()) {
    if (setting.group == group) names.emplace_back(setting.name);
  }
  return names;
}

/// Of what comes after extraction.
std::vector<std::string> finishing_names() {
  return {"largest",    "keep-largest", "piece-at", "drop-at",   "drop-border", "min-piece",     "min-volume",
          "max-volume", "cavities",     "smooth",   "triangles", "tolerance",   "colour-pieces", "colour-by"};
}

/// Whether `--colour-range` has anything to apply to.
bool maps_values(const Layer& layer) {
  const PieceColours pieces = layer.look.piece_colours;
  return pieces == PieceColours::off ? !layer.input.colour_by.empty() : pieces != PieceColours::piece;
}

std::vector<Rule> picture_rules(const Invocation& invocation) {
  const Look& look = invocation.scene.first().look;
  const View& view = invocation.scene.view;
  const bool marched = look.mode == Mode::volume || look.mode == Mode::mip;
  const bool has_slices = view.shows_slices() || !view.slice.planes.empty();
  const bool is_channel = !invocation.scene.first().wishes.channels.empty() || look.window_map == "colour";
  const bool is_video = invocation.movie && lower_extension(invocation.output) != ".png";
  const bool has_values = maps_values(invocation.scene.first());
  const bool is_coloured = has_values || look.show_order || look.piece_colours != PieceColours::off;
  const bool is_level_unused =
      marched && !look.with_surfaces && !has_slices && (look.mode == Mode::mip || !look.transfer.empty());
  const bool is_mapped = has_values || look.show_order || look.preset == "colour-map";
  return {
      {marched && !look.with_surfaces && !has_slices && !is_channel,
       {"colour", "inside"},
       "no surface is shown; add --with-surfaces"},
      {marched && !look.with_surfaces,
       {"opacity", "cap", "shadows", "occlusion", "silhouettes", "solid-cut"},
       "no surface is shown; add --with-surfaces"},
      {is_level_unused, {"iso"}, "no surface is shown, and no preset starts from the level; add --with-surfaces"},
      {marched && !look.with_surfaces && !has_slices, {"pair"}, "no surface is shown; add --with-surfaces"},
      {look.shows_meshes() && is_coloured && !has_slices,
       {"colour"},
       "--colour-by, --colour-pieces and --show-order replace it"},
      {look.show_order, {"colour-by", "colour-pieces"}, "--show-order replaces it"},
      {view.transparent && !is_video, {"background"}, "the background is transparent"},
      {invocation.movie && invocation.movie->kind == MovieOptions::Kind::time,
       {"time"},
       "a time movie shows every step"},
      {look.mode != Mode::rays, {"tracer"}, "that is for --mode rays"},
      {look.mode != Mode::volume,
       {"preset", "preset-range", "transfer", "density", "lighting"},
       "that is for --mode volume"},
      {!look.transfer.empty(), {"preset", "preset-range"}, "--transfer replaces the preset"},
      {!marched, {"step", "with-surfaces"}, "that is for --mode volume or mip"},
      {look.mode == Mode::mesh, {"samples"}, "meshes are not traced; --supersample smooths their edges"},
      {look.mode != Mode::mip && !has_slices && !is_channel,
       {"window", "window-map"},
       "that is for --mode mip and --slices"},
      {!has_slices, {"crosshair", "slice-opacity", "slice-outlines", "slice-turn", "sampling", "slab"}, "add --slices"},
      {!view.shows_slices(), {"slice-zoom", "slice-focus", "slice-marks"}, "add --slices"},
      {view.slice.slab == 0, {"slab-mode"}, "add --slab"},
      {!view.slice.alone.empty(),
       {"slices", "layout", "slice-planes", "axes", "orientation", "roll", "azimuth", "elevation", "zoom", "view"},
       "--slice shows that slice alone"},
      {!view.clip, {"clip-point", "clip-normal", "solid-cut"}, "add --clip"},
      {!has_values, {"colour-range"}, "add --colour-by"},
      {!is_mapped, {"colour-map"}, "add --colour-by, --show-order or --preset colour-map"},
      {is_video, {"transparent"}, "videos are opaque; write .png frames"},
      {!is_video && !(invocation.movie && invocation.movie->kind == MovieOptions::Kind::views),
       {"fps"},
       "only a video has a frame rate"},
      {invocation.movie && invocation.movie->kind != MovieOptions::Kind::level,
       {"levels"},
       "that is for --movie level"},
  };
}

std::vector<Rule> rules_of(const Invocation& invocation, std::string_view subcommand) {
  if (subcommand == "render") return picture_rules(invocation);
  const Rule first_alone{true, {"layer", "channels", "labels"}, "only the first file's samples are looked at"};
  if (subcommand == "info") {
    return {first_alone,
            {true, names_in(Setting::Group::surface), "info makes no surface"},
            {true, names_in(Setting::Group::picture), "info draws nothing"}};
  }
  if (subcommand == "compare") {
    if (invocation.workload == Workload::array) {
      return {{true, names_in(Setting::Group::data), "an array is made, and no volume is read"},
              {true, names_in(Setting::Group::surface), "an array has no surface"},
              {true, names_in(Setting::Group::picture), "an array is not drawn"},
              {true, {"size"}, "give an array's length with --elements"}};
    }
    return {first_alone,
            {true, finishing_names(), "the race ends at the extracted surface"},
            {true, {"elements", "width", "share", "cluster"}, "add --workload array"}};
  }
  if (subcommand != "extract" || !invocation.save_scene.empty()) return {};
  std::vector<std::string> only_drawn = names_in(Setting::Group::picture);
  std::erase(only_drawn, "visible");
  return {
      {true, only_drawn, "extract draws nothing"},
      {lower_extension(invocation.output) == ".stl", {"colour", "colour-by", "colour-pieces"}, "STL holds no colours"},
      {!maps_values(invocation.scene.first()), {"colour-map", "colour-range"}, "add --colour-by"}};
}

/// For an invocation of one layer, with only the names that were given.
std::vector<Rule> idle_rules(const Invocation& invocation, std::string_view subcommand) {
  const Layer& layer = invocation.scene.first();
  std::vector<std::string> of_values = finishing_names();
  std::erase_if(of_values,
                [](const std::string& name) { return name == "smooth" || name == "triangles" || name == "tolerance"; });
  of_values.insert(of_values.end(),
                   {"iso", "inside", "pair", "cap", "colour", "mode", "show-order", "window", "window-map", "blend"});
  std::vector<Rule> rules{
      {layer.has_labels(), of_values, "the layer is of labels"},
      {!layer.has_labels() && !layer.wishes.follows_header,
       {"label-names", "label-smoothing", "hide-labels", "show-labels", "label-colours", "mean-of"},
       invocation.given_to.size() > 1 ? "that must follow a file of labels; move it there, or add --labels all"
                                      : "add --labels all"},
      {!layer.pieces.kept.empty(), {"largest", "keep-largest"}, "--piece-at chooses the piece"},
      {layer.pieces.most > 0, {"largest"}, "--keep-largest says how many"},
      {layer.look.piece_colours != PieceColours::off, {"colour-by"}, "--colour-pieces replaces it"}};
  std::ranges::move(rules_of(invocation, subcommand), std::back_inserter(rules));
  for (Rule& rule : rules)
    std::erase_if(rule.names,
                  [&](const std::string& name) { return !rule.is_idle || !invocation.given.contains(name); });
  return rules;
}

bool belongs_to_layer(const std::string& name) {
  const Setting* setting = find_setting(name);
  return name == "pair" || name == "channels" || (setting != nullptr && setting->scope != Setting::Scope::view);
}

}  // namespace

std::vector<std::string> mesh_options_in_use(const Scene& scene) {
  std::vector<std::string> names = finishing_names();
  names.emplace_back("show-order");
  std::erase_if(names,
                [&](const std::string& name) { return setting_named(name).get(scene) == setting_named(name).get({}); });
  return names;
}

std::string idle_sentence(const std::vector<std::string>& names, std::string_view reason) {
  return fmt::format("--{} {} not apply: {}", join(names, ", --"), names.size() == 1 ? "does" : "do", reason);
}

std::vector<std::string> idle_options(const Invocation& invocation, std::string_view subcommand) {
  const Scene& scene = invocation.scene;
  std::vector<std::vector<Rule>> rules;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Invocation own = invocation;
    own.scene = scene.only(i);
    std::erase_if(own.given, [&](const std::string& name) {
      return belongs_to_layer(name) && !invocation.given_to[i].contains(name);
    });
    rules.push_back(idle_rules(own, subcommand));
  }
  // What all layers share is idle only if it is so for each, and is then reported once.
  const auto is_idle_for_all = [&](const std::string& name) {
    return std::ranges::all_of(rules, [&](const std::vector<Rule>& own) {
      return std::ranges::any_of(own, [&](const Rule& rule) { return std::ranges::count(rule.names, name) > 0; });
    });
  };
  std::vector<std::string> sentences;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const std::string whose = scene.layers.size() > 1 ? name_of(scene.layers[i]) + ": " : "";
    // These change what is seen so much that they are reported from a scene file too.
    if (const auto names = mesh_options_in_use(scene.only(i));
        (subcommand == "render" || subcommand.empty()) && !scene.layers[i].shows_meshes() && !names.empty())
      sentences.push_back(whose + idle_sentence(names, "this mode draws no triangles; use --mode mesh"));
    for (Rule rule : rules[i]) {
      std::erase_if(rule.names, [&](const std::string& name) {
        return !belongs_to_layer(name) && (i > 0 || !is_idle_for_all(name));
      });
      if (!rule.names.empty()) sentences.push_back(whose + idle_sentence(rule.names, rule.reason));
    }
  }
  if (invocation.machine.device && invocation.machine.backend == "cpu")
    sentences.push_back(idle_sentence({"device"}, "the CPU back end was asked for"));
  return sentences;
}

}  // namespace inkvis
