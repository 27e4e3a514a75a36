// One task's share of each stage of the CPU chain, compiled for several instruction sets.
#pragma once

#include <array>
#include <span>

#include "inkvis/surface/bit_plane.hpp"
#include "inkvis/surface/request.hpp"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::cpu {

/// The words of one tile that hold any surface.
struct TileWords {
  struct Word {
    uint32_t index;
    uint32_t active;
    uint16_t vertices;
    uint16_t triangles;
  };

  std::array<Word, surface::tuning::kCpuTileWords> words;
  uint32_t count;
  /// Cells, vertices and triangles.
  std::array<uint64_t, 3> totals;
};

/// Words after the plane's last that `find_words` reads, and ignores.
inline uint32_t selection_overhang(const surface::BitPlane& plane) { return plane.row_words + 65; }

struct Stages {
  /// The rows of samples in one row of bricks. `index` may be null.
  void (*classify)(const VolumeView&, const StoredLevel&, const BrickIndex* index, const surface::BitPlane&,
                   int brick_y, int brick_z);
  /// Looks at up to a tile of words.
  void (*find_words)(const surface::BitPlane&, uint32_t first, uint32_t count, TileWords& found);
  /// Writes first vertices from the given starts, and the flags if `list` has any, or else the list.
  void (*write_words)(const surface::BitPlane&, const TileWords& found, std::array<uint64_t, 3> start,
                      const surface::CellList& list);
  uint32_t (*count_triangles)(const surface::BitPlane&, const surface::CellId* cells, uint32_t count);
};

/// For the best instruction set that this processor has.
const Stages& best_stages();

/// Writes the outputs of some cells, whose triangles start at `first_triangle`.
void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const surface::BitPlane& plane,
          std::span<const surface::CellId> cells, uint32_t first_triangle, const MeshSpan& mesh);

}  // namespace inkvis::cpu
