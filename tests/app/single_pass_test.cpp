// The CPU's hand-out of output ranges, on plain threads, since ThreadSanitizer cannot follow work through TBB's pool.
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "inkvis/compaction/cpu/single_pass.hpp"

namespace inkvis::test {
namespace {

TEST(SinglePass, GivesEveryTileARangeOfItsOwnOnManyThreads) {
  constexpr uint64_t kTiles = 3000;
  for (const Ordering ordering : {Ordering::kept, Ordering::within_block}) {
    cpu::SinglePass pass(kTiles, ordering);
    std::vector<uint64_t> output(kTiles), expected;
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        pass.take_tiles([&](uint64_t tile) {
          const uint64_t start = pass.place(tile, {tile % 3, 0, 0})[0];
          std::fill_n(output.begin() + static_cast<int64_t>(start), tile % 3, tile);
        });
      });
    }
    threads.clear();
    for (uint64_t tile = 0; tile < kTiles; ++tile) expected.insert(expected.end(), tile % 3, tile);
    if (ordering != Ordering::kept) std::ranges::sort(output);
    EXPECT_EQ(pass.totals()[0], kTiles);
    EXPECT_EQ(output, expected);
  }
}

}  // namespace
}  // namespace inkvis::test
