// Everything that is shown or exported, as plain values. settings.cpp names and describes each one.
//
// Whatever is made from a scene keeps a copy of the part that it was made from. It is stale when that copy no longer
// equals the scene's.
#pragma once

#include <set>
#include <tuple>

#include "engine/extraction.hpp"
#include "engine/input.hpp"
#include "engine/label_set.hpp"
#include "inkvis/compaction/strategy.hpp"

namespace inkvis {

/// A colour, from 0 to 1. Scene files hold 8 bits a channel, so a default must be a multiple of 1/255.
struct Srgb : Float3 {
  constexpr Srgb(Float3 channels = {}) : Float3(channels) {}
  constexpr Srgb(float red, float green, float blue) : Float3{red, green, blue} {}
};

/// Of a surface by its place in its layer, and of a further layer by its place in the scene.
Srgb usual_surface_colour(size_t place);

struct Surface {
  Level level;
  Inside inside = Inside::above;
  /// Unset: the default for its place in the layer, and opaque.
  std::optional<Srgb> colour;
  std::optional<float> opacity;

  bool operator==(const Surface&) const = default;
};

struct TransferPoint {
  double value = 0;
  /// Per voxel of path.
  float opacity = 0;
  Srgb colour;

  bool operator==(const TransferPoint&) const = default;
};

enum class Mode { mesh, rays, volume, mip };
enum class PieceColours { off, piece, area, volume };
/// How a layer's slices, volume rendering or maximum intensity go onto those of the others.
enum class Blend { over, add };
enum class Tracer { single_kernel, multi_kernel };

/// How a layer is drawn.
struct Look {
  Mode mode = Mode::mesh;
  bool show_order = false;
  /// It comes before an array to colour by.
  PieceColours piece_colours = PieceColours::off;
  std::string colour_map = "viridis";
  std::optional<Range> colour_range;

  std::string preset = "auto";
  /// The ends of the data, as presets take them. It is set for a time series, so that they hold from step to step.
  std::optional<Range> preset_range;
  /// By rising value. Empty: the preset's.
  std::vector<TransferPoint> transfer;
  double density = 1;
  bool lighting = true;
  bool with_surfaces = false;
  /// For slices and maximum intensity.
  std::optional<Range> window;
  /// What the window's values are shown in: "colour" for black to the first surface's, or a colour map.
  std::string window_map = "grey";
  Blend blend = Blend::over;
  /// Unset: by the layer's kind and place.
  std::optional<double> slice_opacity;
  bool slice_outlines = true;

  /// Ids and names between commas. The first may be "all", and the second, unless it is empty, hides all others.
  std::string hidden_labels, shown_labels;
  /// Such as "5=#a04030,spleen=#8040a0".
  std::string label_colours;

  bool atoms = false;
  /// Whether opposite levels move together.
  bool links_pair = true;

  /// Whether the mode draws triangles. Only they can be cleaned, or coloured by an array.
  bool shows_meshes() const { return mode == Mode::mesh || (mode != Mode::rays && with_surfaces); }
  bool operator==(const Look&) const = default;
};

/// What a layer leaves to its file's header. Opening it settles these and clears them, so no scene file has them.
struct Wishes {
  /// Whether a segmentation becomes labels, and a file of channels a layer for each.
  bool follows_header = false;
  /// Whether the passes of smoothing are for its labels, should it become those.
  bool smooths_labels = false;
  /// "all", or numbers between commas.
  std::string channels;
  /// The step to show, as far as the file has steps.
  std::optional<int> time;
  /// Whether a layer of values without a colour takes one that the layers before it lack.
  bool stands_out = false;
  /// How many places down the list the layers are that colour it and give it means. Unlike names and numbers, these
  /// hold while scenes are joined and files become channels.
  std::optional<ptrdiff_t> colour_from, mean_from;
  /// For a scene's first layer, if its space or unit has been set anew: those two settings as they were stored.
  std::optional<WorldFrame> stored_as;
  bool operator==(const Wishes&) const = default;
};

/// What the kind of data may still choose for a layer that comes from a volume's file, and not from a scene's. It is
/// cleared with the other defaults, so no scene file has it.
struct FirstLook {
  bool colours = false;
  /// Whether a signed field gets its negative surface too.
  bool pair = false;
  /// Whether its colours only keep it apart from the layers before it, and so are chosen anew once those have theirs.
  bool stands_out = false;
  /// These two are the first layer's, for the view: whether a box that the picture cannot hold is left out, and whether
  /// the camera is free to face a flat volume's broad side, and to leave room for later time steps.
  bool outline = false;
  bool camera = false;
  bool operator==(const FirstLook&) const = default;
};

inline constexpr size_t kMaxLayers = 32;

/// One volume, and how it is shown.
struct Layer {
  Input input;
  /// At least one.
  std::vector<Surface> surfaces{{}};
  bool cap = false;
  /// In the loaded volume's sample indices.
  std::optional<Box> box;
  PieceFilter pieces;
  Finish finish;
  Look look;
  /// The colours and opacities that were listed for more surfaces than there are. The next surfaces take them.
  std::vector<Surface> spare;
  /// Empty: its file's.
  std::string name;
  bool visible = true;
  /// For labels. The second names a layer, is "none", or is empty for the first that has values.
  int label_smoothing = kLabelSmoothing;
  std::string mean_of;
  /// What its move, its turn and its other lengths are in, where that is known. The settings that are `given_anew` are
  /// in whichever frame it is about to be opened in.
  WorldFrame frame;
  std::set<std::string> given_anew;
  Wishes wishes;
  FirstLook first_look;
  /// Tells it from the other layers of a session, as they come, go and change places.
  uint64_t id = 0;

