#include "scene/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inkvis/rays/request.hpp"
#include "scene/colours.hpp"

namespace inkvis {
namespace {

using Kind = Setting::Kind;

template <class T>
struct Spelling {
  static constexpr Kind kKind = std::is_same_v<T, bool>     ? Kind::flag
                                : std::is_same_v<T, Float3> ? Kind::colour
                                                            : Kind::text;
  static std::string get(const T& value) { return spell(value); }
  static T read(std::string_view text) { return parse<T>(text); }
};

template <class T>
struct Spelling<std::optional<T>> {
  static constexpr Kind kKind = Kind::text;
  static std::string get(const std::optional<T>& value) { return value ? spell(*value) : ""; }
  static std::optional<T> read(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(parse<T>(text));
  }
};

template <class T>
struct Spelling<std::vector<T>> {
  static constexpr Kind kKind = Kind::list;

  static std::string get(const std::vector<T>& values) {
    std::vector<std::string> parts(values.size());
    std::transform(values.begin(), values.end(), parts.begin(), Spelling<T>::get);
    return join(parts, ",");
  }

  static std::vector<T> read(std::string_view text) {
    std::vector<T> values;
    if (text.empty()) return values;
    for (const std::string_view part : split(text, ',')) values.push_back(parse<T>(part));
    return values;
  }
};

template <class T>
using Member = T& (*)(Scene&);

#define INKVIS_MEMBER(path) (+[](Scene& scene) -> auto& { return scene.path; })

/// Only for reading.
Scene& mutable_view(const Scene& scene) { return const_cast<Scene&>(scene); }

void require(bool holds, const std::string& message) {
  if (!holds) throw UsageError(message);
}

/// `check` may throw, or tidy the value.
template <class T>
Setting plain(Setting setting, Member<T> member, std::type_identity_t<void (*)(T&)> check = nullptr) {
  setting.kind = Spelling<T>::kKind;
  setting.get = [member](const Scene& scene) { return Spelling<T>::get(member(mutable_view(scene))); };
  setting.set = [member, check](Scene& scene, std::string_view text) {
    T value = Spelling<T>::read(text);
    if (check != nullptr) check(value);
    member(scene) = std::move(value);
  };
  return setting;
}

template <class T>
Setting ranged(Setting setting, Member<T> member, Range range) {
  setting = plain(std::move(setting), member);
  setting.kind = std::is_integral_v<T> ? Kind::integer : Kind::number;
  setting.range = range;
  setting.set = [member, range](Scene& scene, std::string_view text) {
    const T value = parse<T>(text);
    require(value >= range.low && value <= range.high,
            fmt::format("{} is not from {} to {}", text, range.low, range.high));
    member(scene) = value;
  };
  return setting;
}

/// For an enumeration, `choices` names its values in order.
template <class T>
Setting choice(Setting setting, Member<T> member, const std::vector<std::string>& choices) {
  setting.kind = Kind::choice;
  setting.choices = choices;
  setting.get = [member, choices](const Scene& scene) {
    if constexpr (std::is_enum_v<T>) {
      return choices[static_cast<size_t>(member(mutable_view(scene)))];
    } else {
      return member(mutable_view(scene));
    }
  };
  setting.set = [member, choices](Scene& scene, std::string_view text) {
    if constexpr (std::is_enum_v<T>) {
      member(scene) = static_cast<T>(choose(choices, text));
    } else {
      member(scene) = choices[choose(choices, text)];
    }
  };
  return setting;
}

Setting per_surface(Setting setting, std::string (*get)(const SurfaceShape&),
                    void (*set)(std::vector<SurfaceShape>&, const std::vector<std::string_view>&)) {
  setting.kind = Kind::list;
  setting.get = [get](const Scene& scene) {
    std::vector<std::string> parts(scene.shape.surfaces.size());
    std::transform(scene.shape.surfaces.begin(), scene.shape.surfaces.end(), parts.begin(), get);
    return join(parts, ",");
  };
  setting.set = [set](Scene& scene, std::string_view text) {
    std::vector<SurfaceShape> surfaces = scene.shape.surfaces;
    set(surfaces, split(text, ','));
    scene.shape.surfaces = surfaces;
  };
  return setting;
}

void set_levels(std::vector<SurfaceShape>& surfaces, const std::vector<std::string_view>& levels) {
  require(levels.size() <= kMaxSurfaces, fmt::format("there can be at most {} surfaces", kMaxSurfaces));
  surfaces.resize(levels.size());
  for (size_t i = 0; i < levels.size(); ++i) surfaces[i].level = parse<Level>(levels[i]);
}

void set_sides(std::vector<SurfaceShape>& surfaces, const std::vector<std::string_view>& sides) {
  require(sides.size() == 1 || sides.size() == surfaces.size(), "give one side for all levels, or one for each");
  for (size_t i = 0; i < surfaces.size(); ++i) {
    surfaces[i].inside = static_cast<Inside>(choose({"above", "below"}, sides[std::min(i, sides.size() - 1)]));
  }
}

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  for (const cuda::Strategy& strategy : cuda::strategies()) names.emplace_back(strategy.info.name);
  names.emplace_back("serial");
  return names;
}

std::vector<Setting> data_settings() {
  return {
      plain({"array", "Array", "NAME", "Which of the file's arrays to show"}, INKVIS_MEMBER(source.load.array)),
      plain({"component", "Component", "N", "Which component or channel, from 0"}, INKVIS_MEMBER(source.load.component),
            [](std::optional<int>& n) { require(n.value_or(0) >= 0, "components count from 0"); }),
      plain({"magnitude", "Magnitude", "", "Use the length of all components"}, INKVIS_MEMBER(source.load.magnitude)),
      ranged({"time", "Time step", "N", "Which time step, from 0"}, INKVIS_MEMBER(source.load.time), {0, 1e9}),
      plain({"sequence", "Numbered files as steps", "", "Treat the numbered files beside this one as a time series"},
            INKVIS_MEMBER(source.load.sequence)),
      plain({"series", "Series", "ID", "Which DICOM series; the default is the largest"},
            INKVIS_MEMBER(source.load.series)),
      plain({"dims", "Size", "XxYxZ", "Samples along each axis of a raw file"}, INKVIS_MEMBER(source.load.dims)),
      plain({"type", "Type", "TYPE", "Sample type of a raw file or built-in field: uint8, int16, float32, ..."},
            INKVIS_MEMBER(source.load.type)),
      plain({"offset", "Offset", "BYTES", "Bytes to skip at the start of a raw file"},
            INKVIS_MEMBER(source.load.offset)),
      plain({"big-endian", "Big-endian", "", "A raw file has its most significant bytes first"},
            INKVIS_MEMBER(source.load.big_endian)),
      plain({"spacing", "Spacing", "X,Y,Z", "Replace the distance between samples"}, INKVIS_MEMBER(source.load.spacing),
            [](std::optional<Double3>& s) {
              require(!s || std::min({s->x, s->y, s->z}) > 0, "spacings must be above 0");
            }),
      plain({"crop", "Load only", "X0:X1,Y0:Y1,Z0:Z1", "Load only these sample indices; both ends are included"},
            INKVIS_MEMBER(source.load.crop)),
      ranged({"bin", "Bin", "N", "Average blocks of N x N x N samples while loading"}, INKVIS_MEMBER(source.load.bin),
             {1, 64}),
      choice({"space", "Space", "", "Anatomical space of positions and written meshes"}, INKVIS_MEMBER(source.space),
             {"file", "lps", "ras"}),
      choice({"derive", "Derive", "", "Contour a field derived from a velocity array"}, INKVIS_MEMBER(source.derive),
             {"none", "speed", "vorticity", "q"}),
      ranged({"denoise", "Denoise", "SIGMA", "Gaussian blur, with sigma in the smallest voxel size"},
             INKVIS_MEMBER(source.denoise), {0, 16}),
      plain({"colour-by", "Colour by", "ARRAY", "Colour meshes by another array; NAME:N takes one component"},
            INKVIS_MEMBER(source.colour_by)),
  };
}

std::vector<Setting> surface_settings() {
  return {
      per_surface(
          {"iso", "Level", "LEVEL,...", "A value, 3sigma, 99%, otsu or auto; one for each surface"},
          [](const SurfaceShape& surface) { return spell(surface.level); }, set_levels),
      per_surface(
          {"inside", "Inside", "above|below,...", "Which side of the level is inside"},
          [](const SurfaceShape& s) -> std::string { return s.inside == Inside::above ? "above" : "below"; },
          set_sides),
      plain({"colour", "Colour", "#RRGGBB,...", "Each surface's colour"}, INKVIS_MEMBER(look.colours)),
      plain({"cap", "Cap", "", "Close the surface on the faces of the volume or box"}, INKVIS_MEMBER(shape.cap)),
      plain({"box", "Crop box", "X0:X1,Y0:Y1,Z0:Z1", "Show and extract only these indices of the loaded volume"},
            INKVIS_MEMBER(shape.box)),
      choice({"strategy", "Strategy", "", "How active cells and live rays are compacted"},
             INKVIS_MEMBER(shape.strategy), strategy_names()),
      plain({"largest", "Largest piece only", "", "Keep the connected piece with the most area"},
            INKVIS_MEMBER(shape.pieces.largest)),
      plain({"piece-at", "Piece at", "X,Y,Z", "Keep the piece nearest to a world position"},
            INKVIS_MEMBER(shape.pieces.nearest_to)),
      ranged({"min-piece", "Hide dust", "TRIANGLES", "Drop pieces with fewer triangles than this"},
             INKVIS_MEMBER(shape.pieces.min_triangles), {0, 1e9}),
      ranged({"smooth", "Smooth", "PASSES", "Smooth without shrinking; 20 passes is a good start"},
             INKVIS_MEMBER(shape.finish.smooth), {0, 500}),
      ranged({"triangles", "Triangle budget", "N", "Simplify to at most this many triangles; 0 keeps all"},
             INKVIS_MEMBER(shape.finish.triangles), {0, 2e9}),
      choice({"colour-map", "Colour map", "", "For --colour-by, --show-order and the colour-map preset"},
             INKVIS_MEMBER(look.colour_map), colour_map_names()),
      plain({"colour-range", "Colour range", "LOW:HIGH", "The values at the ends of the colour map"},
            INKVIS_MEMBER(look.colour_range)),
  };
}

std::vector<Setting> picture_settings() {
  return {
      choice({"mode", "Mode", "", "Triangles, traced surfaces, volume rendering or maximum intensity"},
             INKVIS_MEMBER(look.mode), {"mesh", "rays", "volume", "mip"}),
      plain({"opacity", "Opacity", "A,...", "Each surface's opacity, from 0 to 1"}, INKVIS_MEMBER(look.opacities),
            [](std::vector<float>& all) {
              for (const float a : all) require(a >= 0 && a <= 1, "opacities run from 0 to 1");
            }),
      plain(
          {"show-order", "Colour by list position", "", "Colour triangles by their cell's place in the compacted list"},
          INKVIS_MEMBER(look.show_order)),
      choice({"tracer", "Tracer", "", "One kernel per picture, or kernels that hand on compacted lists of rays"},
             INKVIS_MEMBER(look.tracer), {"single", "multi"}),
      plain({"shadows", "Shadows", "", "Trace shadow rays"}, INKVIS_MEMBER(look.shadows)),
      plain({"occlusion", "Ambient occlusion", "", "Trace ambient occlusion rays"}, INKVIS_MEMBER(look.occlusion)),
      choice({"preset", "Preset", "", "Transfer function for volume rendering"}, INKVIS_MEMBER(look.preset),
             preset_names()),
      plain({"preset-range", "Preset range", "LOW:HIGH", "The values that a preset spans; held through a time series"},
            INKVIS_MEMBER(look.preset_range)),
      plain({"transfer", "Transfer function", "VALUE:OPACITY:#RRGGBB,...", "Points of your own; opacity is per voxel"},
            INKVIS_MEMBER(look.transfer),
            [](std::vector<TransferPoint>& points) {
              std::stable_sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.value < b.value; });
              require(points.empty() || points.front().value < points.back().value,
                      "give at least two different values");
            }),
      ranged({"density", "Density", "FACTOR", "Scales the transfer function's absorption"}, INKVIS_MEMBER(look.density),
             {0.01, 20}),
      ranged({"step", "Step", "VOXELS", "Distance between samples along a ray"}, INKVIS_MEMBER(look.step), {0.1, 4}),
      plain({"lighting", "Lighting", "", "Light the volume by its gradient"}, INKVIS_MEMBER(look.lighting)),
      plain({"with-surfaces", "Show surfaces too", "", "Draw the meshes inside a volume or mip picture"},
            INKVIS_MEMBER(look.with_surfaces)),
      plain({"window", "Window", "LOW:HIGH", "The values shown as black and white in slices and mip"},
            INKVIS_MEMBER(look.window)),
      plain({"clip", "Clip plane", "", "Cut the picture with a plane"}, INKVIS_MEMBER(look.clip)),
      plain({"clip-point", "Through", "X,Y,Z", "A world position on the clip plane"}, INKVIS_MEMBER(look.clip_point)),
      plain({"clip-normal", "Normal", "X,Y,Z", "Points to the side that is cut away"}, INKVIS_MEMBER(look.clip_normal),
            [](Double3& normal) { require(length(normal) > 0, "the normal must not be zero"); }),
      plain({"background", "Background", "#RRGGBB", "Background colour"}, INKVIS_MEMBER(look.background)),
      plain({"transparent", "Transparent background", "", "Leave the background of saved pictures clear"},
            INKVIS_MEMBER(look.transparent)),
      plain({"outline", "Bounding box", "", "Draw the volume's edges"}, INKVIS_MEMBER(look.outline)),
      plain({"scale-bar", "Scale bar", "", "Draw a scale bar; in perspective it holds at the focus"},
            INKVIS_MEMBER(look.scale_bar)),
      plain({"slices", "Slices", "", "Show three slices beside the 3D view"}, INKVIS_MEMBER(look.slices)),
      plain({"crosshair", "Crosshair", "X,Y,Z", "The world position where the slices meet"},
            INKVIS_MEMBER(look.crosshair)),
      ranged({"azimuth", "Azimuth", "DEGREES", "Camera angle round the z axis"}, INKVIS_MEMBER(camera.azimuth),
             {-360, 360}),
      ranged({"elevation", "Elevation", "DEGREES", "Camera angle above the xy plane"}, INKVIS_MEMBER(camera.elevation),
             {-180, 180}),
      plain({"focus", "Focus", "X,Y,Z", "The world position that the camera orbits"}, INKVIS_MEMBER(camera.focus)),
      ranged({"radius", "Radius", "LENGTH", "Half the world length in view; 0 fits the volume"},
             INKVIS_MEMBER(camera.radius), {0, 1e300}),
      ranged({"zoom", "Zoom", "FACTOR", "Magnifies the view"}, INKVIS_MEMBER(camera.zoom), {0.01, 10000}),
      plain({"orthographic", "Orthographic", "", "Parallel projection"}, INKVIS_MEMBER(camera.orthographic)),
  };
}

}  // namespace

