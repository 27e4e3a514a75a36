// The kernels of one round of collapses. Each vertex proposes its cheapest edge; the cheap proposals claim their ends;
// those that hold all the claims round them win; and the rings are written anew. Only .cu files may include this.
//
// No end of a winner is at or beside an end of another. So no triangle belongs to two winners, and each can be judged
// and carried out as if it were alone.
#pragma once

#include "inkvis/device/for_each.hpp"
#include "inkvis/mesh/collapse.hpp"

namespace inkvis::collapsing {

inline constexpr uint32_t kNoPartner = ~0U;

struct alignas(8) Proposal {
  /// Negative until it is made, and infinite if there is no edge to propose.
  float cost = -1;
  /// A bit for each slot of the ring whose edge was refused since the ring last changed.
  uint32_t refused : kMostNeighbours = 0;
  uint32_t slot : 5 = 0;
  /// Whether it is still in the running, in this round.
  uint32_t waits : 1 = 0;
};

struct Round {
  Patchwork mesh;
  Proposal* proposals;
  uint64_t* claims;
  /// Each end of a winner has the other. The lower is kept.
  uint32_t* partners;
  /// Where each winner's ends meet, by the one that is kept.
  Float3* targets;
  /// The vertices that a kernel is for.
  const uint32_t* list;

  INKVIS_HD Edge edge_of(uint32_t vertex) const { return {mesh, vertex, proposals[vertex].slot}; }
  INKVIS_HD uint32_t heir_of(uint32_t vertex) const { return lesser(vertex, partners[vertex]); }
  INKVIS_HD bool has_won(uint32_t vertex) const { return partners[vertex] != kNoPartner && partners[vertex] > vertex; }

  INKVIS_HD void refuse(uint32_t vertex) const {
    proposals[vertex] = {.refused = proposals[vertex].refused | 1U << proposals[vertex].slot};
  }

  /// Takes back a win.
  INKVIS_HD void part(uint32_t vertex) const {
    partners[partners[vertex]] = kNoPartner;
    partners[vertex] = kNoPartner;
  }

  /// Whether `holds` for all neighbours of both ends, which includes the ends.
  template <class Holds>
  INKVIS_HD bool all_round(uint32_t vertex, Holds holds) const {
    const Ring own = mesh.rings[vertex], other = mesh.rings[own[proposals[vertex].slot]];
    bool all = true;
    for (uint32_t slot = 0; all && slot < own.size; ++slot) all = holds(own[slot]);
    for (uint32_t slot = 0; all && slot < other.size; ++slot) all = holds(other[slot]);
    return all;
  }
};

/// An edge belongs to its lower end.
struct Propose : Round {
  static constexpr int kBlocks = 4;

  /// An edge whose mean square is above it has no chance of keeping to the tolerance.
  float most_square;
  /// Gives refused edges another chance, since their other ends may have changed.
  bool forgets;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    Proposal proposal = forgets ? Proposal{} : proposals[vertex];
    if (proposal.cost >= 0) return;
    proposal.cost = INFINITY;
    const Ring ring = mesh.rings[vertex];
    // Most edges are sound, so only winners are checked, until one here has been refused.
    const bool is_wary = proposal.refused != 0 || forgets;
    uint32_t own = 0;
    for (uint32_t slot = 0; slot < lesser(ring.size, kMostNeighbours); ++slot)
      own |= (ring[slot] > vertex ? 1U : 0U) << slot;
    for (own &= mesh.points[vertex].locked != 0 ? 0 : ~uint32_t{proposal.refused}; own != 0; own &= own - 1) {
      const uint32_t slot = lowest_bit(own);
      const Edge edge(mesh, vertex, slot);
      const Edge::Meeting meeting = is_wary ? edge.sound_meeting() : edge.meeting();
      if (meeting.cost < proposal.cost && meeting.mean_square <= most_square) {
        proposal.cost = meeting.cost;
        proposal.slot = slot;
      }
    }
    proposals[vertex] = proposal;
  }
};

/// Takes one cost from each run of `stride` vertices.
struct SampleCost : Round {
  uint64_t stride;
  float* costs;

  INKVIS_HD void operator()(uint64_t i) const { costs[i] = proposals[list[i * stride + scramble(i) % stride]].cost; }
};

struct ListCandidate : Round {
  float most_cost;
  uint32_t* candidates;

  INKVIS_HD uint32_t count(uint64_t item) const { return proposals[list[item]].cost <= most_cost ? 1 : 0; }

  INKVIS_HD void put(uint64_t item, uint64_t place) const {
    candidates[place] = list[item];
    proposals[list[item]].waits = 1;
  }
};

struct Ballot : Round {
  /// Counts up from 1, so that no claim needs clearing.
  uint32_t number;

  /// The higher wins, and no two are equal. Costs that vary smoothly would have few local minima, so those within a
  /// factor of four are ordered by a hash.
  INKVIS_HD uint64_t key_of(uint32_t vertex) const {
    const uint32_t cheapness = 255 - (reinterpret_bits<uint32_t>(proposals[vertex].cost) >> 24);
    uint32_t hash = (vertex ^ number * 0x85ebca6bU) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
    return uint64_t{number} << 40 | uint64_t{cheapness} << 32 | hash;
  }
};

