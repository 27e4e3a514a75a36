#include "render/shot.hpp"

#include "scene/colours.hpp"
#include "session/piece_colours.hpp"
#include "session/requests.hpp"

namespace inkvis {

Colour Shot::background() const {
  return scene.view.transparent && options.allow_transparent ? Colour{} : Colour{scene.view.background, 1};
}

std::vector<Shot::Edge> Shot::outline() const {
  const Box box = shown_box(scene.first(), volume);
  if (!scene.view.outline || !box.has_cells()) return {};
  const BoxCorners corners = corners_of(volume.info.geometry, box);
  // Whether the face at `corner` that lies across `axis` is seen from outside.
  const auto faces_eye = [&](int corner, int axis) {
    const auto edge = [&](int along) { return corners[corner ^ 1 << along % 3] - corners[corner]; };
    const Double3 normal = cross(edge(axis + 1), edge(axis + 2));
    const Double3 to_eye = view.camera.orthographic ? -view.camera.forward : view.camera.position - corners[corner];
    return dot(normal, to_eye) * dot(normal, edge(axis)) < 0;
  };
  const double near = -1.001 * view.camera.near / view.camera.far;
  std::vector<Edge> edges;
  for (int axis = 0; axis < 3; ++axis) {
    for (int corner = 0; corner < 8; ++corner) {
      if ((corner >> axis & 1) != 0) continue;
      Double3 a = view.from_world(corners[corner]);
      Double3 b = view.from_world(corners[corner | 1 << axis]);
      if (a.z > b.z) std::swap(a, b);
      if (a.z > near) continue;
      if (b.z > near) b = a + (b - a) * ((near - a.z) / (b.z - a.z));
      edges.push_back({a, b, faces_eye(corner, axis + 1) || faces_eye(corner, axis + 2)});
    }
  }
  return edges;
}

RayRequest Shot::rays(const Device& device) const {
  const Mode mode = scene.first().look.mode;
  const RayMode traced = mode == Mode::volume ? RayMode::volume : mode == Mode::mip ? RayMode::mip : RayMode::surfaces;
  RayRequest request = ray_request(scene, traced, device, volume);
  request.sample = options.sample;
  request.width = coarsened(options.width, options.coarseness);
  request.height = coarsened(options.height, options.coarseness);
  if (options.piece) {
    request.first_row = options.piece->first;
    request.rows = options.piece->count;
  }
  request.camera = view.camera;
  return request;
}

std::optional<Shot::ValueMap> Shot::value_map() const {
  if (colours_pieces) return ValueMap{1, 0};
  if (!volume.colour) return std::nullopt;
  const Range range = *scene.first().look.colour_range;
  return ValueMap{static_cast<float>(1 / (range.high - range.low)),
                  static_cast<float>(range.share_of(volume.colour->centre()))};
}

std::string_view Shot::colour_map() const { return drawn_colour_map(scene.first().look, colours_pieces); }

RasterRequest Shot::triangles() const {
  const Layer& layer = scene.first();
  RasterRequest request{view.width, view.height, view.camera, clip_plane(scene.view)};
  request.wants_normals_and_ids = scene.view.silhouettes;
  request.is_layer = options.is_layer;
  if (volume.labels) {
    request.surfaces = {{.opacity = layer.opacity_of(0)}};
    request.colouring = Colouring::by_vertex;
    return request;
  }
  for (size_t i = 0; i < layer.surfaces.size(); ++i)
    request.surfaces.push_back({{}, layer.colour_of(i), layer.opacity_of(i)});
  if (layer.cap) request.caps = shown_box(layer, volume);
  if (layer.look.show_order) {
    request.colouring = Colouring::by_order;
  } else if (const std::optional<ValueMap> map = value_map()) {
    request.colouring = Colouring::by_value;
    request.map_scale = map->scale;
    request.map_offset = map->offset;
  }
  if (request.colouring != Colouring::plain) request.colour_map = tabulate_colour_map(colour_map());
  return request;
}

LightBaker::Parts Shot::wanted_light() const {
  for (size_t i = 0; i < (volume.labels ? 1 : scene.first().surfaces.size()); ++i) {
    if (scene.first().opacity_of(i) == 1) return {scene.view.occlusion, scene.view.shadows};
  }
  return {};
}

Silhouettes silhouettes_on(const Film& film, const FrameOptions& options) {
  if (film.ids == nullptr) return {};
  const RayCamera camera = options.view().camera;
  const auto pixel = static_cast<float>(2 * length(camera.up) * camera.part_size[1] / film.height);
  return {divide_up(options.silhouette_radius() * film.height, options.height), camera.orthographic ? pixel : 0,
          camera.orthographic ? 0 : pixel};
}

std::vector<Float3> tabulate_colour_map(std::string_view name) {
  const ColourMap map(name);
  std::vector<Float3> colours(kColourMapSteps);
  for (int i = 0; i < kColourMapSteps; ++i) colours[i] = map((i + 0.5) / kColourMapSteps);
  return colours;
}

}  // namespace inkvis
