// The CPU's own way to relax nodes, with vectors.
#include "inkvis/labels/relax_step.hpp"
#include "inkvis/labels/wide.hpp"

namespace inkvis::labelling {
namespace {

/// NetTables, laid out so that a node finds its entries in few instructions.
struct HostTables {
  /// For a bit for each of some faces.
  struct alignas(64) OfFaces {
    Lanes pull, share;
    /// All ones for each of those.
    uint32_t masks[kCellFaces];
  };
  struct alignas(32) OfCorners {
    Lanes bearing, limit;
  };
  OfFaces of_faces[1 << kCellFaces];
  OfCorners of_corners[8][256];

  static const HostTables& get() {
    static const HostTables tables(net_tables());
    return tables;
  }

 private:
  explicit HostTables(const NetTables& net) {
    for (uint32_t faces = 0; faces < std::size(of_faces); ++faces) {
      const float share = net.shares[faces];
      of_faces[faces] = {net.pulls[faces], {{share, share, share, share}}, {}};
      for (int face = 0; face < kCellFaces; ++face) of_faces[faces].masks[face] = 0 - (faces >> face & 1);
    }
    for (int pins = 0; pins < 8; ++pins) {
      for (int corners = 0; corners < 256; ++corners)
        of_corners[pins][corners] = {net.bearings[pins][corners], net.limits[pins][corners == 0 ? 1 : 0]};
    }
  }
};

void look_ahead_of(const Node& node, const Site& site, const Site* beside) {
  look_ahead(&node), look_ahead(&site), look_ahead(beside + node.next[3]), look_ahead(beside + node.next[4]);
}

/// A batch's inputs are gathered first, so that the arithmetic of one node need not wait for the loads of the next.
template <bool kHasPressures>
struct RelaxInVectors : RelaxStep {
  static constexpr uint64_t kBatch = 32;
  const HostTables* host;

  struct Gathered {
    uint64_t sums[kBatch];
    const HostTables::OfFaces* of_faces[kBatch];
  };

  void run(uint64_t begin, uint64_t end) const {
    // In place of one that it does not follow, a node reads the first site, and takes that off again.
    uint64_t corrections[1 << kCellFaces];
    for (uint32_t follows = 0; follows < std::size(corrections); ++follows)
      corrections[follows] = (count_ones(follows) - uint64_t{kCellFaces}) * beside[0].state;
    for (uint64_t first = begin; first < end; first += kBatch) {
      const uint64_t count = lesser(kBatch, end - first);
      Gathered in;
      const auto gather = [&](uint64_t i) {
        const Node& node = nodes[first + i];
        const HostTables::OfFaces& own = host->of_faces[node.follows];
        uint64_t sum = corrections[node.follows];
        INKVIS_UNROLL
        for (int face = 0; face < kCellFaces; ++face) sum += beside[node.across(face) & own.masks[face]].state;
        in.sums[i] = sum;
        in.of_faces[i] = &own;
      };
      for (uint64_t i = 0; i + 1 < count; i += 2) {
        look_ahead_of(nodes[first + i], sites[first + i], beside);
        gather(i), gather(i + 1);
      }
      for (uint64_t i = 0; i + 1 < count; i += 2) move_two(first + i, in.sums + i, in.of_faces + i);
      if (count % 2 != 0) move(end - 1, nodes[end - 1], sum_for(nodes[end - 1]));
    }
  }

  void move_two(uint64_t number, const uint64_t* sums, const HostTables::OfFaces* const* of_faces) const {
    using Four [[gnu::vector_size(16)]] = float;
    using Floats [[gnu::vector_size(32)]] = float;
    using Ints [[gnu::vector_size(32)]] = int32_t;
    using Shorts [[gnu::vector_size(16)]] = uint16_t;
    using Words [[gnu::vector_size(16)]] = uint64_t;
    using Wides [[gnu::vector_size(32)]] = uint16_t;
    using Longs [[gnu::vector_size(32)]] = uint64_t;
    const auto join = [](Floats& both, const Lanes& low, const Lanes& high) {
      both = __builtin_shufflevector(reinterpret_bits<Four>(low), reinterpret_bits<Four>(high), 0, 1, 2, 3, 4, 5, 6, 7);
    };
    const auto spread = [](Floats& both, uint64_t low, uint64_t high) {
      const auto lanes = reinterpret_cast<Shorts>(Words{low, high});
      const Wides wide = __builtin_shufflevector(lanes, Shorts{}, 0, 8, 1, 8, 2, 8, 3, 8, 4, 8, 5, 8, 6, 8, 7, 8);
      both = __builtin_convertvector(reinterpret_cast<Ints>(wide), Floats);
    };
    const Node &a = nodes[number], &b = nodes[number + 1];
    const HostTables::OfCorners &of_a = host->of_corners[a.pins][a.corners],
                                &of_b = host->of_corners[b.pins][b.corners];
    Floats sum, before, share, pull, bearing, most;
    spread(sum, sums[0], sums[1]);
    spread(before, sites[number].state, sites[number + 1].state);
    join(share, of_faces[0]->share, of_faces[1]->share);
    join(pull, of_faces[0]->pull, of_faces[1]->pull);
    join(bearing, of_a.bearing, of_b.bearing);
    join(most, of_a.limit, of_b.limit);

    before -= static_cast<float>(Site::kVoxel);
    const Floats mean = sum * share + pull;
    Floats pressure = __builtin_shufflevector(mean, mean, 3, 3, 3, 3, 7, 7, 7, 7);
    if (kHasPressures) {
      const float on_a = pressure_on(a), on_b = pressure_on(b);
      pressure += Floats{on_a, on_a, on_a, on_a, on_b, on_b, on_b, on_b};
    }
    Floats value = (mean + bearing * pressure - before) * weight + before;
    value = value < most ? value : most;
    value = value > -most ? value : -most;
    const auto whole = reinterpret_cast<Wides>(__builtin_convertvector(value + (Site::kVoxel + 0.5F), Ints));
    const auto states = reinterpret_cast<Longs>(
        __builtin_shufflevector(whole, whole, 0, 2, 4, 6, 0, 2, 4, 6, 8, 10, 12, 14, 8, 10, 12, 14));
    sites[number].state = states[0];
    sites[number + 1].state = states[2];
  }
};

}  // namespace

void relax_on_host(const RelaxStep& step, uint64_t begin, uint64_t end) {
  if (step.pressures != nullptr) return wide(RelaxInVectors<true>{step, &HostTables::get()}).run(begin, end);
  wide(RelaxInVectors<false>{step, &HostTables::get()}).run(begin, end);
}

}  // namespace inkvis::labelling
