#include "inkvis/labels/walls.hpp"

#include <array>
#include "inkvis/core/assert.hpp"
#include "inkvis/device/scanner.hpp"
#include "inkvis/labels/net_builder.hpp"
#include "inkvis/labels/relaxing.hpp"
#include "inkvis/labels/wide.hpp"
#include "inkvis/streaming/slab_feed.hpp"

#ifdef __CUDACC__
#include "inkvis/labels/cuda_nodes.cuh"
#endif

namespace inkvis {
namespace labelling {
namespace {

/// A wall is cut along the diagonal between its even nodes, so an odd node has one triangle for each of its edges.
struct CountTriangles {
  const Node* odd_nodes;

  INKVIS_HD uint32_t count(uint64_t odd) const {
    look_ahead(odd_nodes + odd);
    return count_ones(odd_nodes[odd].pattern & (kOpened - 1));
  }
  INKVIS_HD uint64_t operator()(uint64_t odd) const { return count(odd); }
};

/// The triangle of a cell's edge. It runs from the cell to those across two faces, where the edge has other numbers.
struct EdgeTriangle {
  uint8_t faces[2], edges[2];
  uint8_t low, high;
};

INKVIS_HD constexpr EdgeTriangle work_out_triangle(int edge) {
  const auto byte = [](int value) { return static_cast<uint8_t>(value); };
  const int swaps = (first_face_of(edge) ^ second_face_of(edge)) & 1;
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

struct PlaceVertex {
  NetView net;
  Int3 low;

  INKVIS_HD void operator()(uint64_t number) const {
    const Site site = net.sites[number];
    const Node& node = net.nodes[number];
    look_ahead(&node), look_ahead(net.sites + number);
    net.sites[number] = Site::finished((site.cell() + low).as<float>() + (site.offset() - Float3{0.5F, 0.5F, 0.5F}),
                                       net.tables->patterns[node.pattern], node.pins);
  }
};

struct AppendTriangle {
  const uint32_t* from;
  uint32_t* to;
  uint32_t first_vertex;

  INKVIS_HD void operator()(uint64_t corner) const { to[corner] = from[corner] + first_vertex; }
};

void check_size(MeshSize size) {
  if (!kMaxMeshSize.holds(size)) throw TooLarge("the labels have too many walls for one mesh", {Shortage::Kind::mesh});
}

/// Calls `visit(voxels)`. `map` starts with that layer of the volume.
template <class Visit>
void visit_voxels(const VolumeView& map, int first_layer, Box box, Visit visit) {
  const int64_t row = map.extent.x, slice = row * map.extent.y;
  const int64_t origin = (box.low.z - first_layer) * slice + box.low.y * row + box.low.x;
  const auto as = [&]<class T>(T) {
    visit(Voxels<T>{static_cast<const T*>(map.samples), origin, row, slice, box.extent()});
  };
  if (map.type == SampleType::uint8) return as(uint8_t{});
  if (map.type == SampleType::uint16) return as(uint16_t{});
  INKVIS_ASSERT(map.type == SampleType::uint32);
  as(uint32_t{});
}

}  // namespace
}  // namespace labelling

class WallExtractor::Chain {
 public:
  using NetView = labelling::NetView;

  explicit Chain(Device& on) : device(on) { device.copy(tables_.data(), &labelling::net_tables(), tables_.size()); }

  /// Makes room for a net, whose sites are the vertices of `walls`.
  NetView reserve(uint64_t evens, uint64_t odds, Walls& walls) {
    labelling::check_size({evens + odds, 0});
    auto* sites = reinterpret_cast<labelling::Site*>(walls.resize({evens + odds, 0}).mesh.vertices);
    return {nodes.reserve_for<labelling::Node>(evens + odds), sites, evens, odds, tables_.as<labelling::NetTables>()};
  }