std::span<const Setting> settings() {
  static const std::vector<Setting> table = [] {
    std::vector<Setting> all;
    const auto add = [&](Setting::Group group, std::vector<Setting> some) {
      for (Setting& setting : some) all.emplace_back(std::move(setting)).group = group;
    };
    add(Setting::Group::data, data_settings());
    add(Setting::Group::surface, surface_settings());
    add(Setting::Group::picture, picture_settings());
    return all;
  }();
  return table;
}

const Setting* find_setting(std::string_view name) {
  const auto found = std::ranges::find(settings(), name, &Setting::name);
  return found != settings().end() ? &*found : nullptr;
}

void add_opposite_surface(Shape& shape) {
  require(shape.surfaces.size() < kMaxSurfaces, fmt::format("there can be at most {} surfaces", kMaxSurfaces));
  auto [level, inside] = shape.surfaces[0];
  require(level.kind != Level::Kind::otsu, "a pair needs a level given as a value, sigmas or a percentile");
  if (level.kind == Level::Kind::automatic) level = shape.surfaces[0].level = {Level::Kind::sigma, 3};
  level.amount = level.kind == Level::Kind::percent ? 100 - level.amount : -level.amount;
  shape.surfaces.push_back({level, inside == Inside::above ? Inside::below : Inside::above});
}

}  // namespace inkvis
