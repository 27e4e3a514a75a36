#include "inkvis/labels/emitting.hpp"

#include <array>
#include "inkvis/labels/wide.hpp"

namespace inkvis::labelling {
namespace {

/// A wall is cut along the diagonal between its even nodes, so an odd node has one triangle for each of its edges.
struct CountTriangles {
  const Node* odd_nodes;

  INKVIS_HD uint32_t count(uint64_t odd) const {
    look_ahead(odd_nodes + odd);
    return count_ones(odd_nodes[odd].pattern & (kOpened - 1));
  }
};

struct CountAndSpot : CountTriangles {
  uint64_t evens;
  Spotter spotter;

  INKVIS_HD uint64_t operator()(uint64_t odd) const {
    const uint32_t triangles = count(odd);
    spotter(evens + odd, odd_nodes[odd]);
    return triangles;
  }
};

/// The triangle of a cell's edge. It runs from the cell to those across two faces, where the edge has other numbers.
struct EdgeTriangle {
  uint8_t faces[2], edges[2];
  uint8_t low, high;
};

INKVIS_HD constexpr EdgeTriangle work_out_triangle(int edge) {
  const auto byte = [](int value) { return static_cast<uint8_t>(value); };
  const int swaps = turns_back(edge) ? 1 : 0;
  EdgeTriangle made{{}, {}, byte(low_corner_of(edge)), byte(high_corner_of(edge))};
  made.faces[swaps] = byte(first_face_of(edge));
  made.edges[swaps] = byte(edge ^ 1);
  made.faces[1 - swaps] = byte(second_face_of(edge));
  made.edges[1 - swaps] = byte(edge ^ 2);
  return made;
}

INKVIS_HD EdgeTriangle triangle_of(int edge) {
#ifdef __CUDA_ARCH__
  return work_out_triangle(edge);
#else
  static constexpr auto kAll = [] {
    std::array<EdgeTriangle, kCellEdges> all{};
    for (int i = 0; i < kCellEdges; ++i) all[i] = work_out_triangle(i);
    return all;
  }();
  return kAll[edge];
#endif
}

/// From an entry of CellPattern::sheets to the bits of WallSides for a triangle's first corner.
INKVIS_HD uint64_t on_both_sides(uint32_t sheets) {
  constexpr auto kSpread = [](uint64_t both) { return ((both & 7) | (both >> 4 & 7) << 32) << 23; };
#ifdef __CUDA_ARCH__
  return kSpread(sheets);
#else
  static constexpr auto kAll = [kSpread] {
    std::array<uint64_t, 256> all{};
    for (uint64_t i = 0; i < all.size(); ++i) all[i] = kSpread(i);
    return all;
  }();
  return kAll[sheets];
#endif
}

struct EmitTriangles : CountTriangles {
  NetView net;
  WallSpan walls;

  INKVIS_HD void put(uint64_t odd, uint64_t triangle) const {
    write(odd, walls.mesh.indices + 3 * triangle, walls.sides + triangle);
  }

  INKVIS_HD void write(uint64_t odd, uint32_t* corners, WallSides* sides) const {
    const auto number = static_cast<uint32_t>(net.evens + odd);
    const Node node = odd_nodes[odd];
    look_ahead(net.nodes + node.next[3]), look_ahead(net.nodes + node.next[4]);
    look_ahead(corners), look_ahead(sides);
    const CellPattern* patterns = net.tables->patterns;
    const CellPattern& own = patterns[node.pattern];
    uint32_t labels[8], next[kCellFaces];
    const CellPattern* beside[kCellFaces];
    net.labels_of(number, node, labels);
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      next[face] = node.across(face) & -static_cast<int>(own.links >> face & 1);
      beside[face] = patterns + net.nodes[next[face]].pattern;
    }
    for_each_edge(node.pattern, [&](int edge) {
      const EdgeTriangle turn = triangle_of(edge);
      const uint32_t here = own.sheets[edge], first = beside[turn.faces[0]]->sheets[turn.edges[0]],
                     second = beside[turn.faces[1]]->sheets[turn.edges[1]];
      const uint64_t sheets = on_both_sides(here) + 8 * (on_both_sides(first) + 8 * on_both_sides(second));
      *corners++ = number;
      *corners++ = next[turn.faces[0]];
      *corners++ = next[turn.faces[1]];
      *sides++ = reinterpret_bits<WallSides>(sheets | labels[turn.low] | uint64_t{labels[turn.high]} << 32);
    });
  }
};

/// For a CPU, an item is a run of nodes.
struct EmitRuns {
  static constexpr uint64_t kRun = 16;
  EmitTriangles emit;

