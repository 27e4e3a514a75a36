// What to extract, and what came of it.
#pragma once

#include <optional>
#include <string_view>

#include "inkvis/analysis/brick_index.hpp"
#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/core/mesh.hpp"

namespace inkvis {

struct SurfaceRequest {
  /// In rescaled units.
  double level = 0;
  Inside inside = Inside::above;
  bool cap = false;
  std::optional<Box> crop;
  std::string_view strategy = kDefaultStrategy;
  /// The volume's index, if it has one. It changes the time, never the mesh.
  const BrickIndex* index = nullptr;
  /// Added to positions: where this volume lies in a larger one.
  Int3 offset;
  /// Uses the index even where reading straight through would be quicker.
  bool always_use_index = false;
  /// Without this, the default strategy on a GPU may compact bars of bricks in place of cells, which is quicker. The
  /// triangles are the same.
  bool lists_cells = true;
  /// It then does so even in a volume that is too small to gain by it.
  bool always_use_bars = false;

  Box box(Extent extent) const { return crop ? crop->within(Box::whole(extent)) : Box::whole(extent); }
};

/// In milliseconds; on CUDA, by the device's own clock.
struct StageTimes {
  double classify = 0;
  double select = 0;
  /// Caps included.
  double emit = 0;

  double total() const { return classify + select + emit; }
  StageTimes& operator+=(const StageTimes& more) {
    return *this = {classify + more.classify, select + more.select, emit + more.emit};
  }
};

struct SurfaceReport {
  uint64_t active_cells = 0;
  MeshSize size;
  /// The part of `size`, at its end, that closes the surface.
  MeshSize caps;
  /// These count each stage once, and leave out an attempt that only found the buffers too small.
  StageTimes milliseconds;
  int launches = 0;
  int host_waits = 0;
  uint64_t scratch_bytes = 0;
  bool used_index = false;
  /// The list of active cells in the device's memory, until its next extraction. Null if the strategy makes none.
  const uint64_t* cells = nullptr;
  bool used_bars = false;

  /// Adds counts and times, as for several surfaces.
  SurfaceReport& operator+=(const SurfaceReport& more) {
    active_cells += more.active_cells;
    size = size + more.size;
    milliseconds += more.milliseconds;
    return *this;
  }
};

namespace surface {

/// Throws Error for samples that are not aligned to their size, which would end a CUDA context.
void require_aligned(const VolumeView& volume);

/// Throws TooLarge if 32-bit indices cannot address the mesh.
void require_addressable(MeshSize size);

/// Whether skipping bricks beats reading the volume straight through.
bool index_pays(const SurfaceRequest& request, const StoredLevel& level);

}  // namespace surface
}  // namespace inkvis
