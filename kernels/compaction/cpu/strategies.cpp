#include "inkvis/compaction/cpu/strategies.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <thread>

#include "inkvis/core/error.hpp"
#include "inkvis/core/portable.hpp"

namespace inkvis::cpu {
namespace {

constexpr uint32_t kMaxTileWords = 4096;

/// One tile's masks, produced on construction.
class Tile {
 public:
  static uint64_t count_in(const Producer& producer) { return divide_up<uint64_t>(producer.words, size_in(producer)); }

  Tile(const Producer& producer, uint64_t tile)
      : names_(producer.names),
        first_(tile * size_in(producer)),
        words_(static_cast<uint32_t>(std::min<uint64_t>(size_in(producer), producer.words - first_))) {
    producer.produce(first_, words_, keep_.data());
  }

  uint64_t kept() const {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < words_; ++i) sum += keep_[i] != 0 ? count_bits(keep_[i]) : 0;
    return sum;
  }

  /// Lists each kept item at `next_place()`.
  template <class NextPlace>
  void write(const ItemList& list, NextPlace next_place) const {
    for (uint32_t i = 0; i < words_; ++i) {
      for (uint32_t keep = keep_[i]; keep != 0; keep &= keep - 1) {
        const uint64_t item = (first_ + i) * 32 + lowest_bit(keep);
        if (const uint64_t place = next_place(); place < list.capacity) list.items[place] = name(names_, item);
      }
    }
  }

  void write_from(const ItemList& list, uint64_t place) const {
    write(list, [&] { return place++; });
  }

  /// Writes every index: kept ones from place `front`, the others from their own run of the `kept_in_all` after.
  void split(uint32_t* indices, uint64_t front, uint64_t kept_in_all) const {
    uint64_t back = kept_in_all + first_ * 32 - front;
    for (uint32_t i = 0; i < words_; ++i) {
      for (uint32_t bit = 0; bit < 32; ++bit) {
        const uint32_t kept = keep_[i] >> bit & 1;
        indices[kept != 0 ? front : back] = static_cast<uint32_t>((first_ + i) * 32 + bit);
        front += kept;
        back += 1 - kept;
      }
    }
  }

  static uint64_t name(const uint64_t* names, uint64_t item) { return names != nullptr ? names[item] : item; }

 private:
  static uint32_t size_in(const Producer& producer) { return std::min(producer.tile_words, kMaxTileWords); }

