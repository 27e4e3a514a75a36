// The header-only library, used as its documentation says.
#include <algorithm>

#include "inkvis/compaction.cuh"
#include "inkvis/core/cuda.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

using namespace compaction;

struct Below {
  uint32_t bound;
  template <class T>
  __host__ __device__ bool operator()(const T& item) const {
    return static_cast<uint32_t>(item) % 100 < bound;
  }
};

/// No default constructor and no assignment, yet trivially copyable.
template <int Words>
struct Record {
  const uint32_t key;
  uint32_t rest[Words - 1];

  explicit Record(uint32_t value) : key(value) { std::fill_n(rest, Words - 1, ~value); }
  __host__ __device__ explicit operator uint32_t() const { return rest[Words - 2] == ~key ? key : 0; }
};

template <Order kOrder>
__global__ void repeat_each(uint32_t size, Sink<uint32_t, kOrder> sink) {
  auto tile = open_tile<96>(sink);
  const auto i = static_cast<uint32_t>(tile.thread());
  tile.append_many(i < size ? i % 7 : 0, [i](uint32_t k) { return i * 8 + k; });
}

__global__ void five_each(uint32_t size, Sink<uint32_t, Order::kept> sink) {
  auto tile = open_tile<64>(sink);
  uint32_t items[5];
  uint32_t keep = 0;
  for (uint32_t i = 0; i < 5; ++i) {
    items[i] = tile.thread() * 5 + i;
    keep |= static_cast<uint32_t>(items[i] < size && items[i] % 3 == 0) << i;
  }
  tile.append(items, keep);
}

__global__ void one_each(uint32_t step, Sink<uint64_t, Order::kept> sink) {
  auto tile = open_tile<32>(sink);
  tile.append(tile.thread(), tile.thread() % step == 0);
}

class Library : public OnGpu {
 protected:
  cudaStream_t stream() { return backend().queue()->stream(); }
  uint64_t* count() { return count_.reserve_for<uint64_t>(1); }
  uint64_t read_count() { return backend().download(count(), 1)[0]; }

  template <class T>
  std::vector<uint32_t> keys_of(const T* items, uint64_t size) {
    const Buffer host(size * sizeof(T));
    backend().copy(host.data(), items, host.size());
    std::vector<uint32_t> keys;
    keys.reserve(size);
    for (uint64_t i = 0; i < size; ++i) keys.push_back(static_cast<uint32_t>(host.as<T>()[i]));
    return keys;
  }

  /// `skip` items are left off the front, to misalign the input.
  template <Order kOrder, class T>
  void expect_select(Compactor& compactor, const std::vector<T>& input, Below predicate, size_t skip = 0) {
    std::vector<uint32_t> expected;
    for (size_t i = skip; i < input.size(); ++i) {
      if (predicate(input[i])) expected.push_back(static_cast<uint32_t>(input[i]));
    }
    const Buffer resident = backend().upload(input);
    const Buffer output(expected.size() * sizeof(T), backend().memory());
    select<kOrder>(compactor, resident.as<T>() + skip, input.size() - skip, predicate, output.as<T>(), expected.size(),
                   count(), stream());
    ASSERT_EQ(read_count(), expected.size());
    std::vector<uint32_t> got = keys_of(output.as<T>(), expected.size());
    if (kOrder != Order::kept) {
      std::sort(got.begin(), got.end());
      std::sort(expected.begin(), expected.end());
    }
    EXPECT_TRUE(got == expected);
  }

  template <class T>
  void expect_type_works() {
    Compactor compactor;
    std::vector<T> input;
    input.reserve(3 * SelectShape<T>::kItems + 5);
    for (uint32_t i = 0; i < 3 * SelectShape<T>::kItems + 5; ++i)
      input.emplace_back(static_cast<uint32_t>(scramble(i)));
    expect_select<Order::kept>(compactor, input, {40});
    expect_select<Order::kept>(compactor, input, {100}, 1);
  }

 private:
  Buffer count_{cuda::device_memory()};
};

TEST_F(Library, SelectsAroundEveryTileBoundaryWithOneCompactor) {
  Compactor compactor;
  std::vector<uint32_t> sizes{0, 1, 31, 32, 33};
  for (const uint32_t tiles : {1, 2, 32, 33, 65}) {
    for (const int off : {-1, 0, 1}) sizes.push_back(tiles * SelectShape<uint32_t>::kItems + off);
  }
  if (small_run()) sizes.resize(11);
  for (const uint32_t size : sizes) {
    SCOPED_TRACE(size);
    std::vector<uint32_t> input(size);
    for (uint32_t i = 0; i < size; ++i) input[i] = i * 100 + (i + 1 == size ? 0 : 1 + scramble(i) % 99);
    for (const uint32_t bound : {0, 1, 50, 100}) {  // None, only the last, half, all.
      expect_select<Order::kept>(compactor, input, {bound});
      expect_select<Order::within_tile>(compactor, input, {bound});
    }
  }
}

TEST_F(Library, TakesAnyTriviallyCopyableType) {
  expect_type_works<uint8_t>();
  expect_type_works<uint16_t>();
  expect_type_works<double>();
  expect_type_works<Record<3>>();
  expect_type_works<Record<50>>();
}

