// Extraction by bars, for a mesh that needs no order, caps or list of cells.
//
// A bar is a run of four bricks: 32 x 8 x 8 samples, or 64 words of the bit plane. Selection compacts the bars that the
// surface passes through, and hands each on with its bits. Two warps then emit a bar from shared memory. A list of
// cells follows the volume's rows, where neighbours in the list share little; a bar's cells share nearly everything.
//
// A bar's cells reach one sample into the next bars, so it carries 9 x 9 rows, and the bit that follows each. It owns
// the vertices of its own 64 words. Those are numbered word by word, and within a word by axis and then by bit.
#pragma once

#include "inkvis/surface/cuda/stages.cuh"

namespace inkvis::cuda::bars {

using namespace compaction;
using namespace surface;

inline constexpr int kSide = kBrickSide + 1;
inline constexpr int kRows = kSide * kSide;
inline constexpr int kWords = kBrickSide * kBrickSide;
/// The rows come in three parts of three slices, so that a warp has a lane for each row of a part.
inline constexpr int kParts = 3;
inline constexpr int kPartRows = kRows / kParts;

struct alignas(16) ActiveBar {
  uint32_t number;
  uint32_t first_triangle;
  /// Makes it whole sectors.
  uint32_t padding[2];
  /// Each part's rows, and then a word of their next bits.
  uint32_t parts[kParts][kPartRows + 1];
};

/// Where one word's vertices start among its bar's, by axis.
struct WordVertices {
  uint32_t bits;

  __device__ static WordVertices from(uint32_t first, const uint32_t (&crossed)[3]) {
    const uint32_t before_y = count_bits(crossed[0]);
    return {first | before_y << 16 | (before_y + count_bits(crossed[1])) << 24};
  }
  __device__ uint32_t first(int axis) const {
    return (bits & 0xffff) + (axis == 0 ? 0 : bits >> (8 + 8 * axis) & 0xff);
  }
};

/// Blocks take their places from these. The L2 cache serves one line's atomics in turn, so each has a line to itself,
/// and no block finds out whether it is the last, as a Reservation's do; that took as long as all the rest. So each
/// selection clears the next one's.
struct Totals {
  alignas(128) unsigned long long bars;
  alignas(128) unsigned long long cells;
  alignas(128) unsigned long long vertices;
  alignas(128) unsigned long long triangles;
};

/// Selection's output, in the device's memory. Bars are numbered with x running fastest.
struct Bars {
  /// With the index, a few of these may turn out to hold no surface.
  ActiveBar* active = nullptr;
  uint32_t capacity = 0;
  /// One for each bar, and one for each of its words. They are set only for active bars.
  uint32_t* first_vertex = nullptr;
  WordVertices* words = nullptr;
  Totals* totals = nullptr;
  Totals* next_totals = nullptr;
  Extent extent;
  uint32_t count;
  Divider by_row;
  Divider by_column;

  /// Sets only the sizes.
  explicit Bars(const BitPlane& plane)
      : extent{static_cast<int>(plane.row_words), divide_up(plane.extent.y, kBrickSide),
               divide_up(plane.extent.z, kBrickSide)},
        count(static_cast<uint32_t>(sample_count(extent))),
        by_row(extent.x),
        by_column(extent.y) {}

  /// A bar's first sample.
  __device__ Int3 start(uint32_t bar) const {
    const uint32_t row = by_row.divide(bar), z = by_column.divide(row);
    return Vec3<uint32_t>{bar - row * extent.x, row - z * extent.y, z}.as<int>() *
           Int3{kWordBits, kBrickSide, kBrickSide};
  }
};

/// A lane takes words 2 * lane and the next, which are neighbours along y. This is the row of the first.
__device__ __forceinline__ uint32_t own_row() { return 2 * lane_index() + lane_index() / 4; }

/// The cells of the lane's first or second word. `row(r)` gives a row's bits, and those that follow them.
template <class Row>
__device__ __forceinline__ WordCells own_cells(int word, Int3 bar_start, const Box& box, Row row) {
  uint32_t bits[4], next[4];
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    const uint2 both = row(own_row() + word + (r & 1) + (r >> 1) * kSide);
    bits[r] = both.x;
    next[r] = both.y;
  }
  const auto lane = static_cast<int>(lane_index());
  return {bits, next, bar_start + Int3{0, lane % 4 * 2 + word, lane / 4}, box};
}

/// Reads the plane's bits, which `classify` has written.
void select(const Selection& selection, const Bars& bars, Queue& queue);

/// Needs no plane: it classifies the bricks that the level passes through itself.
void select_with_index(const VolumeView& volume, const StoredLevel& level, const BrickIndex& index,
                       const Selection& selection, const Bars& bars, Queue& queue);

/// Writes nothing unless both the bars and the mesh fit. Unused capacity costs a little time.
void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection, const Bars& bars,
          const CaseTable* cases, const MeshSpan& mesh, Queue& queue);

}  // namespace inkvis::cuda::bars
