#include "render/mesh_store.hpp"

#include "base/text.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "scene/strategies.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

constexpr size_t kTriangleBytes = 3 * sizeof(uint32_t);
constexpr size_t kSortBytesPerTriangle = kTriangleBytes + DepthSorter::kWordsPerTriangle * sizeof(uint32_t);

}  // namespace

MeshStore::MeshStore(Device& device, BufferSet& buffers, uint64_t max_triangles)
    : device_(device), buffers_(buffers), max_triangles_(max_triangles) {
  release();
}

void MeshStore::release() {
  surfaces_.clear();
  for (const Slot slot : {vertices, indices, values, sorted_indices}) buffers_.release(slot);
  sort_bytes_ = 0;
  extractor_.emplace(device_, rival_selectors());
  finder_.emplace(device_);
  sorter_.emplace(device_);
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
  const MeshSize capacity{buffers_.size(vertices) / sizeof(Vertex), buffers_.size(indices) / kTriangleBytes};
  return {access_->data<Vertex>(vertices) + start.vertices,
          access_->data<uint32_t>(indices) + 3 * start.triangles,
          {capacity.vertices - start.vertices, capacity.triangles - start.triangles},
          buffers_.size(commands) > 0 ? access_->data<DrawCommand>(commands) + surface : nullptr};
}

MeshSpan MeshStore::reserve(MeshSize size) {
  const MeshSize needed = used_ + size;
  if (needed.vertices * sizeof(Vertex) > buffers_.size(vertices) ||
      needed.triangles * kTriangleBytes > buffers_.size(indices)) {
    const MeshSize wanted{with_headroom(needed.vertices), with_headroom(needed.triangles)};
    const uint64_t most = std::min(device_.free_bytes() / buffers_.copies(), device_.budget().left()) +
                          buffers_.size(vertices) + buffers_.size(indices);
    if (needed.triangles > max_triangles_ || wanted.bytes() > most / 4 * 3) {
      throw TooLarge("this level gives " + grouped(needed.triangles) + " triangles, more than can be drawn here",
                     {Shortage::Kind::mesh, wanted.bytes(), most});
    }
    grew_ |= buffers_.reserve(vertices, wanted.vertices * sizeof(Vertex));
    grew_ |= buffers_.reserve(indices, wanted.triangles * kTriangleBytes);
  }
  return span_at(used_, surfaces_.size());
}

void MeshStore::fill(size_t count, const Volume& volume, const std::function<SurfaceReport(size_t)>& write) try {
  while_mapped([&] { fill_mapped(count, volume, write); });
} catch (...) {
  surfaces_.clear();
  throw;
}

void MeshStore::fill_mapped(size_t count, const Volume& volume, const std::function<SurfaceReport(size_t)>& write) {
  const BufferSet::Access& access = *access_;
  surfaces_.clear();
  sorted_for_.reset();
  used_ = {};
  while (surfaces_.size() < count) {
    const DrawCommand command{0, 1, static_cast<uint32_t>(3 * used_.triangles), static_cast<uint32_t>(used_.vertices),
                              0};
    if (room().draw != nullptr) device_.copy(room().draw, &command, sizeof command);
    grew_ = false;
    const SurfaceReport report = write(surfaces_.size());
    if (grew_ && used_ != MeshSize{}) {  // The earlier surfaces went with the old buffers.
      surfaces_.clear();
      used_ = {};
      continue;
    }
    surfaces_.push_back({used_, report});
    used_ = used_ + report.size;
  }
  if (volume.colour) {
    if (used_.vertices * sizeof(float) > buffers_.size(values))
      buffers_.reserve(values, with_headroom(used_.vertices) * sizeof(float));
    sample_at_vertices(device_, {access.data<Vertex>(vertices), nullptr, used_}, volume.colour->volume->view(),
                       volume.colour->shift, volume.colour->centre(), access.data<float>(values));
    access.publish(values, used_.vertices * sizeof(float));
  }
  access.publish(vertices, used_.vertices * sizeof(Vertex));
  access.publish(indices, used_.triangles * kTriangleBytes);
  access.publish(commands, count * sizeof(DrawCommand));
}

void MeshStore::extract(const Scene& scene, const Volume& volume) {
  const Layer& layer = scene.first();
  fill(layer.surfaces.size(), volume, [&](size_t i) {
    const SurfaceReport report = extract_into(*this, *extractor_, volume, surface_request(scene, i, device_, volume));
    collapse_pieces(*finder_, written(report.size), volume.info.geometry, shown_box(layer, volume), layer.pieces);
    return report;
  });
}

void MeshStore::show(const SurfaceSet& surface_set, const Volume& volume) {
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
    return report;
  });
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