struct Claim : Ballot {
  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    if (proposals[vertex].waits == 0) return;
    if (!all_round(vertex, [&](uint32_t other) { return partners[other] == kNoPartner; })) {
      proposals[vertex].waits = 0;
      return;
    }
    atomic_raise(claims + vertex, key_of(vertex));
    atomic_raise(claims + edge_of(vertex).gone, key_of(vertex));
  }
};

struct Win : Ballot {
  static constexpr int kBlocks = 4;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    if (proposals[vertex].waits == 0) return;
    const uint64_t key = key_of(vertex);
    if (claims[vertex] != key || !all_round(vertex, [&](uint32_t other) { return claims[other] <= key; })) return;
    const Edge edge = edge_of(vertex);
    const Edge::Meeting meeting = edge.sound_meeting();
    // One that turns out much dearer than it was proposed must queue again.
    if (!(meeting.cost <= 4 * proposals[vertex].cost)) {
      if (meeting.cost == INFINITY) return refuse(vertex);
      proposals[vertex].cost = meeting.cost;
    } else {
      targets[vertex] = meeting.at;
      partners[vertex] = edge.gone;
      partners[edge.gone] = vertex;
    }
    proposals[vertex].waits = 0;
  }
};

struct ListWinner : Round {
  uint32_t* winners;

  INKVIS_HD uint32_t count(uint64_t item) const { return has_won(list[item]) ? 1 : 0; }
  INKVIS_HD void put(uint64_t item, uint64_t place) const { winners[place] = list[item]; }
};

/// Of a list of winners, undoes those that are not needed to remove `wanted` triangles.
struct KeepToBudget : Round {
  uint64_t wanted;
  /// Set to what the others remove, if that is `wanted` or more.
  uint64_t* removed;

  INKVIS_HD uint32_t count(uint64_t item) const { return has_won(list[item]) ? edge_of(list[item]).triangles() : 0; }

  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    if (start >= wanted) return part(list[item]);
    if (const uint64_t end = start + count(item); end >= wanted) *removed = end;
  }
};

struct Merge : Round {
  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    if (!has_won(vertex)) return;
    const uint32_t gone = partners[vertex];
    const Point a = mesh.points[vertex], b = mesh.points[gone];
    const Float3 at = targets[vertex];
    mesh.quadrics[vertex] = mesh.quadrics[vertex].about(at - a.at) + mesh.quadrics[gone].about(at - b.at);
    mesh.points[vertex] = {at, uint32_t{a.pins} | b.pins, uint32_t{a.on_border} | b.on_border, 0};
  }
};

/// Writes each living vertex's ring into `entries`. It reads no ring but its own, and that of an end which has gone.
struct RewriteRing : Round {
  uint32_t* entries;

  /// This may be a few too many.
  INKVIS_HD uint32_t count(uint64_t item) const {
    const uint32_t vertex = list[item], partner = partners[vertex];
    if (partner < vertex) return 0;
    return mesh.rings[vertex].size + (partner != kNoPartner ? mesh.rings[partner].size : 0);
  }

  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    const uint32_t vertex = list[item];
    uint32_t* const ring = entries + start;
    uint32_t size = 0;
    bool has_changed = partners[vertex] != kNoPartner;
    const Proposal proposal = proposals[vertex];
    // An edge to a merged vertex only gets dearer, so a proposal for another edge stands.
    Proposal standing;
    if (has_changed) {
      edge_of(vertex).all_merged([&](uint32_t, uint32_t entry, uint32_t) { return ring[size++] = entry, true; });
    } else {
      const Ring old = mesh.rings[vertex];
      for (uint32_t slot = 0; slot < old.size; ++slot) {
        const uint32_t partner = partners[old[slot]];
        has_changed = has_changed || partner != kNoPartner;
        if (slot == proposal.slot && partner == kNoPartner && proposal.cost < INFINITY && proposal.refused == 0)
          standing = {.cost = proposal.cost, .slot = size};
        const uint32_t gap = old.entries[slot] & Ring::kGap;
        if (gap != 0 || partner != old[old.after(slot)]) ring[size++] = lesser(old[slot], partner) | gap;
      }
    }
    mesh.rings.places[vertex] = {static_cast<uint32_t>(start), size};
    if (!has_changed) return;
    const Float3 here = mesh.points[vertex].at;
    mesh.normals[vertex] = Ring{ring, size}.normal_sum([&](uint32_t other) { return mesh.points[other].at - here; });
    proposals[vertex] = standing;
  }
};

struct ListLiving : Round {
  uint32_t* living;

  INKVIS_HD uint32_t count(uint64_t item) const { return partners[list[item]] > list[item] ? 1 : 0; }

  INKVIS_HD void put(uint64_t item, uint64_t place) const {
    living[place] = list[item];
    partners[list[item]] = kNoPartner;
  }
};

}  // namespace inkvis::collapsing