  const uint64_t* names_;
  uint64_t first_;
  uint32_t words_;
  std::array<uint32_t, kMaxTileWords> keep_;
};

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

uint64_t list_serially(const Producer& producer, const ItemList& list, Buffer& /*scratch*/) {
  uint64_t count = 0;
  for (uint64_t i = 0; i < Tile::count_in(producer); ++i) Tile(producer, i).write(list, [&] { return count++; });
  return count;
}

uint64_t list_by_scan(const Producer& producer, const ItemList& list, Buffer& /*scratch*/) {
  const std::vector<uint64_t> starts = scan_tiles(producer);
  for_each_tile(producer, [&](const Tile& tile, uint64_t i) { tile.write_from(list, starts[i]); });
  return starts.back();
}

uint64_t list_by_sort(const Producer& producer, const ItemList& list, Buffer& scratch) {
  const std::vector<uint64_t> starts = scan_tiles(producer);
  auto* indices = scratch.as<uint32_t>();
  for_each_tile(producer, [&](const Tile& tile, uint64_t i) { tile.split(indices, starts[i], starts.back()); });
  tbb::parallel_for(uint64_t{0}, std::min(starts.back(), list.capacity),
                    [&](uint64_t i) { list.items[i] = Tile::name(producer.names, indices[i]); });
  return starts.back();
}

uint64_t list_by_atomics(const Producer& producer, const ItemList& list, Buffer& /*scratch*/) {
  std::atomic<uint64_t> count = 0;
  for_each_tile(producer, [&](const Tile& tile, uint64_t) {
    tile.write(list, [&] { return count.fetch_add(1, std::memory_order_relaxed); });
  });
  return count;
}

template <Ordering kOrdering>
uint64_t list_in_one_pass(const Producer& producer, const ItemList& list, Buffer& /*scratch*/) {
  SinglePass pass(Tile::count_in(producer), kOrdering);
  pass.run([&](uint64_t i) {
    const Tile tile(producer, i);
    tile.write_from(list, pass.place(i, {tile.kept()})[0]);
  });
  return pass.totals()[0];
}

uint64_t no_scratch(uint64_t /*items*/) { return 0; }

uint64_t sort_scratch(uint64_t items) {
  const bool numberable = items <= std::numeric_limits<uint32_t>::max();
  return numberable ? divide_up<uint64_t>(items, 32) * 32 * sizeof(uint32_t) : std::numeric_limits<uint64_t>::max() / 2;
}

constexpr Strategy kStrategies[] = {
    {{"serial", "One thread walks all the flags and appends as it goes.", false, Ordering::kept},
     no_scratch,
     list_serially},
    {{"scan", "Threads count chunks of flags; the chunk totals are scanned; threads scatter.", false, Ordering::kept},
     no_scratch,
     list_by_scan},
    {{"sort", "Sorts all indices by their flag with one stable, parallel radix pass.", false, Ordering::kept},
     sort_scratch,
     list_by_sort},
    {{"atomic", "Every item takes its place with an atomic add of its own.", true, Ordering::none},
     no_scratch,
     list_by_atomics},
    {{"ink-collate", "A thread counts a block, and takes its range in one atomic step.", true, Ordering::within_block},
     no_scratch,
     list_in_one_pass<Ordering::within_block>,
     true},
    {{"ink-compact", "A thread counts a block, and takes its range after the block before it.", true, Ordering::kept},
     no_scratch,
     list_in_one_pass<Ordering::kept>,
     true},
};

}  // namespace

Producer Producer::of_flags(const uint32_t* flags, uint64_t words) {
  return {words, kMaxTileWords,
          [flags](uint64_t first, uint32_t count, uint32_t* keep) { std::copy_n(flags + first, count, keep); }};
}

void Strategy::reserve_scratch(Buffer& scratch, uint64_t items) const {
  const uint64_t bytes = scratch_bytes(items);
  if (bytes <= scratch.size()) return;
  require_scratch(info.name, bytes, scratch.size() + available_host_bytes());
  scratch.reserve(bytes);
}

std::span<const Strategy> strategies() { return kStrategies; }

const Strategy& strategy_named(std::string_view name) {
  for (const Strategy& strategy : kStrategies) {
    if (strategy.info.name == name) return strategy;
  }
  throw Error("the CPU back end has no strategy named '" + std::string(name) + "'");
}

void SinglePass::run(const std::function<void(uint64_t)>& body) {
  const uint64_t workers = std::min<uint64_t>(tbb::this_task_arena::max_concurrency(), tiles_);
  tbb::parallel_for(uint64_t{0}, workers, [&](uint64_t) { take_tiles(body); });
}

void SinglePass::take_tiles(const std::function<void(uint64_t)>& body) {
  for (uint64_t tile; (tile = next_tile_.fetch_add(1, std::memory_order_relaxed)) < tiles_;) body(tile);
}

SinglePass::Counts SinglePass::place(uint64_t tile, Counts counts) {
  constexpr int kSpinsBeforeYield = 2000;
  const auto has_turn = [&] {
    return ordered_ ? turn_.load(std::memory_order_acquire) == tile : turn_.exchange(1, std::memory_order_acquire) == 0;
  };
  if (!ordered_ && counts == Counts{}) return {};
  for (int spins = 0; !has_turn(); ++spins) {
    if (spins > kSpinsBeforeYield) std::this_thread::yield();
  }
  const Counts start = totals_;
  for (size_t i = 0; i < counts.size(); ++i) totals_[i] += counts[i];
  turn_.store(ordered_ ? tile + 1 : 0, std::memory_order_release);
  return start;
}

}  // namespace inkvis::cpu
