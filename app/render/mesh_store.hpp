// A scene's surfaces in a painter's buffers, one after another, as the device writes them.
#pragma once

#include "inkvis/mesh/depth_sort.hpp"
#include "render/buffer_set.hpp"
#include "render/shot.hpp"
#include "scene/label_looks.hpp"

namespace inkvis {

TooLarge too_many_triangles(uint64_t triangles, Shortage shortage = {Shortage::Kind::mesh});

class MeshStore : private MeshTarget {
 public:
  enum Slot { vertices, indices, commands, values, light, sorted_indices, slot_count };

  struct Stored {
    /// Where it starts in the buffers.
    MeshSize start;
    SurfaceReport report;
    /// Set for a choice of pieces that holds nothing but the walls of cavities.
    bool faces_inward = false;
  };

  /// There is one of `buffers` for each slot. If `commands` has room, each surface gets a DrawCommand there. Meshes of
  /// more than `max_triangles` are refused.
  MeshStore(Device& device, BufferSet& buffers, uint64_t max_triangles);

  /// Extracts a resolved scene's surfaces, and filters their pieces. Throws TooLarge, and then holds none. For
  /// `lists_cells`, see SurfaceRequest.
  void extract(const Scene& scene, const Volume& volume, bool lists_cells);
  /// The same without waiting, in the room that the surfaces before had and a little more. Returns false, having done
  /// nothing, where the host would have to see them first. Until they are finished, reports give only that room.
  bool start_extracting(const Scene& scene, const Volume& volume, bool lists_cells);
  /// Returns whether any that were started fitted. If not, it holds none.
  bool finish_extracting();
  /// Replaces them with the finished ones, which are in the volume's own index space. `own_values` is empty, or has one
  /// for each vertex to colour it by.
  void show(const SurfaceSet& surface_set, const Volume& volume, std::span<const float> own_values);
  /// Replaces them with one surface: the labels that `looks` shows, in their colours. For `inner_walls`, see
  /// `visible_triangles`.
  void show(const LabelSet& labels, const LabelLooks& looks, bool inner_walls, const Volume& volume);
  /// Fills `sorted_indices` with the triangles of these surfaces, from far to near, unless it holds them so.
  void sort(const std::vector<size_t>& which, const Geometry& geometry, Double3 forward);

  /// The shot's request, with these meshes and what light they have. It holds for as long as `access` does.
  RasterRequest request_for(const Shot& shot, const BufferSet::Access& access) const;
  /// What the `light` buffer has of the occlusion and shadows that the shot wants.
  LightBaker::Parts light_for(const Shot& shot) const;
  bool has_all_light(const Shot& shot) const { return light_for(shot) == shot.wanted_light(); }
  /// Works on the rest for about so long, and returns whether it has all now. Throws TooLarge.
  bool bake_light(const Shot& shot, double milliseconds);

  /// Drops the surfaces, and gives their memory back.
  void release();
  bool is_released() const { return buffers_.size(vertices) == 0; }

  const std::vector<Stored>& surfaces() const { return surfaces_; }
  /// It counts bars or the index as used if every surface did.
  SurfaceReport total() const;
  bool is_finished() const { return is_finished_; }
  Device& device() const { return device_; }
  BufferSet& buffers() const { return buffers_; }

 private:
  /// A part of the buffers, which cannot grow.
  struct Room final : MeshTarget {
    MeshSpan span;

    MeshSpan reserve(MeshSize size) override {
      if (!span.size.holds(size)) throw too_many_triangles(size.triangles);
      return span;
    }
  };

  /// Drops all that was made from the surfaces.
  void start_over();
  MeshSize capacity() const;
  SurfaceRequest extraction_of(const Scene& scene, size_t surface, const Volume& volume, bool lists_cells) const;
  void sample_colours(const Volume& volume);
  MeshSpan reserve(MeshSize size) override;
  /// Runs `work` with `access_` set.
  void while_mapped(const std::function<void()>& work);
  MeshSpan span_at(MeshSize start, size_t surface);
  /// `write(i)` fills the next surface through `reserve`.
  void fill(size_t count, const Volume& volume, const std::function<Stored(size_t)>& write);
  void fill_mapped(size_t count, const Volume& volume, const std::function<Stored(size_t)>& write);
  /// For the surface that has just been written.
  Stored stored(const SurfaceReport& report, const PieceFilter& pieces, const Volume& volume);

  Device& device_;
  BufferSet& buffers_;
  uint64_t max_triangles_;
  /// Set while the buffers are mapped.
  std::optional<BufferSet::Access> access_;
  std::vector<Stored> surfaces_;
  MeshSize used_;
  bool grew_ = false;
  /// Whether they have been smoothed or simplified.
  bool is_finished_ = false;
  /// One for each surface that is being extracted, whose count goes into `counts_`.
  std::vector<Room> rooms_;
  Buffer counts_{device_.overhead_memory()};
  /// The surfaces and the direction that `sorted_indices` is for.
  std::optional<std::pair<std::vector<size_t>, Double3>> sorted_for_;
  /// What sorting holds of the budget.
  uint64_t sort_bytes_ = 0;
  /// Made anew to give their memory back.
  std::optional<SurfaceExtractor> extractor_;
  std::optional<PieceFinder> finder_;
  std::optional<DepthSorter> sorter_;
  std::optional<LightBaker> baker_;
};

}  // namespace inkvis
