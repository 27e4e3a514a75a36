// One frame of a scene, and what both painters make of it alike.
#pragma once

#include "inkvis/film/silhouette.hpp"
#include "inkvis/raster/light_baker.hpp"
#include "inkvis/rays/request.hpp"
#include "render/projection.hpp"
#include "session/contents.hpp"
#include "session/export.hpp"

namespace inkvis {

inline int coarsened(int pixels, double coarseness) { return static_cast<int>(std::ceil(pixels / coarseness)); }

struct RayRows {
  int first;
  int count;
};

struct FrameOptions {
  int width = 0;
  int height = 0;
  /// Unset: the scene's camera over the whole picture.
  std::optional<RayCamera> camera;
  /// Sample 0 starts the picture again. Later ones refine what is traced in it, and must be of the same view.
  int sample = 0;
  /// Rays are traced for one pixel in so many along each side.
  double coarseness = 1;
  /// In pixels.
  float line_width = 1;
  /// Whether the scene's transparent background applies.
  bool allow_transparent = false;
  /// Whether it is only enqueued, and may be drawn by the other painter as a trial. The parts of a figure must all look
  /// alike.
  bool is_live = false;
  /// Set to trace only so many rows of a sample. Pieces go from the bottom up, and the picture changes with the last. A
  /// live view must have been drawn whole before.
  std::optional<RayRows> piece;
  /// Has the default strategy list cells as its rivals do, so that their times can be compared.
  bool compares_strategies = false;
  /// Whether it is one of several layers, whose films are left for the stack to blend.
  bool is_layer = false;

  /// It needs a camera.
  Projection view() const { return {camera.value(), width, height}; }
  bool continues() const { return sample > 0 || (piece && (is_live || piece->first > 0)); }
  bool ends_sample() const { return !piece || piece->first + piece->count >= height; }
  /// In pixels: how far from an edge a silhouette reaches.
  int silhouette_radius() const { return std::max(static_cast<int>(std::lround(line_width)), 1); }
};

struct Shot {
  /// An edge of the crop box, with its ends in projection space and in front of the near plane.
  struct Edge {
    Double3 from, to;
    /// Of everything in the box.
    bool in_front;
  };

  static constexpr Colour kOutlineColour{{0.26F, 0.285F, 0.33F}, 0.5F};

  /// It has its defaults resolved.
  const Scene& scene;
  const Volume& volume;
  const FrameOptions& options;
  Projection view;
  /// Whether the store's surfaces are shown, and whether the last frame showed the same ones from the same place.
  bool has_meshes;
  bool has_same_meshes = false;
  /// Whether nothing need wait to learn if there was room. See Painter::can_spoil.
  bool may_spoil = false;
  /// Whether the store's values are the places of its pieces in the colour map.
  bool colours_pieces = false;

  /// How the values at the vertices become places in a colour map.
  struct ValueMap {
    float scale, offset;
  };

  /// Unset if the store has no values to colour by.
  std::optional<ValueMap> value_map() const;
  std::string_view colour_map() const;

  Colour background() const;
  std::vector<Edge> outline() const;
  bool traces() const { return !has_meshes || scene.first().mode() != Mode::mesh; }
  /// For a shot that traces.
  RayRequest rays(const Device& device) const;
  /// That of labels is a film of its own.
  bool has_solid_cut() const { return has_meshes && !volume.labels && scene.view.clip && scene.view.solid_cut; }
  /// Its surfaces have their looks, but as yet no meshes.
  RasterRequest triangles() const;
  /// What the meshes should have once the view rests.
  LightBaker::Parts wanted_light() const;
};

/// None for a film without ids.
Silhouettes silhouettes_on(const Film& film, const FrameOptions& options);

inline constexpr int kColourMapSteps = 256;
/// The colours at the middles of so many equal steps along a colour map.
std::vector<Float3> tabulate_colour_map(std::string_view name);

}  // namespace inkvis
