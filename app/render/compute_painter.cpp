#include "render/compute_painter.hpp"

#include "scene/strategies.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

/// Cut to just beyond the picture, since float32 would not place it well by ends that lie far outside.
std::optional<ScreenLine> on_screen(const Shot::Edge& edge, const Projection& view, double margin) {
  const Double3 from = view.to_pixels(edge.from), along = view.to_pixels(edge.to) - from;
  double first = 0, last = 1;
  for (const auto& [axis, size] : {std::pair(0, view.width), {1, view.height}}) {
    const double low = -margin - from[axis], high = size + margin - from[axis];
    if (along[axis] == 0 && (low > 0 || high < 0)) return std::nullopt;
    if (along[axis] == 0) continue;
    first = std::max(first, std::min(low / along[axis], high / along[axis]));
    last = std::min(last, std::max(low / along[axis], high / along[axis]));
  }
  if (first > last) return std::nullopt;
  const Float3 a = (from + along * first).as<float>(), b = (from + along * last).as<float>();
  return ScreenLine{a.x, a.y, b.x, b.y, edge.in_front};
}

}  // namespace

ComputePainter::ComputePainter(Device& device, uint64_t max_triangles)
    : device_(device),
      store_(device, buffers_, max_triangles),
      rasteriser_(device),
      ray_renderer_(device, rival_listers()) {}

void ComputePainter::release_meshes() {
  store_.release();
  rasteriser_.emplace(device_);
  composition_.film = {};
}

RasterRequest ComputePainter::raster_request(const Shot& shot) {
  const Layer& layer = shot.scene.first();
  RasterRequest request{shot.view.width, shot.view.height, shot.view.camera, clip_plane(shot.scene.view)};
  const BufferSet::Access access(buffers_);
  for (const auto& [start, report] : store_.surfaces()) {
    const size_t i = request.surfaces.size();
    request.surfaces.push_back({{access.data<Vertex>(MeshStore::vertices) + start.vertices,
                                 access.data<uint32_t>(MeshStore::indices) + 3 * start.triangles, report.size},
                                layer.colour_of(i),
                                layer.opacity_of(i),
                                shot.volume.colour ? access.data<float>(MeshStore::values) + start.vertices : nullptr});
  }
  if (layer.cap) request.caps = shown_box(layer, shot.volume);
  if (layer.look.show_order) {
    request.colouring = Colouring::by_order;
  } else if (shot.volume.colour) {
    const Range range = *layer.look.colour_range;
    request.colouring = Colouring::by_value;
    request.map_scale = static_cast<float>(1 / (range.high - range.low));
    request.map_offset = static_cast<float>(range.share_of(shot.volume.colour->centre()));
  }
  if (request.colouring != Colouring::plain) request.colour_map = tabulate_colour_map(layer.look.colour_map);
  return request;
}

std::optional<RayReport> ComputePainter::paint(const Shot& shot) {
  const Volume& volume = shot.volume;
  Composition last = std::exchange(composition_, {});
  Composition next{shot.view.width, shot.view.height, shot.background()};
  if (shot.has_meshes)
    next.film = shot.has_same_meshes ? last.film : rasteriser_->draw(volume.info.geometry, raster_request(shot)).film;

  std::optional<RayReport> report;
  if (const std::optional<RayRequest> request = shot.rays(device_)) {
    const size_t pixels = static_cast<size_t>(request->width) * request->height;
    Buffer& traced = shot.options.coarseness > 1 ? traced_coarsely_ : traced_;
    auto* colours = traced.reserve_for<uint32_t>(2 * pixels);
    report = ray_renderer_.render(volume.view(), volume.index(device_), volume.info.geometry, *request,
                                  {colours, traced.as<float>() + pixels, next.film.depths, next.width, next.height});
    if (!shot.options.ends_sample()) {
      last.film = next.film;
      composition_ = std::move(last);
      return report;
    }
    next.traced = colours;
    next.traced_width = request->width;
    next.traced_height = request->height;
  }

  next.line_colour = Shot::kOutlineColour;
  next.line_width = shot.options.line_width;
  for (const Shot::Edge& edge : shot.outline()) {
    if (const auto line = on_screen(edge, shot.view, next.line_width)) next.lines.push_back(*line);
  }
  compositor_.compose(next, picture_.reserve_for<uint32_t>(static_cast<size_t>(next.width) * next.height));
  composition_ = std::move(next);
  ++frames_;
  return report;
}

std::vector<uint32_t> ComputePainter::read_colours() const {
  return device_.download(picture(), static_cast<size_t>(width()) * height());
}

std::optional<double> ComputePainter::depth_at(int x, int y, const Projection& view) const {
  if (const float* depths = composition_.film.depths) {
    const float stored = device_.download(depths + static_cast<size_t>(y) * width() + x, 1)[0];
    return stored < 1 ? std::optional(view.depth_of(stored)) : std::nullopt;
  }
  if (composition_.traced == nullptr) return std::nullopt;
  const size_t across = composition_.traced_width, up = composition_.traced_height;
  const auto depth = reinterpret_bits<float>(
      device_.download(composition_.traced + (up + y * up / height()) * across + x * across / width(), 1)[0]);
  return std::isfinite(depth) ? std::optional<double>(depth) : std::nullopt;
}

}  // namespace inkvis
