#include "engine/mesh.hpp"

#include "engine/plan.hpp"
#include "inkvis/core/assert.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "inkvis/mesh/hidden_cells.hpp"
#include "inkvis/surface/budgeted_buffers.hpp"
#include "mesh/simplify.hpp"

namespace inkvis {
namespace {

template <class Change>
Mesh changed_on_host(Device& device, Mesh mesh, Change change) {
  const Geometry geometry = mesh.geometry;
  const Box box = mesh.box;
  HostMesh host = std::move(mesh).into_host(device);
  change(host, geometry, box);
  return {geometry, box, std::move(host)};
}

}  // namespace

Mesh::Mesh(Geometry placed, Box limits, const Device& device, std::unique_ptr<MeshTarget> buffers, MeshSize size)
    : geometry(std::move(placed)),
      box(limits),
      span_(buffers->written(size)),
      device_(device.info().ordinal),
      buffers_(std::move(buffers)) {}

Mesh::Mesh(Geometry placed, Box limits, HostMesh held)
    : geometry(std::move(placed)), box(limits), span_(held.span()), held_(std::move(held)) {}

Mesh::Mesh(Geometry placed, Box limits, std::unique_ptr<MeshSpool> spool)
    : geometry(std::move(placed)), box(limits), span_(spool->map()), spool_(std::move(spool)) {}

HostMesh Mesh::into_host(Device& device) && {
  HostMesh host = buffers_ || spool_ ? HostMesh::download(device, span_) : std::move(held_);
  buffers_.reset();
  spool_.reset();
  span_ = {};
  return host;
}

Mesh Mesh::moved_to(Device& device) && {
  if (device_ == device.info().ordinal && !spool_) return std::move(*this);
  HostMesh host = std::move(*this).into_host(device);
  if (!device.on_gpu()) return {geometry, box, std::move(host)};
  auto buffers = std::make_unique<MeshBuffers>(device.memory());
  const MeshSize size = host.upload(device, *buffers).size;
  return {geometry, box, device, std::move(buffers), size};
}

SurfaceReport extract_into(MeshTarget& target, SurfaceExtractor& extractor, const Volume& volume,
                           const SurfaceRequest& request) {
  SurfaceReport report = extractor.extract(volume.view(), request, target);
  if (volume.info.hidden_cells) {
    report.size = drop_hidden_cells(extractor.device(), target.written(report.size), volume.hidden_cells(),
                                    request.box(volume.info.extent));
  }
  return report;
}

Extracted extract(SurfaceExtractor& extractor, const Volume& volume, SurfaceRequest request, Ordering ordering) {
  Device& device = extractor.device();
  auto buffers = std::make_unique<BudgetedBuffers>(device.memory(), room_for_mesh(device, volume.info));
  const SurfaceReport report = extract_into(*buffers, extractor, volume, request);
  if (ordering != Ordering::kept) {
    request.strategy = kOrderedStrategy;
    extract_into(*buffers, extractor, volume, request);
  }
  return {{volume.info.geometry, request.box(volume.info.extent), device, std::move(buffers), report.size}, report};
}

void collapse_pieces(PieceFinder& finder, const MeshSpan& mesh, const Geometry& geometry, Box box,
                     const PieceFilter& filter) {
  if (filter == PieceFilter{} || mesh.size.triangles == 0) return;
  const std::vector<Piece> pieces = finder.find(mesh, geometry, box, false);
  const size_t chosen = filter.nearest_to ? finder.nearest(*filter.nearest_to) : 0;
  const bool only_one = filter.largest || filter.nearest_to;
  std::vector<bool> keep(pieces.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    keep[i] = (!only_one || i == chosen) && pieces[i].triangles >= static_cast<uint64_t>(filter.min_triangles);
  }
  finder.keep_only(keep);
}

Mesh keep_pieces(Device& device, Mesh mesh, const PieceFilter& filter) {
  if (filter == PieceFilter{}) return mesh;
  Mesh there = std::move(mesh).moved_to(device);
  PieceFinder finder(device);
  collapse_pieces(finder, there.span(), there.geometry, there.box, filter);
  return changed_on_host(device, std::move(there), [](HostMesh& host, const Geometry&, Box) { drop_collapsed(host); });
}

Mesh smooth(Device& device, Mesh mesh, int passes, Progress& progress) {
  if (passes == 0) return mesh;
  return changed_on_host(device, std::move(mesh),
                         [&](HostMesh& host, const Geometry&, Box box) { smooth(host, passes, box, progress); });
}

Mesh simplify(Device& device, Mesh mesh, uint64_t triangles, Progress& progress) {
  return changed_on_host(device, std::move(mesh), [&](HostMesh& host, const Geometry& geometry, Box) {
    simplify(host, triangles, geometry, progress);
  });
}

std::vector<Piece> measure(Device& device, const Mesh& mesh) {
  INKVIS_ASSERT(mesh.device() == device.info().ordinal);
  return PieceFinder(device).find(mesh.span(), mesh.geometry, mesh.box, true);
}

std::vector<float> values_at_vertices(Device& device, const Mesh& mesh, const ColourArray& array) {
  INKVIS_ASSERT(mesh.device() == device.info().ordinal);
  const uint64_t count = mesh.span().size.vertices;
  const Buffer values(count * sizeof(float), device.memory());
  sample_at_vertices(device, mesh.span(), array.volume->view(), array.shift, array.centre(), values.as<float>());
  return device.download(values.as<float>(), count);
}

}  // namespace inkvis
