#include "inkvis/labels/fan_batch.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace inkvis::labelling {
namespace {

/// For a bit at some corners: all ones at each of those.
constexpr auto kCornerMasks = [] {
  std::array<std::array<int8_t, 8>, 256> masks{};
  for (int corners = 0; corners < 256; ++corners) {
    for (int corner = 0; corner < 8; ++corner) masks[corners][corner] = static_cast<int8_t>(-(corners >> corner & 1));
  }
  return masks;
}();

template <class T>
uint32_t word_of(const T& item, size_t number) {
  uint32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const std::byte*>(&item) + number * sizeof word, sizeof word);
  return word;
}

/// No CPU could predict which nodes are junctions, or how many parts they have, so no loop here branches on that.
///
/// Node `i` has entry `i` for its second label. Entry `count + i` is for its first, and begins with all the other
/// corners. A junction's further parts are then split off from that.
template <class Fans, bool kIsRun>
class WeighBatch {
 public:
  static constexpr bool kHasLongVectors = true;
  using Batch = FanBatch<Fans>;

  WeighBatch(const NetView& net, const Node* nodes, const Site* sites, Batch& batch)
      : net_(net), nodes_(nodes), sites_(sites), batch_(&batch) {}

  void run(uint64_t begin, uint64_t end) const {
    const auto count = static_cast<int>(end - begin);
    Room room;
    unpack(count, room, *batch_);
    size_t waiting = gather(count, room, *batch_);
    look_up_parts(waiting, room, *batch_);
    work_out(count, room, *batch_);
    while (waiting > 0) waiting = split_off(count, waiting, room, *batch_);
  }

 private:
  using Sum = typename Fans::Sum;

  /// Each array but the last goes by the node.
  struct Room {
    alignas(64) uint32_t across[kCellFaces][kBatchNodes], first_labels[kBatchNodes], patterns[kBatchNodes];
    Site::Halves own_states[kBatchNodes], states[kCellFaces][kBatchNodes];
    Sum by_corner[8][kBatchNodes];
    /// The junctions that have parts left. The lowest byte is CellParts::faces of those, and above it is the node.
    uint32_t waiting[kBatchNodes];
  };

