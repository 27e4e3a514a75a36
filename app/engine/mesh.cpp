#include "engine/mesh.hpp"

#include "engine/piece_choice.hpp"
#include "engine/plan.hpp"
#include "inkvis/core/assert.hpp"
#include "inkvis/mesh/hidden_cells.hpp"
#include "inkvis/mesh/smoothing.hpp"
#include "inkvis/mesh/subset.hpp"
#include "inkvis/surface/budgeted_buffers.hpp"

namespace inkvis {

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

void Mesh::move_to(Device& device) {
  if (device_ == device.info().ordinal && !spool_) return;
  *this = {geometry, box, std::move(*this).into_host(device)};
  if (!device.on_gpu()) return;
  auto buffers = std::make_unique<MeshBuffers>(device.memory());
  const MeshSize size = held_.upload(device, *buffers).size;
  *this = {geometry, box, device, std::move(buffers), size};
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

Mesh keep_pieces(Device& device, Mesh&& mesh, const PieceFilter& filter) {
  if (filter == PieceFilter{} || mesh.span().size.triangles == 0) return std::move(mesh);
  mesh.move_to(device);
  auto buffers = std::make_unique<MeshBuffers>(device.memory());
  MeshSpan chosen = buffers->reserve(mesh.span().size);
  chosen.size = mesh.span().size;
  device.start_copy(chosen.vertices, mesh.span().vertices, chosen.size.vertices * sizeof(Vertex));
  device.start_copy(chosen.indices, mesh.span().indices, 3 * chosen.size.triangles * sizeof(uint32_t));
  {
    PieceFinder finder(device);
    collapse_pieces(finder, chosen, mesh.geometry, mesh.box, filter);
  }
  const MeshSize size = drop_collapsed(device, chosen);
  return {mesh.geometry, mesh.box, device, std::move(buffers), size};
}

Mesh smooth(Device& device, Mesh&& mesh, int passes, Progress& progress) {
  if (passes == 0) return std::move(mesh);
  mesh.move_to(device);
  smooth_in_place(device, mesh.span(), mesh.geometry, mesh.box, passes, progress);
  return std::move(mesh);
}

std::vector<Simplified> simplify(Device& device, std::span<Mesh> meshes, SimplifyGoal goal, Progress& progress) {
  std::vector<MeshSpan> spans;
  for (Mesh& mesh : meshes) {
    mesh.move_to(device);
    spans.push_back(mesh.span());
  }
  const Mesh& first = meshes.front();
  std::vector<Simplified> results;
  for (auto& [buffers, size, deviation] : simplify_meshes(device, spans, first.geometry, first.box, goal, progress)) {
    results.push_back(
        {{first.geometry, first.box, device, std::make_unique<MeshBuffers>(std::move(buffers)), size}, deviation});
  }
  return results;
}

Measured measure(Device& device, const Mesh& mesh, bool with_vertices) {
  INKVIS_ASSERT(mesh.device() == device.info().ordinal);
  PieceFinder finder(device);
  FoundPieces found = finder.find(mesh.span(), mesh.geometry, mesh.box, true);
  return {std::move(found.pieces), device.download(found.of_vertex, with_vertices ? mesh.span().size.vertices : 0)};
}

std::vector<float> values_at_vertices(Device& device, const Mesh& mesh, const ColourArray& array) {
  INKVIS_ASSERT(mesh.device() == device.info().ordinal);
  const uint64_t count = mesh.span().size.vertices;
  const Buffer values(count * sizeof(float), device.memory());
  array.sample(device, mesh.span(), values.as<float>());
  return device.download(values.as<float>(), count);
}

}  // namespace inkvis