  /// The net of the layers of cells from `begin` up to `end`, with `earlier` nodes of each parity in those before.
  NetView build(const VolumeView& map, int first_layer, const WallRequest& request, int begin, int end,
                const uint64_t (&earlier)[2], Walls& walls) {
    using namespace labelling;
    const Box box = request.box;
    const Extent extent = box.extent() + Int3{1, 1, 1};
    // Links reach a layer further on each side.
    const int low = std::max(begin - 1, 0), high = std::min(end + 1, extent.z), row_words = divide_up(extent.x, 32);
    CellWords cells{nullptr, row_words, extent.y, low, Divider(row_words), Divider(extent.y)};
    const auto words_to = [&](int layer) { return cells.layer_words() * (layer - low); };
    if (words_to(high) > UINT32_MAX)
      throw TooLarge("the label map is too large for one piece", {Shortage::Kind::memory});
    cells.words = words.reserve_for<CellWord>(words_to(high));
    visit_voxels(map, first_layer, box, [&](auto voxels) { classify(voxels, cells, high - low); });

    uint64_t counts[2];
    for (int parity = 0; parity < 2; ++parity) {
      const auto number = [&](int from, int to, uint64_t first) {
        return scanner_.scan("labels: number", (words_to(to) - words_to(from)) / row_words,
                             NumberNodes{cells, words_to(from) / row_words, parity, static_cast<uint32_t>(first)});
      };
      // The layer before ends where these start, so it is counted before it is numbered.
      number(low, begin, earlier[parity] - number(low, begin, 0));
      counts[parity] = number(begin, end, earlier[parity]);
      number(end, high, earlier[parity] + counts[parity]);
    }
    const NetView net = reserve(counts[0], counts[1], walls);
    if (net.size() == 0) return net;
    visit_voxels(map, first_layer, box, [&]<class T>(Voxels<T> voxels) {
      make_nodes(NodeMaker<T>{voxels, cells, net, request.smoothing == 0, box.low}, words_to(begin), words_to(end),
                 earlier);
    });
    return net;
  }

  void finish(const NetView& net, const WallRequest& request, Walls& walls, Progress& progress) {
    using namespace labelling;
    INKVIS_ASSERT(request.highest <= kMostLabels);
    if (net.size() == 0) return;
    const CountTriangles counter{net.nodes + net.evens};
    const MeshSize size{net.size(), sum_each(device, "labels: count", net.odds, counter)};
    check_size(size);
    const WallSpan room = walls.resize(size);
    if (request.smoothing > 0) {
      relax(device, net, request, label_tables_, progress);
      // The indices take at least 18 bytes for each node.
      restored = restore_volumes(device, net, request, label_tables_, scanner_, room.mesh.indices, progress);
    }
    emit(EmitTriangles{counter, net, room});
    if (request.smoothing > 0) for_each(device, "labels: place", net.size(), wide(PlaceVertex{net, request.box.low}));
    device.wait();
  }

  Device& device;
  Buffer words{device.memory()}, nodes{device.memory()};
  uint32_t restored = 0;

 private:
  template <class T>
  void classify(const labelling::Voxels<T>& voxels, const labelling::CellWords& cells, int layers) {
#ifdef __CUDACC__
    if (cuda::Queue* queue = device.queue()) {
      using Classify = labelling::ClassifyByWarps<T>;
      labelling::CellWords strips = cells;
      strips.rows = divide_up(cells.rows, Classify::kRows);
      strips.by_rows = Divider(strips.rows);
      return for_each(*queue, "labels: classify", 32 * strips.layer_words() * layers, Classify{voxels, cells, strips});
    }
#endif
    labelling::classify_on_host(device, voxels, cells, layers);
  }

  /// Of the words from `begin` up to `end`.
  template <class T>
  void make_nodes(const labelling::NodeMaker<T>& maker, uint64_t begin, uint64_t end, const uint64_t (&earlier)[2]) {
    using namespace labelling;
#ifdef __CUDACC__
    if (cuda::Queue* queue = device.queue()) {
      const NetView& net = maker.net;
      for_each(*queue, "labels: list", divide_up<uint64_t>(end - begin, 32) * 32,
               ListSites{maker.cells,
                         begin,
                         end,
                         {net.sites, net.sites + net.evens},
                         {static_cast<uint32_t>(earlier[0]), static_cast<uint32_t>(earlier[1])}});
      return for_each(*queue, "labels: nodes", net.size(), MakeNode<T>{maker});
    }
#endif
    make_nodes_on_host(device, maker, begin, end, earlier);
  }

  void emit(const labelling::EmitTriangles& triangles) {
#ifdef __CUDACC__
    if (device.on_gpu())
      return scanner_.launch("labels: emit", labelling::emit_triangles, triangles.net.odds, triangles);
#endif
    scanner_.scan_on_host(divide_up(triangles.net.odds, labelling::EmitRuns::kRun), labelling::EmitRuns{triangles});
  }

