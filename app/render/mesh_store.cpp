#include "render/mesh_store.hpp"

#include <algorithm>
#include "base/text.hpp"
#include "engine/piece_choice.hpp"
#include "inkvis/mesh/orientation.hpp"
#include "scene/strategies.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

constexpr size_t kTriangleBytes = 3 * sizeof(uint32_t);
constexpr size_t kSortBytesPerTriangle = kTriangleBytes + DepthSorter::kWordsPerTriangle * sizeof(uint32_t);

}  // namespace

TooLarge too_many_triangles(uint64_t triangles, Shortage shortage) {
  return {"there are " + grouped(triangles) + " triangles, more than can be drawn here", shortage};
}

MeshStore::MeshStore(Device& device, BufferSet& buffers, uint64_t max_triangles)
    : device_(device), buffers_(buffers), max_triangles_(max_triangles) {
  release();
}

void MeshStore::release() {
  finish_extracting();
  surfaces_.clear();
  for (const Slot slot : {vertices, indices, values, light, sorted_indices}) buffers_.release(slot);
  sort_bytes_ = 0;
  extractor_.emplace(device_, rival_selectors());
  finder_.emplace(device_);
  sorter_.emplace(device_);
  baker_.emplace(device_);
}

void MeshStore::start_over() {
  surfaces_.clear();
  sorted_for_.reset();
  baker_->forget();
  used_ = {};
  is_finished_ = false;
}

MeshSize MeshStore::capacity() const {
  return {buffers_.size(vertices) / sizeof(Vertex), buffers_.size(indices) / kTriangleBytes};
}

SurfaceReport MeshStore::total() const {
  SurfaceReport sum;
  sum.used_bars = sum.used_index = !surfaces_.empty();
  for (const Stored& surface : surfaces_) {
    sum += surface.report;
    sum.used_bars &= surface.report.used_bars;
    sum.used_index &= surface.report.used_index;
  }
  return sum;
}

void MeshStore::while_mapped(const std::function<void()>& work) {
  access_.emplace(buffers_);
  try {
    work();
  } catch (...) {
    access_.reset();
    throw;
  }
  access_.reset();
}

MeshSpan MeshStore::span_at(MeshSize start, size_t surface) {
  return {access_->data<Vertex>(vertices) + start.vertices,
          access_->data<uint32_t>(indices) + 3 * start.triangles,
          {capacity().vertices - start.vertices, capacity().triangles - start.triangles},
          buffers_.size(commands) > 0 ? access_->data<DrawCommand>(commands) + surface : nullptr};
}

MeshSpan MeshStore::reserve(MeshSize size) {
  const MeshSize needed = used_ + size;
  if (!capacity().holds(needed)) {
    const MeshSize wanted{with_headroom(needed.vertices), with_headroom(needed.triangles)};
    const uint64_t most = std::min(device_.free_bytes() / buffers_.copies(), device_.budget().left()) +
                          buffers_.size(vertices) + buffers_.size(indices);
    if (needed.triangles > max_triangles_ || wanted.bytes() > most / 4 * 3)
      throw too_many_triangles(needed.triangles, {Shortage::Kind::mesh, wanted.bytes(), most});
    grew_ |= buffers_.reserve(vertices, wanted.vertices * sizeof(Vertex));
    grew_ |= buffers_.reserve(indices, wanted.triangles * kTriangleBytes);
  }
  return span_at(used_, surfaces_.size());
}

void MeshStore::fill(size_t count, const Volume& volume, const std::function<Stored(size_t)>& write) try {
  while_mapped([&] { fill_mapped(count, volume, write); });
} catch (...) {
  surfaces_.clear();
  throw;
}

void MeshStore::fill_mapped(size_t count, const Volume& volume, const std::function<Stored(size_t)>& write) {
  const BufferSet::Access& access = *access_;
  start_over();
  while (surfaces_.size() < count) {
    const DrawCommand command{0, 1, static_cast<uint32_t>(3 * used_.triangles), static_cast<uint32_t>(used_.vertices),
                              0};
    if (room().draw != nullptr) device_.copy(room().draw, &command, sizeof command);
    grew_ = false;
    const Stored surface = write(surfaces_.size());
    if (grew_ && used_ != MeshSize{}) {  // The earlier surfaces went with the old buffers.
      surfaces_.clear();
      used_ = {};
      continue;
    }
    surfaces_.push_back(surface);
    used_ = used_ + surface.report.size;
  }
  sample_colours(volume);
  access.publish(vertices, used_.vertices * sizeof(Vertex));
  access.publish(indices, used_.triangles * kTriangleBytes);
  access.publish(commands, count * sizeof(DrawCommand));
}

void MeshStore::sample_colours(const Volume& volume) {
  if (!volume.colour) return;
  if (used_.vertices * sizeof(float) > buffers_.size(values))
    buffers_.reserve(values, capacity().vertices * sizeof(float));
  volume.colour->sample(device_, {access_->data<Vertex>(vertices), nullptr, used_}, access_->data<float>(values));
  access_->publish(values, used_.vertices * sizeof(float));
}

