// A scene's surfaces in a painter's buffers, one after another, as the device writes them.
#pragma once

#include "inkvis/mesh/depth_sort.hpp"
#include "render/buffer_set.hpp"
#include "session/export.hpp"

namespace inkvis {

class MeshStore : private MeshTarget {
 public:
  enum Slot { vertices, indices, commands, values, sorted_indices, slot_count };

  struct Stored {
    /// Where it starts in the buffers.
    MeshSize start;
    SurfaceReport report;
  };

  /// There is one of `buffers` for each slot. If `commands` has room, each surface gets a DrawCommand there. Meshes of
  /// more than `max_triangles` are refused.
  MeshStore(Device& device, BufferSet& buffers, uint64_t max_triangles);

  /// Extracts a resolved scene's surfaces, and filters their pieces. Throws TooLarge, and then holds none.
  void extract(const Scene& scene, const Volume& volume);
  /// Replaces them with the finished ones, which are in the volume's own index space.
  void show(const SurfaceSet& surface_set, const Volume& volume);
  /// Fills `sorted_indices` with the triangles of these surfaces, from far to near, unless it holds them so.
  void sort(const std::vector<size_t>& which, const Geometry& geometry, Double3 forward);

  /// Drops the surfaces, and gives their memory back.
  void release();
  bool is_released() const { return buffers_.size(vertices) == 0; }

  const std::vector<Stored>& surfaces() const { return surfaces_; }
  Device& device() const { return device_; }

 private:
  MeshSpan reserve(MeshSize size) override;
  /// Runs `work` with `access_` set.
  void while_mapped(const std::function<void()>& work);
  MeshSpan span_at(MeshSize start, size_t surface);
  /// `write(i)` fills the next surface through `reserve`.
  void fill(size_t count, const Volume& volume, const std::function<SurfaceReport(size_t)>& write);
  void fill_mapped(size_t count, const Volume& volume, const std::function<SurfaceReport(size_t)>& write);

  Device& device_;
  BufferSet& buffers_;
  uint64_t max_triangles_;
  /// Set while the buffers are mapped.
  std::optional<BufferSet::Access> access_;
  std::vector<Stored> surfaces_;
  MeshSize used_;
  bool grew_ = false;
  /// The surfaces and the direction that `sorted_indices` is for.
  std::optional<std::pair<std::vector<size_t>, Double3>> sorted_for_;
  /// What sorting holds of the budget.
  uint64_t sort_bytes_ = 0;
  /// Made anew to give their memory back.
  std::optional<SurfaceExtractor> extractor_;
  std::optional<PieceFinder> finder_;
  std::optional<DepthSorter> sorter_;
};

}  // namespace inkvis
