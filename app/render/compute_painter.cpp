#include "render/compute_painter.hpp"

#include <algorithm>

#include "render/canvas.hpp"
#include "scene/strategies.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

/// Cut to just beyond the picture, since float32 would not place it well by ends that lie far outside.
std::optional<ScreenLine> on_screen(const Shot::Edge& edge, const Projection& view, float margin) {
  const Rect area{-margin, -margin, static_cast<float>(view.width) + margin, static_cast<float>(view.height) + margin};
  const auto ends = cut_to(area, view.to_pixels(edge.from), view.to_pixels(edge.to));
  if (!ends) return std::nullopt;
  const auto [from, to] = *ends;
  return ScreenLine{from.x, from.y, to.x, to.y, edge.in_front};
}

}  // namespace

ComputePainter::ComputePainter(Device& device, uint64_t max_triangles, BufferSet* buffers)
    : device_(device),
      store_(device, buffers != nullptr ? *buffers : own_buffers_, max_triangles),
      rasteriser_(device),
      ray_renderer_(device, rival_listers()) {}

void ComputePainter::release_meshes() {
  device_.wait();
  store_.release();
  rasteriser_.emplace(device_);
  composition_.meshes = {};
  layer_picture_ = {};
}

bool ComputePainter::can_spoil(const Projection& view) const {
  return device_.on_gpu() && composition_.meshes.colours != nullptr && view.width == width() && view.height == height();
}

Cut ComputePainter::find_cut(const Shot& shot) {
  const Layer& layer = shot.scene.first();
  const Volume& volume = shot.volume;
  RayRequest request = ray_request(shot.scene, RayMode::surfaces, device_, volume);
  request.width = shot.view.width;
  request.height = shot.view.height;
  request.camera = shot.view.camera;
  request.surfaces.clear();
  for (size_t i = 0; i < layer.surfaces.size(); ++i) {
    // The wall of a cavity, shown alone, has no inside of its own.
    const float opacity = store_.surfaces()[i].faces_inward ? 0 : layer.opacity_of(i);
    request.surfaces.push_back({layer.surfaces[i].level.amount, layer.surfaces[i].inside, {}, opacity});
  }
  const MeshFit fit = layer.pieces != PieceFilter{} ? MeshFit::partial
                      : store_.is_finished()        ? MeshFit::moved
                                                    : MeshFit::exact;
  Cut cut = ray_renderer_.find_cut(volume.view(), volume.info.geometry, request, fit);
  if (!shot.value_map() || cut.points == nullptr) return cut;
  const uint64_t pixels = static_cast<uint64_t>(request.width) * request.height;
  auto* values = cut_values_.reserve_for<float>(pixels);
  if (shot.colours_pieces) {
    // The samples do not say which piece is cut. These bytes are NaN, which is drawn grey.
    device_.fill(values, 0xff, pixels * sizeof(float));
  } else {
    volume.colour->sample(device_, {cut.points, nullptr, {pixels, 0}}, values);
  }
  cut.values = values;
  return cut;
}

Film ComputePainter::draw_meshes(const Shot& shot) {
  const BufferSet::Access access(store_.buffers());
  RasterRequest request = store_.request_for(shot, access);
  request.wants_front = shot.traces() || request.wants_normals_and_ids;
  if (shot.has_solid_cut()) request.cut = find_cut(shot);
  const Geometry& geometry = shot.volume.info.geometry;
  is_rasterising_ = shot.may_spoil;
  return shot.may_spoil ? rasteriser_->start(geometry, request) : rasteriser_->draw(geometry, request).film;
}

Film ComputePainter::trace(const Shot& shot, const RayRequest& request, const Film& meshes) {
  const Volume& volume = shot.volume;
  const bool is_layer = shot.options.is_layer;
  const auto is_translucent = [](const RaySurface& surface) { return surface.opacity < 1; };
  const FilmBuffer::Parts parts{is_layer && std::ranges::any_of(request.surfaces, is_translucent),
                                shot.scene.view.silhouettes && request.mode == RayMode::surfaces, is_layer};
  Film film = (shot.options.coarseness > 1 ? traced_coarsely_ : traced_).reserve(request.width, request.height, parts);
  film.exposures = is_layer ? 1 : request.sample + 1;
  ray_renderer_.start(volume.view(), volume.index(device_), volume.info.geometry, request, film, meshes);
  is_tracing_ = true;
  return film;
}

void ComputePainter::paint_layer(const Shot& shot, const Film& meshes) {
  composition_.meshes = meshes;
  layer_picture_ = {};
  if (shot.has_meshes) layer_picture_.films.push_back({meshes, silhouettes_on(meshes, shot.options)});
  if (!shot.traces()) return;
  const Volume& volume = shot.volume;
  if (const RayRequest request = shot.rays(device_); request.mode != RayMode::surfaces) {
    layer_picture_.medium = {&ray_renderer_, volume.view(), &volume.index(device_), &volume.info.geometry, request};
  } else {
    const Film traced = trace(shot, request, {});
    layer_picture_.films.push_back({traced, silhouettes_on(traced, shot.options)});
  }
}

void ComputePainter::compose(const Shot& shot, Composition next) {
  next.line_colour = Shot::kOutlineColour;
  next.line_width = shot.options.line_width;
  for (const Shot::Edge& edge : shot.outline()) {
    if (const auto line = on_screen(edge, shot.view, next.line_width)) next.lines.push_back(*line);
  }
  compositor_.compose(next, picture_.reserve_for<uint32_t>(static_cast<size_t>(next.width) * next.height));
  composition_ = std::move(next);
  ++frames_;
}

void ComputePainter::present(const Shot& shot, const Film& film) {
  compose(shot,
          {.width = shot.view.width, .height = shot.view.height, .background = shot.background(), .traced = film});
}

void ComputePainter::paint(const Shot& shot) {
  is_rasterising_ = is_tracing_ = false;
  timer_.start();
  Composition last = std::exchange(composition_, {});
  Composition next{shot.view.width, shot.view.height, shot.background()};
  if (shot.has_meshes) next.meshes = shot.has_same_meshes ? last.meshes : draw_meshes(shot);
  if (shot.options.is_layer) {
    paint_layer(shot, next.meshes);
    return timer_.stop();
  }
  if (shot.traces()) next.traced = trace(shot, shot.rays(device_), next.meshes);
  if (shot.traces() && !shot.options.ends_sample()) {
    last.meshes = next.meshes;
    composition_ = std::move(last);
    return timer_.stop();
  }

  next.silhouettes = silhouettes_on(shot.has_meshes ? next.meshes : next.traced, shot.options);
  compose(shot, std::move(next));
  timer_.stop();
}

Painted ComputePainter::finish() {
  Painted painted{.milliseconds = timer_.milliseconds()};
  if (std::exchange(is_rasterising_, false)) painted.is_whole = rasteriser_->finish().has_value();
  if (std::exchange(is_tracing_, false)) painted.rays = ray_renderer_.finish();
  return painted;
}

std::vector<uint32_t> ComputePainter::read_colours() const {
  return device_.download(picture(), static_cast<size_t>(width()) * height());
}

std::optional<double> ComputePainter::depth_at(int x, int y, const Projection& view) const {
  const Film& film = composition_.meshes.depths != nullptr ? composition_.meshes : composition_.traced;
  if (film.depths == nullptr) return std::nullopt;
  const size_t across = film.width, up = film.height;
  const float depth = device_.download(film.depths + y * up / view.height * across + x * across / view.width, 1)[0];
  return std::isfinite(depth) ? std::optional<double>(depth) : std::nullopt;
}

}  // namespace inkvis