MeshStore::Stored MeshStore::stored(const SurfaceReport& report, const PieceFilter& pieces, const Volume& volume) {
  const Float3 middle = volume.info.extent.as<float>() / 2;
  return {used_, report, pieces != PieceFilter{} && faces_inward(device_, written(report.size), middle)};
}

SurfaceRequest MeshStore::extraction_of(const Scene& scene, size_t surface, const Volume& volume,
                                        bool lists_cells) const {
  SurfaceRequest request = surface_request(scene, surface, device_, volume);
  request.lists_cells = lists_cells;
  return request;
}

void MeshStore::extract(const Scene& scene, const Volume& volume, bool lists_cells) {
  const Layer& layer = scene.first();
  fill(layer.surfaces.size(), volume, [&](size_t i) {
    const SurfaceReport report = extract_into(*this, *extractor_, volume, extraction_of(scene, i, volume, lists_cells));
    collapse_pieces(*finder_, written(report.size), volume.info.geometry, shown_box(layer, volume),
                    layer.pieces.of_surface(i));
    return stored(report, layer.pieces, volume);
  });
}

bool MeshStore::start_extracting(const Scene& scene, const Volume& volume, bool lists_cells) {
  const Layer& layer = scene.first();
  const auto is_empty = [](const Stored& surface) { return surface.report.size.triangles == 0; };
  if (surfaces_.size() != layer.surfaces.size() || std::ranges::any_of(surfaces_, is_empty) ||
      layer.pieces != PieceFilter{} || volume.info.hidden_cells ||
      !is_ink(strategy_on(device_, scene.view.strategy).name))
    return false;
  const std::vector<Stored> before = surfaces_;
  const MeshSize all = total().size;
  // Each keeps its share of the buffers, but no more than twice its size, since kernels are launched over all its room.
  const auto room_for = [](uint64_t own, uint64_t sum, uint64_t most) {
    return std::min(own * most / sum, 2 * own + 4096);
  };
  start_over();
  auto* counts = counts_.reserve_for<DrawCommand>(kMaxSurfaces);
  rooms_.reserve(kMaxSurfaces);
  try {
    while_mapped([&] {
      for (size_t i = 0; i < before.size(); ++i) {
        const MeshSize own = before[i].report.size;
        Room room;
        room.span = span_at(used_, i);
        room.span.size = {room_for(own.vertices, all.vertices, capacity().vertices),
                          room_for(own.triangles, all.triangles, capacity().triangles)};
        room.span.draw = counts + i;
        extractor_->start(volume.view(), extraction_of(scene, i, volume, lists_cells), rooms_.emplace_back(room));
        surfaces_.push_back({used_, {.size = room.span.size}});
        used_ = used_ + room.span.size;
      }
      sample_colours(volume);
    });
  } catch (...) {
    finish_extracting();
    surfaces_.clear();
    throw;
  }
  return true;
}

bool MeshStore::finish_extracting() {
  if (rooms_.empty()) return true;
  bool fitted = true;
  for (Stored& surface : surfaces_) {
    try {
      surface.report = extractor_->finish();
    } catch (const TooLarge&) {
      fitted = false;
    }
  }
  rooms_.clear();
  if (!fitted) surfaces_.clear();
  return fitted;
}

void MeshStore::show(const SurfaceSet& surface_set, const Volume& volume, std::span<const float> own_values) {
  fill(surface_set.parts.size(), volume, [&](size_t i) {
    const MeshSize size = surface_set.parts[i];
    const MeshSpan place = reserve(size);
    // Draws add the surface's first vertex themselves.
    std::vector<uint32_t> own(surface_set.mesh.span().indices + 3 * used_.triangles,
                              surface_set.mesh.span().indices + 3 * (used_ + size).triangles);
    for (uint32_t& index : own) index -= used_.vertices;
    const auto count = static_cast<uint32_t>(own.size());
    device_.copy(place.vertices, surface_set.mesh.span().vertices + used_.vertices, size.vertices * sizeof(Vertex));
    device_.copy(place.indices, own.data(), size.triangles * kTriangleBytes);
    if (place.draw != nullptr) device_.copy(&place.draw->indices, &count, sizeof count);
    SurfaceReport report = i == 0 ? surface_set.report : SurfaceReport{};
    report.size = size;
    return stored(report, surface_set.extraction.pieces, volume);
  });
  is_finished_ = surface_set.extraction.finish != Finish{};
  if (own_values.empty()) return;
  buffers_.reserve(values, own_values.size_bytes());
  while_mapped([&] {
    device_.copy(access_->data<float>(values), own_values.data(), own_values.size_bytes());
    access_->publish(values, own_values.size_bytes());
  });
}

