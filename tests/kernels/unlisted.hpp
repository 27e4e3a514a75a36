// Checks an extraction that asks for no list of cells.
#pragma once

#include "inkvis/lab/verify.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {

/// Whatever the chain then chooses to list, the triangles are those of the ordered mesh. Returns its report.
inline SurfaceReport expect_same_unlisted(Backend& backend, const VolumeView& volume, SurfaceRequest request) {
  MeshBuffers mesh(backend.memory());
  request.strategy = kOrderedStrategy;
  const SurfaceReport expected = backend.extract(volume, request, mesh);
  const uint64_t triangles = fingerprint(backend, mesh.span(expected.size));
  backend.fill(mesh.room().vertices, 0xff, expected.size.vertices * sizeof(Vertex));
  backend.fill(mesh.room().indices, 0xff, expected.size.triangles * 3 * sizeof(uint32_t));
  request.strategy = kDefaultStrategy;
  request.lists_cells = false;
  request.always_use_bars = true;
  const SurfaceReport report = backend.extract(volume, request, mesh);
  EXPECT_EQ(report.active_cells, expected.active_cells);
  EXPECT_EQ(report.size, expected.size);
  EXPECT_EQ(fingerprint(backend, mesh.span(expected.size)), triangles);
  return report;
}

}  // namespace inkvis::test
