// No CPU could predict which nodes of a list are junctions, so it sorts a batch by that first.
#pragma once

#include <span>
#include "inkvis/labels/net.hpp"
#include "inkvis/labels/wide.hpp"

namespace inkvis::labelling {

/// Calls `visit(item)` for at most kBatchNodes nodes, which are counted from `first`. The junctions come last, so the
/// labels across their faces have time to arrive.
template <class Visit>
void visit_junctions_last(const NetView& net, uint64_t first, std::span<const uint32_t> items, Visit visit) {
  for (const uint32_t item : items) look_ahead(net.nodes + first + item, 0);
  uint32_t plain[kBatchNodes], junctions[kBatchNodes];
  size_t plain_count = 0, junction_count = 0;
  for (const uint32_t item : items) {
    const size_t is_junction = net.nodes[first + item].is_junction() ? 1 : 0;
    plain[plain_count] = junctions[junction_count] = item;
    plain_count += 1 - is_junction, junction_count += is_junction;
  }
  for (const uint32_t item : std::span(junctions, junction_count)) net.look_across(first + item);
  for (const uint32_t item : std::span(plain, plain_count)) visit(item);
  for (const uint32_t item : std::span(junctions, junction_count)) visit(item);
}

}  // namespace inkvis::labelling