  /// GCC makes vectors of these loops only if all their loads are of whole words of one size.
  void unpack(int count, Room& __restrict room, Batch& __restrict out) const {
    for (int i = 0; i < count; ++i) {
      const Node& node = nodes_[i];
      const uint32_t shape = word_of(node, 0), corners = shape >> NodeShape::kCornersAt;
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face)
        room.across[face][i] = node.across(face) & ((shape & edges_of(face)) != 0 ? ~0U : 0);
      room.patterns[i] = shape % kOpened, room.first_labels[i] = node.labels[0];
      out.labels[i] = node.labels[1], out.corners[i] = corners;
      out.pins[i] = (shape >> NodeShape::kPinsAt & 7) | (corners == 0 ? Batch::kJunction : 0);
    }
    for (int i = 0; i < count; ++i) {
      out.columns[i] = static_cast<int>(word_of(sites_[i], 0) & bits_below(Site::kCellBits));
      room.own_states[i].low = word_of(sites_[i], 2), room.own_states[i].high = word_of(sites_[i], 3);
    }
  }

  /// Reads the neighbours' states, lists the junctions, and returns how many those are.
  size_t gather(size_t count, Room& room, const Batch& out) const {
    size_t junctions = 0;
    const Site* evens = net_.sites;
    const auto take = [&](size_t i) {
      INKVIS_UNROLL
      for (int face = 0; face < kCellFaces; ++face)
        room.states[face][i] = Site::halves(evens[room.across[face][i]].state);
      room.waiting[junctions] = static_cast<uint32_t>(i << 8);
      junctions += out.pins[i] / Batch::kJunction;
    };
    for (size_t i = 0; i + 1 < count; i += 2) {
      if (kIsRun) {
        look_ahead(nodes_ + i, kBatchNodes * sizeof(Node)), look_ahead(sites_ + i, kBatchNodes * sizeof(Site));
        for (int face = 3; face < kCellFaces; ++face) look_ahead(evens + nodes_[i].across(face));
      }
      take(i), take(i + 1);
    }
    if (count % 2 != 0) take(count - 1);
    return junctions;
  }

  void look_up_parts(size_t junctions, Room& room, Batch& out) const {
    for (uint32_t& junction : std::span(room.waiting, junctions)) {
      const size_t i = junction >> 8;
      const CellParts parts = net_.tables->parts[room.patterns[i]];
      out.corners[i] = parts.highest;
      junction |= parts.faces;
      // Few have more than two further parts.
      look_ahead(net_.nodes + room.across[lowest_bit(parts.faces)][i], 0);
      look_ahead(net_.nodes + room.across[std::bit_width(parts.faces) - 1][i], 0);
    }
  }

  void work_out(int count, Room& __restrict room, Batch& __restrict out) const {
    for (int i = 0; i < count; ++i) {
      // As in `unpack`, each word is read by itself.
      const auto read = [](const Site::Halves& state) { return Site::Halves{state.low, state.high}; };
      const auto state_across = [&](int face) { return read(room.states[face][i]); };
      Sum gains[8] = {};
      Fans::round(out.columns[i], read(room.own_states[i]), state_across).add_gains(gains);
      INKVIS_UNROLL
      for (int corner = 1; corner < 7; ++corner) room.by_corner[corner][i] = gains[corner];
      out.gains[i] = sum_over(out.corners[i], [&](int corner) { return gains[corner]; });
    }
#pragma GCC ivdep
    for (int i = 0; i < count; ++i) {
      out.labels[count + i] = room.first_labels[i];
      out.corners[count + i] = out.corners[i] ^ 0xff, out.gains[count + i] = 0 - out.gains[i];
      out.columns[count + i] = out.columns[i], out.pins[count + i] = out.pins[i];
    }
    out.size = 2 * count;
  }

  /// Takes one part of each waiting node from its first label. Returns how many still wait.
  size_t split_off(size_t count, size_t waiting, Room& room, Batch& out) const {
    size_t left = 0, entry = out.size;
    for (const uint32_t junction : std::span(room.waiting, waiting)) {
      const size_t i = junction >> 8, face = lowest_bit(junction);
      const uint32_t rest = junction & (junction - 1), corners = net_.tables->parts[room.patterns[i]].corners[face];
      Sum gain = 0;
      INKVIS_UNROLL
      for (int corner = 1; corner < 7; ++corner)
        gain += room.by_corner[corner][i] & static_cast<Sum>(kCornerMasks[corners][corner]);
      out.labels[entry] = net_.nodes[room.across[face][i]].label_at(face % 2 == 0 ? 7 : 0);
      out.corners[entry] = corners, out.corners[count + i] ^= corners;
      out.gains[entry] = gain, out.gains[count + i] -= gain;
      out.columns[entry] = out.columns[i], out.pins[entry] = out.pins[i];
      ++entry;
      room.waiting[left] = rest;
      left += (rest & 0xff) != 0 ? 1 : 0;
    }
    out.size = static_cast<int>(entry);
    return left;
  }

  NetView net_;
  const Node* nodes_;
  const Site* sites_;
  Batch* batch_;
};

}  // namespace

template <class Fans>
void FanBatch<Fans>::weigh(const NetView& net, uint64_t begin, uint64_t end) {
  const uint64_t first = net.evens + begin;
  wide(WeighBatch<Fans, true>(net, net.nodes + first, net.sites + first, *this)).run(begin, end);
}

template <class Fans>
void FanBatch<Fans>::weigh(const NetView& net, std::span<const uint32_t> odds) {
  const Node* odd_nodes = net.nodes + net.evens;
  const Site* odd_sites = net.sites + net.evens;
  for (const uint32_t odd : odds) look_ahead(odd_nodes + odd, 0), look_ahead(odd_sites + odd, 0);
  Node nodes[kBatchNodes];
  Site sites[kBatchNodes];
  for (size_t i = 0; i < odds.size(); ++i) nodes[i] = odd_nodes[odds[i]], sites[i] = odd_sites[odds[i]];
  wide(WeighBatch<Fans, false>(net, nodes, sites, *this)).run(0, odds.size());
}

template struct FanBatch<FineFans>;
template struct FanBatch<RoughFans>;

}  // namespace inkvis::labelling
