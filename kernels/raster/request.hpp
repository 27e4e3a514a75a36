// What triangles to draw, and what came of it.
#pragma once

#include <optional>
#include <vector>

#include "inkvis/core/mesh.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/film/cut.hpp"
#include "inkvis/film/film.hpp"
#include "inkvis/film/lighting.hpp"

namespace inkvis {

struct RasterSurface {
  /// In the device's memory. With a `draw`, it is still being extracted: its size is then only its room, and the
  /// command has its count.
  MeshSpan mesh;
  /// sRGB, from 0 to 1.
  Float3 colour{1, 1, 1};
  float opacity = 1;
  /// One for each vertex, for Colouring::by_value and by_vertex.
  const float* values = nullptr;
  /// One for each vertex, for LightBaker to fill.
  uint32_t* light = nullptr;
};

/// By order, a triangle's place in its mesh is its place in the colour map.
/// By vertex, it has the colour of its first corner, whose value holds the bytes of that.
enum class Colouring { plain, by_value, by_order, by_vertex };

struct RasterRequest {
  /// At most kMaxRasterSide pixels each.
  int width = 0;
  int height = 0;
  /// A perspective one has `near` above 0.
  RayCamera camera;
  std::optional<ClipPlane> clip;
  /// At most kMaxSurfaces.
  std::vector<RasterSurface> surfaces;
  /// Triangles that lie in a face of this box are caps, and are shaded flat.
  std::optional<Box> caps;
  Colouring colouring = Colouring::plain;
  /// The colours at the middles of equal steps from 0 to 1.
  std::vector<Float3> colour_map;
  /// Take a value to its place in the map. NaN is grey.
  float map_scale = 1;
  float map_offset = 0;
  Lighting lighting;
  Material material;
  /// Whether the opaque surfaces' `light` has these.
  bool occlusion = false;
  bool shadows = false;
  /// Of the request's size and clip plane.
  Cut cut;
  bool wants_normals_and_ids = false;
  /// Otherwise the film may have translucent triangles among its `colours`, which is less for a CPU to write and read.
  bool wants_front = true;
  /// See Film::is_layer.
  bool is_layer = false;
};

inline constexpr int kMaxRasterSide = 16384;

struct RasterReport {
  /// It holds until the rasteriser draws again.
  Film film;
  /// Of large triangles: the parts into which they were cut.
  uint64_t bands = 0;
  /// The samples that translucent triangles cover in front of the opaque ones.
  uint64_t fragments = 0;
  /// Of the picture. A GPU takes more than 1 only where memory is short.
  int strips = 0;
};

}  // namespace inkvis
