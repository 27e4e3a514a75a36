#include "inkvis/labels/walls.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/labels/emitting.hpp"
#include "inkvis/labels/net_builder.hpp"
#include "inkvis/labels/wide.hpp"
#include "inkvis/streaming/slab_feed.hpp"

#ifdef __CUDACC__
#include "inkvis/labels/cuda_nodes.cuh"
#endif

namespace inkvis {
namespace labelling {
namespace {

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
    const auto start_triangles = [&](const Spotter& spotter) {
      const MeshSize size{net.size(), count_triangles(device, net, spotter)};
      check_size(size);
      emitter_.start(net, walls.resize(size));
    };
    if (request.smoothing == 0) {
      start_triangles({});
      return emitter_.wait();
    }
    const bool has_counted = relax(device, net, request, label_tables_, progress);
    try {
      restored = restore_volumes(device, net, request, label_tables_, has_counted, words, progress, start_triangles);
    } catch (...) {
      emitter_.wait();
      throw;
    }
    for_each(device, "labels: place", net.size(), wide(PlaceVertex{net, request.box.low}));
    emitter_.wait();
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

  Buffer tables_{sizeof(labelling::NetTables), device.overhead_memory()};
  labelling::LabelTables label_tables_{device.overhead_memory()};
  Scanner scanner_{device};
  labelling::TriangleEmitter emitter_{device};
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
