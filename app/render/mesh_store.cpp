#include "render/mesh_store.hpp"

#include "base/text.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "scene/requests.hpp"

namespace inkvis {
namespace {

constexpr size_t kTriangleBytes = 3 * sizeof(uint32_t);
constexpr size_t kSortBytesPerTriangle = kTriangleBytes + DepthSorter::kWordsPerTriangle * sizeof(uint32_t);

}  // namespace

MeshStore::MeshStore(Bridge& bridge, uint64_t max_triangles) : bridge_(bridge), max_triangles_(max_triangles) {
  buffers_.reserve(commands, kMaxSurfaces * sizeof(DrawCommand));
  release();
}

void MeshStore::release() {
  surfaces_.clear();
  for (const Part part : {vertices, indices, values, sorted_indices}) buffers_.release(part);
  finder_.emplace(bridge_.backend());
  sorter_.emplace(bridge_.backend());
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
  const MeshSize room{buffers_.size(vertices) / sizeof(Vertex), buffers_.size(indices) / kTriangleBytes};
  return {access_->data<Vertex>(vertices) + start.vertices,
          access_->data<uint32_t>(indices) + 3 * start.triangles,
          {room.vertices - start.vertices, room.triangles - start.triangles},
          access_->data<DrawCommand>(commands) + surface};
}

MeshSpan MeshStore::reserve(MeshSize size) {
  const MeshSize needed = used_ + size;
  if (needed.vertices * sizeof(Vertex) > buffers_.size(vertices) ||
      needed.triangles * kTriangleBytes > buffers_.size(indices)) {
    const MeshSize wanted{with_headroom(needed.vertices), with_headroom(needed.triangles)};
    const uint64_t copies = bridge_.interop() ? 1 : 2;
    const uint64_t room =
        std::min(bridge_.backend().available_bytes() / copies + buffers_.size(vertices) + buffers_.size(indices),
                 bridge_.memory_limit());
    if (needed.triangles > max_triangles_ || wanted.bytes() > room / 4 * 3) {
      throw TooLarge("this level gives " + grouped(needed.triangles) + " triangles, more than can be drawn here");
    }
    grew_ |= buffers_.reserve(vertices, wanted.vertices * sizeof(Vertex));
    grew_ |= buffers_.reserve(indices, wanted.triangles * kTriangleBytes);
  }
  return span_at(used_, surfaces_.size());
}

void MeshStore::fill(size_t count, const Dataset& dataset, const std::function<SurfaceReport(size_t)>& write) try {
  while_mapped([&] { fill_mapped(count, dataset, write); });
} catch (...) {
  surfaces_.clear();
  throw;
}

void MeshStore::fill_mapped(size_t count, const Dataset& dataset, const std::function<SurfaceReport(size_t)>& write) {
  Backend& backend = bridge_.backend();
  const SharedBuffers::Access& access = *access_;
  surfaces_.clear();
  used_ = {};
  while (surfaces_.size() < count) {
    const DrawCommand command{0, 1, static_cast<uint32_t>(3 * used_.triangles), static_cast<uint32_t>(used_.vertices),
                              0};
    backend.copy(reserve({}).draw, &command, sizeof command);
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
  if (dataset.colour) {
    if (used_.vertices * sizeof(float) > buffers_.size(values))
      buffers_.reserve(values, with_headroom(used_.vertices) * sizeof(float));
    sample_at_vertices(backend, {access.data<Vertex>(vertices), nullptr, used_}, dataset.colour->volume.view(),
                       dataset.colour->shift, dataset.colour->centre(), access.data<float>(values));
    access.publish(values, used_.vertices * sizeof(float));
  }
  access.publish(vertices, used_.vertices * sizeof(Vertex));
  access.publish(indices, used_.triangles * kTriangleBytes);
  access.publish(commands, count * sizeof(DrawCommand));
}

void MeshStore::extract(const Shape& shape, const Dataset& dataset) {
  Backend& backend = bridge_.backend();
  fill(shape.surfaces.size(), dataset, [&](size_t i) {
    const SurfaceReport report = extract_shown(backend, dataset, surface_request(shape, i, backend, dataset), *this);
    MeshSpan mesh = reserve({});
    mesh.size = report.size;
    filter_pieces(*finder_, mesh, dataset.info.geometry, shown_box(shape, dataset), shape.pieces);
    return report;
  });
}

void MeshStore::show(const Product& product, const Dataset& dataset) {
  Backend& backend = bridge_.backend();
  fill(product.parts.size(), dataset, [&](size_t i) {
    const MeshSize size = product.parts[i];
    const MeshSpan room = reserve(size);
    // Draws add the surface's first vertex themselves.
    std::vector<uint32_t> own(product.mesh.indices + 3 * used_.triangles,
                              product.mesh.indices + 3 * (used_ + size).triangles);
    for (uint32_t& index : own) index -= used_.vertices;
    const auto count = static_cast<uint32_t>(own.size());
    backend.copy(room.vertices, product.mesh.vertices + used_.vertices, size.vertices * sizeof(Vertex));
    backend.copy(room.indices, own.data(), size.triangles * kTriangleBytes);
    backend.copy(&room.draw->indices, &count, sizeof count);
    SurfaceReport report = i == 0 ? product.report : SurfaceReport{};
    report.size = size;
    return report;
  });
}

void MeshStore::sort(const std::vector<size_t>& which, const Geometry& geometry, Double3 forward) {
  size_t bytes = 0;
  for (const size_t i : which) bytes += surfaces_[i].report.size.triangles * kTriangleBytes;
  if (buffers_.size(vertices) + buffers_.size(indices) + kSortBytesPerTriangle * (bytes / kTriangleBytes) >
      bridge_.memory_limit()) {
    throw TooLarge("there is no room to sort " + grouped(bytes / kTriangleBytes) + " translucent triangles");
  }
  if (bytes > buffers_.size(sorted_indices)) buffers_.reserve(sorted_indices, with_headroom(bytes));
  while_mapped([&] {
    std::vector<MeshSpan> meshes;
    for (const size_t i : which) meshes.emplace_back(span_at(surfaces_[i].start, i)).size = surfaces_[i].report.size;
    sorter_->sort(meshes, access_->data<Vertex>(vertices), geometry, forward, access_->data<uint32_t>(sorted_indices));
    access_->publish(sorted_indices, bytes);
  });
}

}  // namespace inkvis