TEST_F(Library, StopsAtCapacityButReportsTheTrueCount) {
  Compactor compactor;
  const Buffer input = backend().upload(std::vector<uint32_t>(50000, 7));
  for (const uint64_t capacity : {0, 1, 12345}) {
    const Buffer output = backend().upload(std::vector<uint32_t>(50000, 0));
    select(compactor, input.as<uint32_t>(), 50000, Below{100}, output.as<uint32_t>(), capacity, count(), stream());
    EXPECT_EQ(read_count(), 50000);
    std::vector<uint32_t> expected(50000);
    std::fill_n(expected.begin(), capacity, 7);
    EXPECT_TRUE(keys_of(output.as<uint32_t>(), 50000) == expected);
  }
}

TEST_F(Library, AppendsZeroToManyAndSeveralPerThread) {
  constexpr uint32_t kSize = 10001;
  std::vector<uint32_t> repeated, thirds;
  for (uint32_t i = 0; i < kSize; ++i) {
    for (uint32_t k = 0; k < i % 7; ++k) repeated.push_back(i * 8 + k);
    if (i % 3 == 0) thirds.push_back(i);
  }
  const Compactor compactor(200);
  const Buffer output(repeated.size() * sizeof(uint32_t), backend().memory());
  auto* items = output.as<uint32_t>();
  const auto in_order = compactor.sink<Order::kept>(items, repeated.size(), count());

  repeat_each<<<divide_up(kSize, 96U), 96, 0, stream()>>>(kSize, in_order);
  EXPECT_TRUE(keys_of(items, read_count()) == repeated);
  five_each<<<divide_up(kSize, 320U), 64, 0, stream()>>>(kSize, in_order);
  EXPECT_TRUE(keys_of(items, read_count()) == thirds);
  repeat_each<<<divide_up(kSize, 96U), 96, 0, stream()>>>(
      kSize, compactor.sink<Order::within_tile>(items, repeated.size(), count()));
  std::vector<uint32_t> got = keys_of(items, read_count());
  std::sort(got.begin(), got.end());
  EXPECT_TRUE(got == repeated);
}

TEST_F(Library, ReplaysFromAGraphWithChangingInput) {
  constexpr uint32_t kSize = 100000;
  Compactor compactor(SelectShape<uint8_t>::tiles(kSize));
  const Buffer input(kSize, backend().memory());
  const Buffer output(kSize, backend().memory());
  const Buffer counts(2 * sizeof(uint64_t), backend().memory());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  select<Order::kept>(compactor, input.as<uint8_t>(), kSize, Below{1}, output.as<uint8_t>(), kSize,
                      counts.as<uint64_t>(), stream());
  select<Order::within_tile>(compactor, input.as<uint8_t>(), kSize, Below{1}, output.as<uint8_t>(), kSize,
                             counts.as<uint64_t>() + 1, stream());
  ASSERT_EQ(cudaStreamEndCapture(stream(), &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  for (const uint64_t zeros : {70000, 0, 33, 100000}) {
    backend().fill(input.data(), 1, kSize);
    backend().fill(input.data(), 0, zeros);
    ASSERT_EQ(cudaGraphLaunch(replay, stream()), cudaSuccess);
    EXPECT_EQ(backend().download(counts.as<uint64_t>(), 2), std::vector<uint64_t>(2, zeros));
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_F(Library, KeepsMoreThanFourBillionItems) {
  constexpr uint64_t kSize = (1ULL << 32) + 100001;
  if (small_run() || backend().available_bytes() < 3 * kSize) GTEST_SKIP() << "too large for this run";
  const Buffer input(kSize, backend().memory());
  const Buffer output(kSize, backend().memory());
  backend().fill(input.data(), 1, kSize);
  backend().fill(input.data(), 99, 10);
  backend().fill(input.data() + kSize - 1, 2, 1);
  Compactor compactor;
  select<Order::within_tile>(compactor, input.as<uint8_t>(), kSize, Below{50}, output.as<uint8_t>(), kSize, count(),
                             stream());
  EXPECT_EQ(read_count(), kSize - 10);
  backend().fill(output.data(), 0, kSize);
  select(compactor, input.as<uint8_t>(), kSize, Below{50}, output.as<uint8_t>(), kSize, count(), stream());
  EXPECT_EQ(read_count(), kSize - 10);
  EXPECT_EQ(keys_of(output.as<uint8_t>() + kSize - 12, 3), (std::vector<uint32_t>{1, 2, 0}));
}

TEST_F(Library, IgnoresStatusWordsLeftAWholeCycleOfEpochsAgo) {
  if (small_run()) GTEST_SKIP() << "too long for this run";
  constexpr uint32_t kTiles = 20000;
  const Compactor compactor(kTiles);
  const auto sink = compactor.sink<Order::kept, uint64_t>(nullptr, 0, count());
  one_each<<<kTiles, 32, 0, stream()>>>(1, sink);
  for (int launch = 1; launch < 1 << 20; ++launch) one_each<<<1, 32, 0, stream()>>>(1, sink);
  one_each<<<kTiles, 32, 0, stream()>>>(4, sink);
  EXPECT_EQ(read_count(), kTiles * 8);
}

}  // namespace
}  // namespace inkvis::test
