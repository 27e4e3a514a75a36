#include "scene/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "inkvis/core/assert.hpp"
#include "inkvis/rays/request.hpp"
#include "scene/colours.hpp"
#include "scene/label_looks.hpp"
#include "scene/setting_kinds.hpp"
#include "scene/slices.hpp"
#include "scene/strategies.hpp"
#include "scene/view_settings.hpp"
#include "volume/placement.hpp"

namespace inkvis {
namespace {

using namespace setting_kinds;

using Entries = std::vector<std::string_view>;

constexpr bool kListsSpares = true;

/// With its spare surfaces after the others.
Layer with_spares(Layer layer) {
  while (!layer.spare.empty()) layer.add_surface({});
  return layer;
}

/// `get` gives one surface's entry, and whether it was set. The list ends with the last that was.
Setting per_surface(Setting setting, std::pair<std::string, bool> (*get)(const Layer&, size_t),
                    void (*set)(Layer&, const Entries&), bool lists_spares = false) {
  setting.scope = Setting::Scope::surface;
  setting.kind = Kind::list;
  setting.to_text = [get, lists_spares](const Scene& scene, size_t number) {
    const Layer layer = lists_spares ? with_spares(scene.layers[number]) : scene.layers[number];
    std::vector<std::string> entries;
    for (size_t i = layer.surfaces.size(); i-- > 0;) {
      const auto [entry, is_set] = get(layer, i);
      if (is_set || !entries.empty()) entries.push_back(entry);
    }
    return join({entries.rbegin(), entries.rend()}, ",");
  };
  setting.from_text = [set](Scene& scene, size_t number, std::string_view text) {
    Layer layer = scene.layers[number];
    set(layer, split(text, ','));
    scene.layers[number] = layer;
  };
  return setting;
}

/// Surfaces beyond the list go back to their default.
template <class T, std::optional<T> Surface::* kMember>
void set_optional(Layer& layer, const Entries& entries) {
  const size_t count = layer.surfaces.size();
  const size_t given = entries == Entries{""} ? 0 : std::min<size_t>(entries.size(), kMaxSurfaces);
  while (!layer.spare.empty() || layer.surfaces.size() < given) layer.add_surface({});
  for (Surface& surface : layer.surfaces) (surface.*kMember).reset();
  for (size_t i = 0; i < given; ++i) {
    const T value = parse<T>(entries[i]);
    if constexpr (std::is_same_v<T, float>) require(value >= 0 && value <= 1, "opacities run from 0 to 1");
    layer.surfaces[i].*kMember = value;
  }
  layer.keep_surfaces(count);
}

void set_levels(Layer& layer, const Entries& levels) {
  require(levels.size() <= kMaxSurfaces, fmt::format("there can be at most {} surfaces", kMaxSurfaces));
  while (layer.surfaces.size() < levels.size()) layer.add_surface({});
  layer.keep_surfaces(levels.size());
  for (size_t i = 0; i < levels.size(); ++i) layer.surfaces[i].level = parse<Level>(levels[i]);
}

void set_sides(Layer& layer, const Entries& sides) {
  std::vector<Surface>& surfaces = layer.surfaces;
  require(sides.size() == 1 || sides.size() == surfaces.size(), "give one side for all levels, or one for each");
  for (size_t i = 0; i < surfaces.size(); ++i) {
    surfaces[i].inside = static_cast<Inside>(choose({"above", "below"}, sides[std::min(i, sides.size() - 1)]));
  }
}

Setting strategy_setting() {
  const Setting setting{"strategy", "Strategy", "NAME", "How active cells and live rays are compacted"};
  const auto member = INKVIS_OF_VIEW(strategy);
  return strategy_names().empty() ? plain(setting, member) : choice(setting, member, strategy_names());
}

std::vector<Setting> data_settings() {
  return {
      plain({"array", "Array", "NAME", "Which of the file's arrays to show"}, INKVIS_OF_LAYER(input.load.array)),
      plain({"component", "Component", "N", "Which component or channel, from 0"},
            INKVIS_OF_LAYER(input.load.component),
            [](std::optional<int>& n) { require(n.value_or(0) >= 0, "components count from 0"); }),
      plain({"magnitude", "Magnitude", "", "Use the length of all components"}, INKVIS_OF_LAYER(input.load.magnitude)),
      ranged({"time", "Time step", "N", "Which time step, from 0"}, INKVIS_OF_LAYER(input.load.time), {0, 1e9}),
      plain({"sequence", "Numbered files as steps", "", "Treat the numbered files beside this one as a time series"},
            INKVIS_OF_LAYER(input.load.sequence)),
      plain({"series", "Series", "ID", "Which DICOM series, by default the largest, or which well or image of a store"},
            INKVIS_OF_LAYER(input.load.series)),
      plain({"dims", "Size", "XxYxZ", "Samples along each axis of a raw file"}, INKVIS_OF_LAYER(input.load.dims)),
      plain({"type", "Type", "TYPE", "Sample type of a raw file or built-in field, such as uint8, int16 or float32"},
            INKVIS_OF_LAYER(input.load.type)),
      plain({"offset", "Offset", "BYTES", "Bytes to skip at the start of a raw file"},
            INKVIS_OF_LAYER(input.load.offset)),
      plain({"big-endian", "Big-endian", "", "A raw file has its most significant bytes first"},
            INKVIS_OF_LAYER(input.load.big_endian)),
      plain({"spacing", "Spacing", "X,Y,Z", "Replace the distance between samples"},
            INKVIS_OF_LAYER(input.load.spacing),
            [](std::optional<Double3>& s) {
              require(!s || std::min({s->x, s->y, s->z}) > 0, "spacings must be above 0");
            }),
      plain({"crop", "Load only", "X0:X1,Y0:Y1,Z0:Z1", "Load only these sample indices; both ends are included"},
            INKVIS_OF_LAYER(input.load.crop)),
      ranged({"bin", "Bin", "N", "Average blocks of N x N x N samples while loading; labels take the middle one"},
             INKVIS_OF_LAYER(input.load.bin), {1, 64}),
      choice({"space", "Space", "", "Anatomical space of positions and written meshes"}, INKVIS_OF_LAYER(input.space),
             {"file", "lps", "ras"}),
      choice({"derive", "Derive", "", "Contour a field derived from a velocity array"}, INKVIS_OF_LAYER(input.derive),
             {"none", "speed", "vorticity", "q"}),
      ranged({"denoise", "Denoise", "SIGMA", "Gaussian blur, with sigma in the smallest voxel size"},
             INKVIS_OF_LAYER(input.denoise), {0, 16}),
      plain({"colour-by", "Colour by", "ARRAY|LAYER",
             "Colour meshes by another array or layer; NAME:N takes one component"},
            INKVIS_OF_LAYER(input.colour_by)),
  };
}

Setting listing_labels(Setting setting) {
  setting.lists_labels = true;
  return setting;
}

Setting labels_setting() {
  Setting setting = plain({"labels", "Labels", "all|3,5,liver", "Take the samples for labels, and these of them"},
                          INKVIS_OF_LAYER(input.labels));
  setting.from_text = [](Scene& scene, size_t layer, std::string_view text) {
    scene.layers[layer].set_labels(std::string(text));
  };
  return listing_labels(setting);
}

std::vector<Setting> layer_data_settings() {
  return {
      plain({"resolution", "Resolution", "K",
             "Which level of a multiscale store; by default 0, the finest, or for pictures the finest that fits"},
            INKVIS_OF_LAYER(input.load.resolution),
            [](std::optional<int>& level) { require(level.value_or(0) >= 0, "levels count from 0"); }),
      plain({"resample", "Samples", "N", "Sample any other VTK grid on a regular one, with N along its longest side"},
            INKVIS_OF_LAYER(input.load.resample),
            [](std::optional<int>& count) {
              require(!count || (*count >= 2 && *count <= kMostResamples),
                      fmt::format("give a number from 2 to {}", kMostResamples));
            }),
      plain({"channels-first", "Channels first", "", "Read a plain array as (channel, z, y, x), not (time, z, y, x)"},
            INKVIS_OF_LAYER(input.load.channels_first)),
      labels_setting(),
      plain({"label-names", "Names from", "FILE", "A colour table of 3D Slicer, FreeSurfer or ITK-SNAP, or a CSV"},
            INKVIS_OF_LAYER(input.label_names)),
      plain({"name", "Name", "NAME", "What to call the layer"}, INKVIS_OF_LAYER(name)),
      plain({"unit", "Unit", "UNIT", "Convert lengths to mm, um, nm, ..., or say which the file means"},
            INKVIS_OF_LAYER(input.unit),
            [](std::string& unit) {
              require(unit.empty() || io::metres_in(unit),
                      quote(unit) + " is not a unit of length, such as mm, um, nm or angstrom");
              unit = io::unit_named(unit);
            }),
      plain({"turn", "Turn", "X,Y,Z", "Turn the layer about its middle, in degrees about x, then y, then z"},
            INKVIS_OF_LAYER(input.turn)),
      plain({"move", "Move", "X,Y,Z", "Move the layer, in the scene's unit"}, INKVIS_OF_LAYER(input.move)),
  };
}

std::vector<Setting> label_settings() {
  return {
      ranged(
          {"label-smoothing", "Smoothing", "STEPS", "Smooth labels, keeping their volumes; 0 gives the voxels' faces"},
          INKVIS_OF_LAYER(label_smoothing), {0, 500}),
      listing_labels(plain({"hide-labels", "Hidden labels", "3,5,liver",
                            "Leave these labels out, without moving the walls of the others"},
                           INKVIS_OF_LAYER(look.hidden_labels))),
      listing_labels(plain({"show-labels", "Shown labels", "3,5,liver", "Hide all labels but these"},
                           INKVIS_OF_LAYER(look.shown_labels))),
      listing_labels(
          plain({"label-colours", "Label colours", "LABEL=#RRGGBB,...", "Colours of your own for some labels"},
                INKVIS_OF_LAYER(look.label_colours), [](std::string& text) { parse_label_colours(text); })),
      plain({"mean-of", "Mean of", "LAYER|none",
             "The layer whose mean over each label is listed; the first with values by default"},
            INKVIS_OF_LAYER(mean_of)),
  };
}

std::vector<Setting> layer_picture_settings() {
  std::vector<std::string> maps = colour_map_names();
  maps.insert(maps.begin(), "colour");
  return {
      plain({"visible", "Visible", "", "Draw the layer"}, INKVIS_OF_LAYER(visible)),
      choice({"window-map", "Window map", "", "What slices and mip are shown in; colour is the layer's own"},
             INKVIS_OF_LAYER(look.window_map), maps),
      choice({"blend", "Blend", "", "Lay the layer's slices, volume or mip over the others, or add its light"},
             INKVIS_OF_LAYER(look.blend), {"over", "add"}),
      plain({"slice-opacity", "Slice opacity", "A", "The layer's opacity in slices, from 0 to 1"},
            INKVIS_OF_LAYER(look.slice_opacity),
            [](std::optional<double>& a) { require(!a || (*a >= 0 && *a <= 1), "opacities run from 0 to 1"); }),
      plain({"slice-outlines", "Outlines", "", "Draw the layer's levels or labels as lines in slices"},
            INKVIS_OF_LAYER(look.slice_outlines)),
  };
}

std::vector<Setting> surface_settings() {
  return {
      per_surface(
          {"iso", "Level", "LEVEL,...", "A value, 3sigma, 99%, otsu or auto; one for each surface"},
          [](const Layer& layer, size_t i) { return std::pair(to_text(layer.surfaces[i].level), true); }, set_levels),
      per_surface(
          {"inside", "Inside", "above|below,...", "Which side of the level is inside"},
          [](const Layer& layer, size_t i) {
            return std::pair(std::string(layer.surfaces[i].inside == Inside::above ? "above" : "below"), true);
          },
          set_sides),
      per_surface(
          {"colour", "Colour", "#RRGGBB,...", "Each surface's colour"},
          [](const Layer& layer, size_t i) {
            return std::pair(to_text(layer.colour_of(i)), layer.surfaces[i].colour.has_value());
          },
          set_optional<Srgb, &Surface::colour>, kListsSpares),
      plain({"cap", "Cap", "", "Close the surface on the faces of the volume or box"}, INKVIS_OF_LAYER(cap)),
      plain({"box", "Crop box", "X0:X1,Y0:Y1,Z0:Z1", "Show and extract only these indices of the loaded volume"},
            INKVIS_OF_LAYER(box)),
      strategy_setting(),
      plain({"largest", "Largest piece only", "", "Keep the connected piece with the most area"},
            INKVIS_OF_LAYER(pieces.largest)),
      ranged({"keep-largest", "Keep largest", "N", "Keep this many pieces, those with the most area; 0 keeps all"},
             INKVIS_OF_LAYER(pieces.most), {0, 1e9}),
      plain({"piece-at", "Piece at", "X,Y,Z[/...]",
             "Keep the innermost piece round each world position, or else the nearest"},
            INKVIS_OF_LAYER(pieces.kept)),
      plain({"drop-at", "Drop at", "X,Y,Z[/...]",
             "Drop the pieces that --piece-at would keep; X,Y,Z@2 is for surface 2 only"},
            INKVIS_OF_LAYER(pieces.dropped)),
      plain({"drop-border", "Drop pieces that touch the border", "",
             "Drop pieces that touch a face of the volume or box"},
            INKVIS_OF_LAYER(pieces.drops_border)),
      ranged({"min-piece", "Hide dust", "TRIANGLES", "Drop pieces with fewer triangles than this"},
             INKVIS_OF_LAYER(pieces.min_triangles), {0, 1e9}),
      ranged({"min-volume", "Least volume", "VOLUME", "Drop closed pieces that hold less, in the scene's unit cubed"},
             INKVIS_OF_LAYER(pieces.min_volume), {0, 1e300}),
      ranged({"max-volume", "Most volume", "VOLUME", "Drop closed pieces that hold more; 0 sets no limit"},
             INKVIS_OF_LAYER(pieces.max_volume), {0, 1e300}),
      choice(
          {"cavities", "Cavities", "", "Count their walls as separate pieces, keep each with its piece, or fill them"},
          INKVIS_OF_LAYER(pieces.cavities), {"separate", "keep", "fill"}),
      ranged({"smooth", "Smooth", "PASSES", "Smooth, keeping each piece's volume; 20 passes is a good start"},
             INKVIS_OF_LAYER(finish.smooth), {0, 500}),
      ranged(
          {"triangles", "Triangle budget", "N", "Simplify all surfaces together to this many triangles; 0 keeps all"},
          INKVIS_OF_LAYER(finish.triangles), {0, 2e9}),
      ranged({"tolerance", "Tolerance", "LENGTH",
              "Simplify, moving the surface by no more than this, in the scene's unit"},
             INKVIS_OF_LAYER(finish.tolerance), {0, 1e300}),
      choice({"colour-pieces", "Colour by", "", "Give each piece a colour of its own, or one for its size"},
             INKVIS_OF_LAYER(look.piece_colours), {"off", "piece", "area", "volume"}),
      choice(
          {"colour-map", "Colour map", "", "For --colour-by, --colour-pieces, --show-order and the colour-map preset"},
          INKVIS_OF_LAYER(look.colour_map), colour_map_names()),
      plain({"colour-range", "Colour range", "LOW:HIGH", "The values at the ends of the colour map"},
            INKVIS_OF_LAYER(look.colour_range)),
  };
}

Setting window_setting() {
  Setting setting = plain({"window", "Window", "LOW:HIGH",
                           "The values shown as black and white in slices and mip; for CT also soft-tissue, lung, "
                           "bone, brain or vessels"},
                          INKVIS_OF_LAYER(look.window));
  setting.from_text = [set = setting.from_text](Scene& scene, size_t layer, std::string_view text) {
    const auto* preset = std::ranges::find(kWindowPresets, text, &WindowPreset::name);
    set(scene, layer, preset != std::end(kWindowPresets) ? to_text(preset->range) : std::string(text));
  };
  return setting;
}

std::vector<Setting> picture_settings() {
  return {
      choice({"mode", "Mode", "", "Triangles, traced surfaces, volume rendering or maximum intensity"},
             INKVIS_OF_LAYER(look.mode), {"mesh", "rays", "volume", "mip"}),
      per_surface(
          {"opacity", "Opacity", "A,...", "Each surface's opacity, from 0 to 1"},
          [](const Layer& layer, size_t i) {
            return std::pair(to_text(layer.opacity_of(i)), layer.surfaces[i].opacity.has_value());
          },
          set_optional<float, &Surface::opacity>, kListsSpares),
      plain(
          {"show-order", "Colour by list position", "", "Colour triangles by their cell's place in the compacted list"},
          INKVIS_OF_LAYER(look.show_order)),
      choice({"tracer", "Tracer", "", "One kernel per picture, or kernels that hand on compacted lists of rays"},
             INKVIS_OF_VIEW(tracer), {"single", "multi"}),
      plain({"shadows", "Shadows", "", "Let surfaces cast shadows, once the view rests"}, INKVIS_OF_VIEW(shadows)),
      plain({"occlusion", "Ambient occlusion", "", "Darken hollows and folds"}, INKVIS_OF_VIEW(occlusion)),
      plain({"silhouettes", "Silhouettes", "", "Draw a dark line where an opaque surface ends or hides another"},
            INKVIS_OF_VIEW(silhouettes)),
      choice({"preset", "Preset", "", "Transfer function for volume rendering"}, INKVIS_OF_LAYER(look.preset),
             preset_names()),
      plain({"preset-range", "Preset range", "LOW:HIGH", "The values that a preset spans; held through a time series"},
            INKVIS_OF_LAYER(look.preset_range)),
      plain({"transfer", "Transfer function", "VALUE:OPACITY:#RRGGBB,...", "Points of your own; opacity is per voxel"},
            INKVIS_OF_LAYER(look.transfer),
            [](std::vector<TransferPoint>& points) {
              std::stable_sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.value < b.value; });
              require(points.empty() || points.front().value < points.back().value,
                      "give at least two different values");
            }),
      ranged({"density", "Density", "FACTOR", "Scales the transfer function's absorption"},
             INKVIS_OF_LAYER(look.density), {0.01, 20}),
      ranged({"step", "Step", "VOXELS", "Distance between samples along a ray"}, INKVIS_OF_VIEW(step), {0.1, 4}),
      plain({"lighting", "Lighting", "", "Light the volume by its gradient"}, INKVIS_OF_LAYER(look.lighting)),
      plain({"with-surfaces", "Show surfaces too", "", "Draw the meshes inside a volume or mip picture"},
            INKVIS_OF_LAYER(look.with_surfaces)),
      window_setting(),
      plain({"clip", "Clip plane", "", "Cut the picture with a plane"}, INKVIS_OF_VIEW(clip)),
      plain({"clip-point", "Through", "X,Y,Z", "A world position on the clip plane"}, INKVIS_OF_VIEW(clip_point)),
      plain({"clip-normal", "Normal", "X,Y,Z", "Points to the side that is cut away"}, INKVIS_OF_VIEW(clip_normal),
            [](Double3& normal) { require(length(normal) > 0, "the normal must not be zero"); }),
      plain({"solid-cut", "Solid cut", "", "Fill the inside of surfaces on the clip plane"}, INKVIS_OF_VIEW(solid_cut)),
      plain({"background", "Background", "#RRGGBB", "Background colour"}, INKVIS_OF_VIEW(background)),
      plain({"transparent", "Transparent background", "", "Leave the background of saved pictures clear"},
            INKVIS_OF_VIEW(transparent)),
      plain({"outline", "Bounding box", "", "Draw the volume's edges"}, INKVIS_OF_VIEW(outline)),
      plain({"scale-bar", "Scale bar", "", "Draw a scale bar; in perspective it holds at the focus"},
            INKVIS_OF_VIEW(scale_bar)),
      plain({"slices", "Slices", "", "Show three slices beside the 3D view"}, INKVIS_OF_VIEW(slices)),
      plain({"crosshair", "Crosshair", "X,Y,Z", "The world position where the slices meet"}, INKVIS_OF_VIEW(crosshair)),
      ranged({"azimuth", "Azimuth", "DEGREES", "Camera angle round the z axis"}, INKVIS_OF_VIEW(camera.azimuth),
             {-360, 360}),
      ranged({"elevation", "Elevation", "DEGREES", "Camera angle above the xy plane"}, INKVIS_OF_VIEW(camera.elevation),
             {-180, 180}),
      plain({"focus", "Focus", "X,Y,Z", "The world position that the camera orbits"}, INKVIS_OF_VIEW(camera.focus)),
      ranged({"radius", "Radius", "LENGTH", "Half the world length in view; 0 fits the volume"},
             INKVIS_OF_VIEW(camera.radius), {0, 1e300}),
      ranged({"zoom", "Zoom", "FACTOR", "Magnifies the view"}, INKVIS_OF_VIEW(camera.zoom), {0.01, 10000}),
      plain({"orthographic", "Orthographic", "", "Parallel projection"}, INKVIS_OF_VIEW(camera.orthographic)),
  };
}

}  // namespace

