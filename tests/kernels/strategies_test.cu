// The CUDA strategies on stored flags, and those that wait for other blocks under strain.
#include <algorithm>

#include "inkvis/device/for_each.hpp"
#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/lab/made_array.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

using namespace cuda;

/// Counts the entries that are not the expected ones.
struct Differs {
  const uint64_t* got;
  const uint64_t* expected;
  uint64_t* mismatches;
  INKVIS_HD void operator()(uint64_t i) const {
    if (got[i] != expected[i]) atomic_add(mismatches, uint64_t{1});
  }
};

/// Holds multiprocessors for a while, so that the other stream's blocks start unevenly.
__global__ void dawdle(uint32_t nanoseconds) { __nanosleep(nanoseconds * (blockIdx.x % 7)); }

class Strategies : public OnGpu {
 protected:
  /// The count comes first in `output`, and its last `unused` entries are not offered.
  void enqueue(const Strategy& strategy, const Buffer& flags, const Buffer& output, size_t unused = 0) {
    const StoredFlags stored{flags.as<uint32_t>(), flags.size() / sizeof(uint32_t)};
    const ItemList list{output.as<uint64_t>() + 1, output.size() / sizeof(uint64_t) - 1 - unused,
                        output.as<uint64_t>()};
    const auto work = [&](Job& job) { strategy.kernels->list_flags(job, stored, list); };
    Workbench bench(device(), strategy.info.name);
    bench.prepare(work);
    bench.run(work);
    device().wait();
  }

  /// `expected` holds the count, and then the items.
  void expect_list(const Strategy& strategy, const Buffer& flags, const std::vector<uint64_t>& expected) {
    if (strategy.kernels->list_flags == nullptr) return;
    SCOPED_TRACE(strategy.info.name);
    const Buffer output = backend().upload(std::vector<uint64_t>(expected.size(), ~0ULL));
    enqueue(strategy, flags, output);
    std::vector<uint64_t> got = backend().download(output.as<uint64_t>(), expected.size());
    if (strategy.info.ordering != Ordering::kept) std::sort(got.begin() + 1, got.end());
    EXPECT_TRUE(got == expected) << "counted " << got[0] << " of " << expected[0];
  }

  template <class Keep>
  std::pair<Buffer, std::vector<uint64_t>> make_flags(uint64_t size, Keep keep) {
    std::vector<uint32_t> words(divide_up<uint64_t>(size, 32));
    std::vector<uint64_t> expected{0};
    for (uint64_t i = 0; i < size; ++i) {
      if (!keep(i)) continue;
      words[i / 32] |= 1U << i % 32;
      expected.push_back(i);
    }
    expected[0] = expected.size() - 1;
    return {backend().upload(words), expected};
  }
};

TEST_F(Strategies, ListAroundEveryTileAndSectionBoundary) {
  std::vector<uint64_t> sizes{0, 1, 31, 32, 33};
  for (const uint64_t boundary : {1 << 10, 1 << 13, 1 << 15, 1 << 16, 1 << 20, 1 << 21}) {
    if (!small_run() || boundary == 1 << 15) sizes.insert(sizes.end(), {boundary - 1, boundary, boundary + 1});
  }
  for (const uint64_t size : sizes) {
    for (int pattern = 0; pattern < 4; ++pattern) {
      SCOPED_TRACE(std::to_string(size) + " items, pattern " + std::to_string(pattern));
      const auto [flags, expected] = make_flags(size, [&](uint64_t i) {
        return pattern == 1 || (pattern == 2 && i + 1 == size) || (pattern == 3 && scramble(i) % 10 == 0);
      });
      for (const Strategy& strategy : strategies()) expect_list(strategy, flags, expected);
    }
  }
}

TEST_F(Strategies, CountPastTheirCapacityButDoNotWriteThere) {
  const auto [flags, expected] = make_flags(100000, [](uint64_t i) { return i % 3 == 0; });
  for (const Strategy& strategy : strategies()) {
    if (strategy.kernels->list_flags == nullptr) continue;
    constexpr uint64_t kUntouched = ~0ULL;
    const Buffer output = backend().upload(std::vector<uint64_t>(100 + expected.size(), kUntouched));
    enqueue(strategy, flags, output, expected.size());
    const std::vector<uint64_t> got = backend().download(output.as<uint64_t>(), 100 + expected.size());
    EXPECT_EQ(got[0], expected[0]) << strategy.info.name;
    EXPECT_EQ(std::count(got.begin() + 100, got.end(), kUntouched), expected.size()) << strategy.info.name;
  }
}

TEST_F(Strategies, ListBeyondFourBillionItemsOrSayThatTheyCannot) {
  if (small_run()) GTEST_SKIP() << "too large for this run";
  constexpr uint64_t kWords = (1ULL << 27) + 5;
  const Buffer flags(kWords * sizeof(uint32_t), backend().memory());
  backend().fill(flags.data(), 0, flags.size());
  backend().fill(flags.data(), 2, 1);
  backend().fill(flags.data() + flags.size() - 1, 0x80, 1);
  for (const Strategy& strategy : strategies()) {
    try {
      expect_list(strategy, flags, {2, 1, kWords * 32 - 1});
    } catch (const TooLarge& error) {
      EXPECT_NE(strategy.info.name, "scan") << error.what();
    }
  }
}

TEST_F(Strategies, ThatWaitNeverHangOrSlipBesideACompetingStream) {
  const int repeats = small_run() ? 2 : 10000;
  // The ordered form then has 4,096 tiles, about four times what an H100 holds at once.
  const lab::MadeArray made(device(), {small_run() ? 3U << 17 : 1U << 24, 8, 0.005});
  const lab::AnyArray& array = made.array();
  const auto by_scan = lab::make_array_selector(device(), "scan");
  by_scan->prepare(array);
  ASSERT_TRUE(made.matches(device(), by_scan->select(array), Ordering::kept));
  const auto* output = static_cast<const uint64_t*>(array.output);
  const Buffer reference = backend().upload(backend().download(output, made.kept()));
  const Buffer count(sizeof(uint64_t), backend().memory());
  Queue rival;
  for (const char* name : {"ink-sections", "ink-compact"}) {
    const Buffer mismatches = backend().upload(std::vector<uint64_t>{0});
    const auto work = [&](Job& job) { strategy_named(name).kernels->select_array(job, array, count.as<uint64_t>()); };
    Workbench bench(device(), name);
    bench.prepare(work);
    for (int repeat = 0; repeat < repeats; ++repeat) {
      rival.launch("dawdle", dawdle, 50 + repeat % 200, 1024, 1000U + repeat % 5000);
      backend().fill(array.output, 0xff, reference.size());
      bench.run(work);
      for_each(backend(), "compare", made.kept(), Differs{output, reference.as<uint64_t>(), mismatches.as<uint64_t>()});
    }
    EXPECT_EQ(backend().download(mismatches.as<uint64_t>(), 1)[0], 0) << name;
    EXPECT_EQ(backend().download(count.as<uint64_t>(), 1)[0], made.kept()) << name;
  }
  rival.wait();
}

}  // namespace
}  // namespace inkvis::test
