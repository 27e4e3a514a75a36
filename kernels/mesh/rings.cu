#include "inkvis/mesh/rings.hpp"

#include "inkvis/core/error.hpp"
#include "inkvis/device/scanner.hpp"

namespace inkvis {
namespace {

/// A triangle as one of its vertices sees it.
struct alignas(8) Wedge {
  uint32_t from, to;

  INKVIS_HD bool precedes(Wedge other) const { return from != other.from ? from < other.from : to < other.to; }
};

/// Counts each vertex's wedges into its size. With `wedges`, it also puts them after the vertex's start.
struct DealWedges {
  const uint32_t* indices;
  RingPlace* places;
  Wedge* wedges;

  INKVIS_HD void deal(uint32_t vertex, Wedge wedge) const {
    const uint32_t slot = atomic_add(&places[vertex].size, 1U);
    if (wedges != nullptr) wedges[places[vertex].start + slot] = wedge;
  }

  INKVIS_HD void operator()(uint64_t triangle) const {
    const uint32_t a = indices[3 * triangle], b = indices[3 * triangle + 1], c = indices[3 * triangle + 2];
    if (a == b || b == c || c == a) return;
    deal(a, {b, c});
    deal(b, {c, a});
    deal(c, {a, b});
  }
};

struct PlaceWedges {
  RingPlace* places;

  INKVIS_HD uint32_t count(uint64_t vertex) const { return places[vertex].size; }
  INKVIS_HD void put(uint64_t vertex, uint64_t start) const { places[vertex] = {static_cast<uint32_t>(start), 0}; }
};

INKVIS_HD bool ends_fan(const Wedge* own, uint32_t i, uint32_t size) {
  return own[i].to != own[i + 1 == size ? 0 : i + 1].from;
}

INKVIS_HD uint32_t gaps_among(const Wedge* own, uint32_t size) {
  uint32_t gaps = 0;
  for (uint32_t i = 0; i < size; ++i) gaps += ends_fan(own, i, size) ? 1 : 0;
  return gaps;
}

/// Sorts a vertex's wedges into fans, in an order that does not depend on how they came, and counts the gaps.
struct ChainWedges {
  const RingPlace* places;
  Wedge* wedges;
  uint64_t* all_gaps;

  /// Of the wedges from `first` on, the one to start a fan with: the lowest that follows no other, or else the lowest.
  INKVIS_HD static uint32_t opening(const Wedge* own, uint32_t first, uint32_t size) {
    uint32_t lowest = first, imbalance = 0;
    for (uint32_t i = first; i < size; ++i) {
      imbalance += own[i].from - own[i].to;
      if (own[i].precedes(own[lowest])) lowest = i;
    }
    uint32_t open = size;
    for (uint32_t i = first; imbalance != 0 && i < size; ++i) {
      bool follows = false;
      for (uint32_t j = first; j < size; ++j) follows = follows || own[j].to == own[i].from;
      if (!follows && (open == size || own[i].precedes(own[open]))) open = i;
    }
    return open != size ? open : lowest;
  }

  INKVIS_HD void operator()(uint64_t vertex) const {
    Wedge* own = wedges + places[vertex].start;
    const uint32_t size = places[vertex].size;
    for (uint32_t i = 0; i < size; ++i) {
      uint32_t next = size;
      for (uint32_t j = i; i > 0 && j < size; ++j) {
        if (own[j].from == own[i - 1].to && (next == size || own[j].precedes(own[next]))) next = j;
      }
      if (next == size) next = opening(own, i, size);
      const Wedge chosen = own[next];
      own[next] = own[i];
      own[i] = chosen;
    }
    if (const uint64_t gaps = gaps_among(own, size); gaps != 0) atomic_add(all_gaps, gaps);
  }
};

struct WriteRing {
  RingPlace* places;
  const Wedge* wedges;
  uint32_t* entries;

  INKVIS_HD uint32_t count(uint64_t vertex) const {
    return places[vertex].size + gaps_among(wedges + places[vertex].start, places[vertex].size);
  }

  INKVIS_HD void put(uint64_t vertex, uint64_t start) const {
    const Wedge* own = wedges + places[vertex].start;
    const uint32_t size = places[vertex].size;
    uint64_t end = start;
    for (uint32_t i = 0; i < size; ++i) {
      entries[end++] = own[i].from;
      if (ends_fan(own, i, size)) entries[end++] = own[i].to | Ring::kGap;
    }
    places[vertex] = {static_cast<uint32_t>(start), static_cast<uint32_t>(end - start)};
  }
};

}  // namespace

Rings::Rings(Device& device, const MeshSpan& mesh) : places(device.memory()), entries(device.memory()) {
  const auto [vertices, triangles] = mesh.size;
  if (vertices == 0) return;
  auto* own = places.reserve_for<RingPlace>(vertices);
  device.fill(own, 0, places.size());
  for_each(device, "rings: count", triangles, DealWedges{mesh.indices, own, nullptr});
  Scanner scanner(device);
  const uint64_t corners = scanner.scan("rings: place", vertices, PlaceWedges{own});
  const Buffer wedges(corners * sizeof(Wedge), device.memory());
  for_each(device, "rings: deal", triangles, DealWedges{mesh.indices, own, wedges.as<Wedge>()});
  auto* gaps = device.temporary().reserve_for<uint64_t>(1);
  device.fill(gaps, 0, sizeof *gaps);
  for_each(device, "rings: chain", vertices, ChainWedges{own, wedges.as<Wedge>(), gaps});
  const uint64_t size = corners + device.download(gaps, 1)[0];
  if (size > UINT32_MAX) throw TooLarge("the mesh has too many edges to be finished", {Shortage::Kind::mesh});
  scanner.scan("rings: write", vertices, WriteRing{own, wedges.as<Wedge>(), entries.reserve_for<uint32_t>(size)});
}

}  // namespace inkvis
