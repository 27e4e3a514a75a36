// A scene's surfaces in OpenGL's buffers, one after another, as the back end writes them.
#pragma once

#include "inkvis/mesh/depth_sort.hpp"
#include "render/bridge.hpp"
#include "scene/product.hpp"

namespace inkvis {

class MeshStore : private MeshTarget {
 public:
  enum Part { vertices, indices, commands, values, sorted_indices, part_count };

  struct Surface {
    /// Where it starts in the buffers.
    MeshSize start;
    SurfaceReport report;
  };

  /// Meshes of more than `max_triangles` are refused.
  MeshStore(Bridge& bridge, uint64_t max_triangles);

  /// Extracts a settled shape's surfaces, and filters their pieces. Throws TooLarge, and then holds none.
  void extract(const Shape& shape, const Dataset& dataset);
  /// Replaces them with the finished ones, which are in the dataset's own index space.
  void show(const Product& product, const Dataset& dataset);
  /// Fills `sorted_indices` with the triangles of these surfaces, from far to near.
  void sort(const std::vector<size_t>& which, const Geometry& geometry, Double3 forward);

  /// Drops the surfaces, and gives their memory back.
  void release();
  bool is_released() const { return buffers_.size(vertices) == 0; }

  const std::vector<Surface>& surfaces() const { return surfaces_; }
  GLuint buffer(Part part) const { return buffers_.id(part); }

 private:
  MeshSpan reserve(MeshSize size) override;
  /// Runs `work` with `access_` set.
  void while_mapped(const std::function<void()>& work);
  MeshSpan span_at(MeshSize start, size_t surface);
  /// `write(i)` fills the next surface through `reserve`.
  void fill(size_t count, const Dataset& dataset, const std::function<SurfaceReport(size_t)>& write);
  void fill_mapped(size_t count, const Dataset& dataset, const std::function<SurfaceReport(size_t)>& write);

  Bridge& bridge_;
  uint64_t max_triangles_;
  SharedBuffers buffers_{bridge_, part_count};
  /// Set while the buffers are mapped.
  std::optional<SharedBuffers::Access> access_;
  std::vector<Surface> surfaces_;
  MeshSize used_;
  bool grew_ = false;
  std::optional<PieceFinder> finder_;
  std::optional<DepthSorter> sorter_;
};

}  // namespace inkvis