void MeshStore::show(const LabelSet& labels, const LabelLooks& looks, bool inner_walls, const Volume& volume) {
  // A set that found no room on the GPU is gone through on the host, and only what is drawn is copied.
  const std::unique_ptr<Device> host = device_.on_gpu() && labels.device == kHost ? make_cpu_device() : nullptr;
  Device& holder = host ? *host : device_;
  const auto write = [&](void* to, uint64_t words, const std::function<void(uint32_t*)>& work) {
    if (!host) return work(static_cast<uint32_t*>(to));
    std::vector<uint32_t> made(words);
    work(made.data());
    device_.copy(to, made.data(), words * sizeof(uint32_t));
  };
  const Shells& shells = labels.shells;
  const MeshSize size{shells.mesh().size.vertices,
                      visible_triangles(holder, shells, looks.shown, inner_walls, nullptr)};
  fill(1, volume, [&](size_t /*surface*/) {
    if (size.triangles == 0) return Stored{};
    const MeshSpan place = reserve(size);
    buffers_.reserve(values, size.vertices * sizeof(uint32_t));
    device_.copy(place.vertices, shells.mesh().vertices, size.vertices * sizeof(Vertex));
    write(place.indices, 3 * size.triangles,
          [&](uint32_t* out) { visible_triangles(holder, shells, looks.shown, inner_walls, out); });
    write(access_->data<uint32_t>(values), size.vertices, [&](uint32_t* out) {
      spread_by_label(holder, shells.owners.as<uint32_t>(), size.vertices, looks.packed(), out);
    });
    return Stored{{}, {.size = size}};
  });
}

RasterRequest MeshStore::request_for(const Shot& shot, const BufferSet::Access& access) const {
  RasterRequest request = shot.triangles();
  const bool has_light = buffers_.size(light) >= used_.vertices * sizeof(uint32_t);
  for (size_t i = 0; i < surfaces_.size(); ++i) {
    const MeshSize start = surfaces_[i].start;
    RasterSurface& surface = request.surfaces[i];
    surface.mesh = {access.data<Vertex>(vertices) + start.vertices,
                    access.data<uint32_t>(indices) + 3 * start.triangles, surfaces_[i].report.size,
                    rooms_.empty() ? nullptr : rooms_[i].span.draw};
    if (shot.value_map() || shot.volume.labels) surface.values = access.data<float>(values) + start.vertices;
    if (has_light) surface.light = access.data<uint32_t>(light) + start.vertices;
  }
  const LightBaker::Parts held = light_for(shot);
  request.occlusion = held.occlusion;
  request.shadows = held.shadows;
  return request;
}

LightBaker::Parts MeshStore::light_for(const Shot& shot) const {
  if (total().size.triangles == 0) return shot.wanted_light();
  return baker_->ready(shot.triangles(), shown_box(shot.scene.first(), shot.volume), shot.wanted_light());
}

bool MeshStore::bake_light(const Shot& shot, double milliseconds) {
  const LightBaker::Parts before = light_for(shot);
  if (before == shot.wanted_light()) return true;
  const size_t bytes = used_.vertices * sizeof(uint32_t);
  if (bytes > buffers_.size(light)) buffers_.reserve(light, with_headroom(bytes));
  const BufferSet::Access access(buffers_);
  baker_->advance(shot.volume.info.geometry, request_for(shot, access), shown_box(shot.scene.first(), shot.volume),
                  shot.wanted_light(), milliseconds);
  // The occlusion shows from when it is whole, even if the view moves before the shadows are.
  if (light_for(shot) != before) access.publish(light, bytes);
  return has_all_light(shot);
}

void MeshStore::sort(const std::vector<size_t>& which, const Geometry& geometry, Double3 forward) {
  if (sorted_for_ == std::pair(which, forward)) return;
  sorted_for_.reset();
  size_t bytes = 0;
  for (const size_t i : which) bytes += surfaces_[i].report.size.triangles * kTriangleBytes;
  const uint64_t needed = kSortBytesPerTriangle * (bytes / kTriangleBytes);
  if (needed > sort_bytes_ && needed - sort_bytes_ > device_.budget().left()) {
    throw TooLarge("there is no room to sort " + grouped(bytes / kTriangleBytes) + " translucent triangles",
                   {Shortage::Kind::mesh, needed});
  }
  sort_bytes_ = std::max(sort_bytes_, needed);
  if (bytes > buffers_.size(sorted_indices)) buffers_.reserve(sorted_indices, with_headroom(bytes));
  while_mapped([&] {
    std::vector<MeshSpan> meshes;
    for (const size_t i : which) meshes.emplace_back(span_at(surfaces_[i].start, i)).size = surfaces_[i].report.size;
    sorter_->sort(meshes, access_->data<Vertex>(vertices), geometry, forward, access_->data<uint32_t>(sorted_indices));
    access_->publish(sorted_indices, bytes);
  });
  sorted_for_ = {which, forward};
}

}  // namespace inkvis