std::span<const Setting> settings() {
  static const std::vector<Setting> table = [] {
    std::vector<Setting> all;
    const auto add = [&](Setting::Group group, std::vector<Setting> some, int version) {
      for (Setting& setting : some) {
        setting.group = group;
        setting.version = is_one_of(setting.name, {"preset-range", "silhouettes", "solid-cut", "keep-largest",
                                                   "drop-at", "drop-border", "min-volume", "max-volume", "cavities",
                                                   "tolerance", "colour-pieces"})
                              ? 2
                              : version;
        all.push_back(std::move(setting));
      }
    };
    add(Setting::Group::data, data_settings(), 1);
    add(Setting::Group::data, layer_data_settings(), 2);
    add(Setting::Group::surface, surface_settings(), 1);
    add(Setting::Group::surface, label_settings(), 2);
    add(Setting::Group::picture, {style_setting()}, 2);
    add(Setting::Group::picture, picture_settings(), 1);
    add(Setting::Group::picture, layer_picture_settings(), 2);
    add(Setting::Group::picture, slice_settings(), 2);
    add(Setting::Group::picture, figure_settings(), 2);
    return all;
  }();
  return table;
}

const Setting* find_setting(std::string_view name) {
  const auto found = std::ranges::find(settings(), name, &Setting::name);
  return found != settings().end() ? &*found : nullptr;
}

const Setting& setting_named(std::string_view name) {
  INKVIS_ASSERT(find_setting(name) != nullptr);
  return *find_setting(name);
}

void add_opposite_surface(Layer& layer) {
  require(layer.surfaces.size() < kMaxSurfaces, fmt::format("there can be at most {} surfaces", kMaxSurfaces));
  Level level = layer.surfaces[0].level;
  const Inside inside = layer.surfaces[0].inside;
  require(level.kind != Level::Kind::otsu, "a pair needs a level given as a value, sigmas or a percentile");
  if (level.kind == Level::Kind::automatic) level = layer.surfaces[0].level = {Level::Kind::sigma, 3};
  level.amount = level.kind == Level::Kind::percent ? 100 - level.amount : -level.amount;
  layer.add_surface(level, inside == Inside::above ? Inside::below : Inside::above);
}

}  // namespace inkvis