  bool has_labels() const { return input.load.as_labels; }
  /// "all", ids and names between commas, or empty to show values.
  void set_labels(std::string labels) {
    input.load.as_labels = !labels.empty();
    input.labels = std::move(labels);
  }
  LabelExtraction label_extraction() const {
    return {box, label_smoothing, {static_cast<uint64_t>(finish.triangles), finish.tolerance}};
  }
  /// Labels are always triangles.
  Mode mode() const { return has_labels() ? Mode::mesh : look.mode; }
  bool shows_meshes() const { return has_labels() || look.shows_meshes(); }

  void add_surface(Level level, Inside inside = Inside::above);
  /// Those that go leave their colours and opacities in `spare`.
  void keep_surfaces(size_t count);

  /// The surface with the other side inside, at about minus this one's level.
  std::optional<size_t> opposite_of(size_t surface) const;
  /// To a value. A linked pair stays one.
  void move_level(size_t surface, double level);

  /// The part that decides its meshes.
  Extraction extraction() const {
    Extraction wanted{{}, cap, box, pieces, finish};
    for (const Surface& surface : surfaces) wanted.surfaces.push_back({surface.level, surface.inside});
    return wanted;
  }

  /// It has as many surfaces.
  void set_extraction(const Extraction& given) {
    std::tie(cap, box, pieces, finish) = std::tie(given.cap, given.box, given.pieces, given.finish);
    for (size_t i = 0; i < surfaces.size(); ++i) {
      surfaces[i].level = given.surfaces[i].level;
      surfaces[i].inside = given.surfaces[i].inside;
    }
  }

  /// Whether its picture is of a SurfaceSet, and not of the meshes as they are extracted.
  bool is_drawn_finished() const {
    return !has_labels() && (finish != Finish{} || look.piece_colours != PieceColours::off);
  }

  Srgb colour_of(size_t surface) const;
  float opacity_of(size_t surface) const { return surfaces[surface].opacity.value_or(1); }
  bool operator==(const Layer&) const = default;
};

/// Orbits its focus, with the world's z axis upward.
struct Camera {
  /// What an unset focus and radius are fitted to. The last holds all of the object while the camera orbits.
  enum class Fit { box, object, orbit };

  /// In degrees. Zero looks at the front, or along +y where there is no anatomical space.
  double azimuth = 30;
  double elevation = 20;
  /// Unset: the middle of the volume.
  std::optional<Double3> focus;
  /// Half the world length seen across the picture's shorter side, at the focus. Zero: fit the volume.
  double radius = 0;
  double zoom = 1;
  bool orthographic = false;
  double roll = 0;
  /// It goes back to the box once it has been used, so no scene file has it.
  Fit fit = Fit::box;

  bool operator==(const Camera&) const = default;
};

struct SavedView {
  std::string name;
  Camera camera;

  bool operator==(const SavedView&) const = default;
};

enum class SliceLayout { beside, four_up };
enum class Sampling { linear, nearest };
enum class SlabMode { mean, max };

/// What the slices share. They meet at the view's crosshair.
struct SliceLook {
  SliceLayout layout = SliceLayout::beside;
  /// The name or the normal of one that takes the whole picture, or nothing.
  std::string alone;
  /// In degrees about the world's x, y and z axes in turn.
  Double3 turn;
  double zoom = 1;
  /// Unset: the middle of the volume.
  std::optional<Double3> focus;
  Sampling sampling = Sampling::linear;
  /// A world length.
  double slab = 0;
  SlabMode slab_mode = SlabMode::mean;
  /// The names of those that are drawn in the 3D view, or "all".
  std::vector<std::string> planes;
  bool has_marks = true;

  bool operator==(const SliceLook&) const = default;
};

/// Two world positions for a length, or three for the angle at the second.
struct Measure {
  std::vector<Double3> points;

  bool operator==(const Measure&) const = default;
};

/// What a picture says about itself.
struct Captions {
  std::string title;
  bool time_stamp = false;
  bool axes = false;
  bool orientation = false;
  bool legend = false;

  bool operator==(const Captions&) const = default;
};

enum class Style { dark, white };

/// What all layers share.
struct View {
  /// Of measurements, and of saved views.
  static constexpr size_t kMostEntries = 1000;

  Camera camera;

  std::string strategy{kDefaultStrategy};
  Tracer tracer = Tracer::single_kernel;
  bool shadows = true;
  bool occlusion = true;
  bool silhouettes = false;
  double step = 0.5;

  bool clip = false;
  /// Unset: the middle of the volume.
  std::optional<Double3> clip_point;
  Double3 clip_normal{0, -1, 0};
  bool solid_cut = true;

  Srgb background{22 / 255.0F, 25 / 255.0F, 31 / 255.0F};
  bool transparent = false;
  bool outline = true;
  bool scale_bar = false;
  bool slices = false;
  std::optional<Double3> crosshair;
  SliceLook slice;
  std::vector<Measure> measures;
  Captions captions;
  Style style = Style::dark;
  std::vector<SavedView> views;

  /// In pictures of their own.
  bool shows_slices() const { return slices || !slice.alone.empty(); }
  bool operator==(const View&) const = default;
};

struct Scene {
  /// At least one. The first sets the space and the unit of positions.
  std::vector<Layer> layers{{}};
  View view;

  Layer& first() { return layers[0]; }
  const Layer& first() const { return layers[0]; }
  /// That layer alone, in the same view.
  Scene only(size_t layer) const { return {{layers[layer]}, view}; }
  bool operator==(const Scene&) const = default;
};

inline Scene scene_of(Input input) { return {{Layer{std::move(input)}}}; }
/// For showing a volume's file: its data chooses the colours, a pair of levels, the atoms and the camera.
Scene first_scene_of(Input input);

}  // namespace inkvis
