#include "inkvis/lab/cpu/strategies.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

#include "inkvis/lab/cpu/arrays.hpp"
#include "inkvis/lab/rivals.hpp"

namespace inkvis::cpu {
namespace {

template <class Body>
void for_each_tile(const Producer& producer, Body body) {
  tbb::parallel_for(uint64_t{0}, Tile::count_in(producer), [&](uint64_t tile) { body(Tile(producer, tile), tile); });
}

/// Each tile's start, and then the total.
std::vector<uint64_t> scan_tiles(const Producer& producer) {
  std::vector<uint64_t> starts(Tile::count_in(producer) + 1);
  for_each_tile(producer, [&](const Tile& tile, uint64_t i) { starts[i] = tile.kept(); });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint64_t{0});
  return starts;
}

uint64_t list_serially(const Producer& producer, const ItemList& list, std::byte* /*scratch*/) {
  uint64_t count = 0;
  for (uint64_t i = 0; i < Tile::count_in(producer); ++i) Tile(producer, i).write(list, [&] { return count++; });
  return count;
}

uint64_t list_by_scan(const Producer& producer, const ItemList& list, std::byte* /*scratch*/) {
  const std::vector<uint64_t> starts = scan_tiles(producer);
  for_each_tile(producer, [&](const Tile& tile, uint64_t i) { tile.write_from(list, starts[i]); });
  return starts.back();
}

uint64_t list_by_atomics(const Producer& producer, const ItemList& list, std::byte* /*scratch*/) {
  std::atomic<uint64_t> count = 0;
  for_each_tile(producer, [&](const Tile& tile, uint64_t) {
    tile.write(list, [&] { return count.fetch_add(1, std::memory_order_relaxed); });
  });
  return count;
}

template <Ordering kOrdering>
uint64_t list_in_one_pass(const Producer& producer, const ItemList& list, std::byte* /*scratch*/) {
  return list_by_ink(producer, list, kOrdering);
}

constexpr Strategy kStrategies[] = {
    {{"serial", "One thread walks all the items and appends as it goes.", kAfterKernel, Ordering::kept,
      "uses one thread"},
     &kCellsSerially,
     keep_serially,
     list_serially},
    {{"scan", "Threads count chunks; the chunk totals are scanned; threads write the chunks.", kAfterKernel,
      Ordering::kept, "counts in one pass and writes in a second"},
     &kCellsByScan,
     keep_by_scan,
     list_by_scan},
    {{"sort", "Sorts all items by their flag with one stable, parallel radix pass.", kAfterKernel, Ordering::kept,
      "moves every item, kept or not"},
     &kCellsBySort,
     keep_by_sort,
     list_by_sort,
     sort_scratch},
    {{"atomic", "Every item takes its place with an atomic add of its own.", kInKernel, Ordering::none,
      "makes an atomic add for every item"},
     &kCellsByAtomics,
     keep_by_atomics,
     list_by_atomics},
    {{"ink-collate", "A thread counts a block, and takes its range in one atomic step.", kInKernel,
      Ordering::within_block, "makes each block wait for its turn at the counter"},
     nullptr,
     keep_by_collating,
     list_in_one_pass<Ordering::within_block>},
    {{"ink-compact", "A thread counts a block, and takes its range after the block before it.", kInKernel,
      Ordering::kept, "waits for earlier blocks to keep order"},
     nullptr,
     keep_in_one_pass,
     list_in_one_pass<Ordering::kept>},
    {{"atomic-tuned", "A thread makes one atomic add for up to 32 items.", kInKernel, Ordering::none,
      "makes an atomic add for every thread", "atomic"},
     &kWordsByAtomics,
     keep_words_by_atomics,
     list_by_atomics},
};

}  // namespace

uint64_t list_by_sort(const Producer& producer, const ItemList& list, std::byte* scratch) {
  const std::vector<uint64_t> starts = scan_tiles(producer);
  auto* indices = reinterpret_cast<uint32_t*>(scratch);
  for_each_tile(producer, [&](const Tile& tile, uint64_t i) { tile.split(indices, starts[i], starts.back()); });
  tbb::parallel_for(uint64_t{0}, std::min(starts.back(), list.capacity),
                    [&](uint64_t i) { list.items[i] = Tile::name(producer.names, indices[i]); });
  return starts.back();
}

uint64_t sort_scratch(uint64_t items) {
  const bool numberable = items <= std::numeric_limits<uint32_t>::max();
  return numberable ? divide_up<uint64_t>(items, 32) * 32 * sizeof(uint32_t) : std::numeric_limits<uint64_t>::max() / 2;
}

std::span<const Strategy> strategies() { return kStrategies; }

const Strategy& strategy_named(std::string_view name) {
  for (const Strategy& strategy : kStrategies) {
    if (strategy.info.name == name) return strategy;
  }
  refuse_strategy(name, lab::strategies(false));
}

}  // namespace inkvis::cpu