  struct Writer {
    const EmitTriangles* emit;
    uint64_t start;

    void run(uint64_t begin, uint64_t end) const {
      const EmitTriangles own = *emit;
      for (uint64_t odd = begin, triangle = start; odd < end; triangle += own.count(odd++)) own.put(odd, triangle);
    }
  };

  uint64_t end_of(uint64_t run) const { return lesser((run + 1) * kRun, emit.net.odds); }
  uint32_t count(uint64_t run) const {
    uint32_t sum = 0;
    for (uint64_t odd = run * kRun; odd < end_of(run); ++odd) sum += emit.count(odd);
    return sum;
  }
  void put(uint64_t run, uint64_t start) const { wide(Writer{&emit, start}).run(run * kRun, end_of(run)); }
};

#ifdef __CUDACC__
constexpr int kEmitThreads = detail::kScanThreads;

/// Scanner's kernel, but a warp gathers its triangles in shared memory, and writes them out in whole lines.
__global__ void __launch_bounds__(kEmitThreads, 4)
    emit_triangles(uint64_t odds, const __grid_constant__ EmitTriangles emit, compaction::Workspace workspace,
                   uint64_t* total) {
  // A node has four triangles on average, and twelve at most.
  constexpr uint32_t kRoom = 32 * 6;
  __shared__ uint32_t staged_corners[kEmitThreads / 32][3 * kRoom];
  __shared__ WallSides staged_sides[kEmitThreads / 32][kRoom];
  compaction::Reservation<kEmitThreads, compaction::Order::kept> tile(workspace);
  const uint64_t odd = static_cast<uint64_t>(tile.index()) * kEmitThreads + threadIdx.x;
  const uint32_t own = odd < odds ? emit.count(odd) : 0;
  const uint64_t start = tile.reserve(own, total), first = __shfl_sync(~0U, start, 0);
  const auto place = static_cast<uint32_t>(start - first);
  const uint32_t count = __shfl_sync(~0U, place + own, 31);
  uint32_t* corners = staged_corners[threadIdx.x / 32];
  WallSides* sides = staged_sides[threadIdx.x / 32];
  if (count > kRoom) {
    if (own != 0) emit.put(odd, start);
    return;
  }
  if (own != 0) emit.write(odd, corners + 3 * place, sides + place);
  __syncwarp();
  for (uint32_t i = threadIdx.x % 32; i < 3 * count; i += 32) emit.walls.mesh.indices[3 * first + i] = corners[i];
  for (uint32_t i = threadIdx.x % 32; i < count; i += 32) emit.walls.sides[first + i] = sides[i];
}
#endif

}  // namespace

uint64_t count_triangles(Device& device, const NetView& net, const Spotter& spotter) {
  return sum_each(device, "labels: count", net.odds, CountAndSpot{{net.nodes + net.evens}, net.evens, spotter});
}

void TriangleEmitter::start(const NetView& net, const WallSpan& walls) {
  const EmitTriangles triangles{{net.nodes + net.evens}, net, walls};
#ifdef __CUDACC__
  if (device_.on_gpu()) return scanner_.launch("labels: emit", emit_triangles, net.odds, triangles);
#endif
  scanner_.scan_on_host(divide_up(net.odds, EmitRuns::kRun), EmitRuns{triangles});
}

}  // namespace inkvis::labelling