  Buffer tables_{sizeof(labelling::NetTables), device.overhead_memory()};
  labelling::LabelTables label_tables_{device.overhead_memory()};
  Scanner scanner_{device};
};

WallExtractor::WallExtractor(Device& device) : chain_(std::make_unique<Chain>(device)) {}
WallExtractor::~WallExtractor() = default;

uint64_t WallExtractor::scratch_bytes() const { return chain_->words.size(); }
uint64_t WallExtractor::adjacency_bytes() const { return chain_->nodes.size(); }
uint32_t WallExtractor::restored_labels() const { return chain_->restored; }

void WallExtractor::extract(const VolumeView& map, const WallRequest& request, Walls& walls, Progress& progress) {
  chain_->finish(chain_->build(map, 0, request, 0, request.box.extent().z + 1, {0, 0}, walls), request, walls,
                 progress);
}

GatheredNet WallExtractor::gather(SlabFeed& feed, const WallRequest& request, Progress& progress,
                                  const std::function<void(const Slab&)>& also) {
  const Box box = request.box;
  Chain chain(feed.device());
  Walls sites(feed.device().memory());
  GatheredNet gathered;
  const auto keep = [&](std::vector<Buffer>& parts, const auto* items, uint64_t count) {
    const Buffer& part = parts.emplace_back(count * sizeof *items);
    if (count != 0) feed.device().copy(part.data(), items, part.size());
  };
  feed.run(box.low.z, box.high.z, progress, [&](const Slab& slab) {
    if (also) also(slab);
    const int last = (slab.high == box.high.z ? slab.high + 2 : slab.high) - box.low.z;
    for (int begin = slab.low - box.low.z, depth = last - begin; begin < last;) {
      try {
        const int end = std::min(begin + depth, last);
        const labelling::NetView net = chain.build(slab.view, slab.first, request, begin, end, gathered.counts, sites);
        for (int parity = 0; parity < 2; ++parity) {
          const uint64_t first = parity * net.evens, count = parity == 0 ? net.evens : net.odds;
          keep(gathered.nodes[parity], net.nodes + first, count);
          keep(gathered.sites[parity], net.sites + first, count);
          gathered.counts[parity] += count;
        }
        begin = end;
      } catch (const TooLarge& error) {
        if (depth == 1 || error.shortage().kind != Shortage::Kind::budget) throw;
        depth /= 2;
      }
      labelling::check_size({gathered.counts[0] + gathered.counts[1], 0});
    }
  });
  return gathered;
}

void WallExtractor::extract(const GatheredNet& gathered, const WallRequest& request, Walls& walls, Progress& progress) {
  const labelling::NetView net = chain_->reserve(gathered.counts[0], gathered.counts[1], walls);
  const auto send = [&](const std::vector<Buffer>(&parities)[2], void* start) {
    auto* place = static_cast<std::byte*>(start);
    for (const std::vector<Buffer>& parts : parities) {
      for (const Buffer& part : parts) {
        if (part.size() != 0) chain_->device.copy(place, part.data(), part.size());
        place += part.size();
      }
    }
  };
  send(gathered.nodes, net.nodes);
  send(gathered.sites, net.sites);
  chain_->finish(net, request, walls, progress);
}

Walls joined(Device& device, std::vector<Walls> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  MeshSize size, before;
  for (const Walls& part : parts) size = size + part.size;
  labelling::check_size(size);
  Walls all(device.memory());
  const WallSpan to = all.resize(size);
  for (const Walls& part : parts) {
    if (part.size.triangles == 0) continue;
    const WallSpan from = part.span();
    device.start_copy(to.mesh.vertices + before.vertices, from.mesh.vertices, part.size.vertices * sizeof(Vertex));
    device.start_copy(to.sides + before.triangles, from.sides, part.size.triangles * sizeof(WallSides));
    for_each(device, "labels: join", 3 * part.size.triangles,
             labelling::AppendTriangle{from.mesh.indices, to.mesh.indices + 3 * before.triangles,
                                       static_cast<uint32_t>(before.vertices)});
    before = before + part.size;
  }
  device.wait();
  return all;
}

}  // namespace inkvis
