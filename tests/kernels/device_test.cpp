// Devices, their budgets, and arrays that are not ours.
#include <atomic>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>

#include "inkvis/analysis/pack.hpp"
#include "kernels/support.hpp"

#if INKVIS_WITH_CUDA
#include "inkvis/core/cuda.hpp"
#endif

namespace inkvis::test {
namespace {

constexpr uint64_t kMiB = 1 << 20;

using Devices = OnEachBackend;

TEST_P(Devices, ShareOneBudgetWithTheirSiblingsAndSayWhatWasLeft) {
  const std::unique_ptr<Device> limited = device_within(100 * kMiB);
  const std::unique_ptr<Device> sibling = limited->sibling();
  Buffer first(60 * kMiB, limited->memory());
  EXPECT_EQ(sibling->available_bytes(), 40 * kMiB);
  try {
    const Buffer second(60 * kMiB, sibling->memory());
    ADD_FAILURE() << "the budget was overdrawn";
  } catch (const TooLarge& error) {
    EXPECT_EQ(error.shortage().kind, Shortage::Kind::budget);
    EXPECT_EQ(std::pair(error.shortage().needed, error.shortage().available), std::pair(60 * kMiB, 40 * kMiB));
  }
  first.clear();
  EXPECT_NO_THROW(Buffer(60 * kMiB, sibling->memory()));
  EXPECT_EQ(std::pair(limited->budget().used(), limited->budget().peak()), std::pair(uint64_t{0}, 60 * kMiB));
}

TEST_P(Devices, NeverRefuseAPictureButCountALargeOne) {
  const std::unique_ptr<Device> limited = device_within(10 * kMiB);
  Buffer picture(MemoryBudget::kFreeOverhead, limited->overhead_memory());
  EXPECT_EQ(limited->budget().left(), 10 * kMiB);
  picture.reserve(MemoryBudget::kFreeOverhead + 30 * kMiB);
  EXPECT_THROW(Buffer(1, limited->memory()), TooLarge);
}

TEST_P(Devices, CountWhatTheyAdoptAndLetBuffersOutliveThem) {
  std::unique_ptr<Device> limited = device_within(100 * kMiB);
  Buffer adopted = limited->adopt(Buffer(kMiB));
  EXPECT_EQ(limited->budget().used(), kMiB);
  limited.reset();
  adopted.reserve(2 * kMiB);
  EXPECT_THROW(adopted.reserve(200 * kMiB), TooLarge);
}

TEST_P(Devices, GiveEachThreadOneBodyAndDestroyThemAllBeforeReturning) {
  struct Own {
    std::thread::id maker = std::this_thread::get_id();
    uint64_t sum = 0;
  };
  for (const uint64_t count : {0, 1, 5, 1'000'003}) {
    std::atomic<uint64_t> total = 0;
    std::mutex mutex;
    std::set<std::thread::id> makers;
    device().parallel_for_by_thread(count, [&](uint64_t items) {
      EXPECT_LE(items, count);
      const std::shared_ptr<Own> own(new Own, [&](const Own* done) { total += done->sum, delete done; });
      const std::scoped_lock lock(mutex);
      EXPECT_TRUE(makers.insert(own->maker).second);
      return [own](uint64_t begin, uint64_t end) {
        EXPECT_EQ(std::this_thread::get_id(), own->maker);
        for (uint64_t item = begin; item < end; ++item) own->sum += item + 1;
      };
    });
    EXPECT_EQ(total, count * (count + 1) / 2);
  }
}

TEST(Threads, NeverOverdrawABudgetTogether) {
  const auto budget = std::make_shared<MemoryBudget>(100 * kMiB);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      BudgetShare own(budget.get());
      for (int i = 0; i < 2000; ++i) try {
          own.reset((10 + scramble(i) % 50) * kMiB);
        } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the others hold it.
        }
    });
  }
  threads.clear();
  EXPECT_EQ(budget->used(), 0);
  EXPECT_GE(budget->peak(), 59 * kMiB);
  EXPECT_LE(budget->peak(), 100 * kMiB + MemoryBudget::kSlack);
}

TEST(Loans, TakeOnlyWhatCanBeSparedAndAreRecalledBeforeItIsMissed) {
  constexpr uint64_t kMega = 1 << 20;
  const auto budget = std::make_shared<MemoryBudget>(1000 * kMega);
  int given_back = 0;
  Loan loan(*budget, [&] { ++given_back; });
  const auto borrow = [&](uint64_t bytes) {
    const auto lock = loan.hold();
    return loan.borrow(bytes, budget->left());
  };
  EXPECT_FALSE(borrow(501 * kMega));
  EXPECT_TRUE(borrow(400 * kMega));
  EXPECT_EQ(budget->left(), 1000 * kMega);
  BudgetShare share(budget.get());
  share.reset(100 * kMega);
  EXPECT_EQ(budget->lent(), 400 * kMega);
  std::thread([&] { share.reset(1000 * kMega); }).join();
  EXPECT_EQ(given_back, 1);
  EXPECT_EQ(budget->lent(), 0);
  EXPECT_FALSE(borrow(kMega));
}

TEST_P(Devices, PackArraysOfAnyOrderStepAndAlignment) {
  std::mt19937 random(1);
  std::vector<uint8_t> bytes(1 << 18);
  for (uint8_t& byte : bytes) byte = random();
  const Buffer resident = device().upload(bytes);
  for (int trial = 0; trial < 200; ++trial) {
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    Array array{.type = static_cast<SampleType>(below(8)), .extent = {1 + below(9), 1 + below(9), 1 + below(9)}};
    const size_t size = size_of(array.type);
    std::array<int, 3> order{0, 1, 2};
    std::ranges::shuffle(order, random);
    auto step = static_cast<int64_t>(size);
    int64_t start = below(8);
    for (const int axis : order) {
      step *= 1 + below(2);
      array.strides[axis] = step * std::array{1, 1, -1, 0}[below(4)];
      if (array.strides[axis] < 0) start += step * (array.extent[axis] - 1);
      step *= array.extent[axis];
    }
    const bool on_device = trial % 2 == 0;
    array.device = on_device ? device().info().ordinal : kHost;
    array.data = (on_device ? resident.as<uint8_t>() : bytes.data()) + start;

    std::vector<uint8_t> expected(sample_count(array.extent) * size);
    for (size_t i = 0; i < sample_count(array.extent); ++i)
      std::memcpy(&expected[i * size], &bytes[start + dot(position_of(i, array.extent).as<int64_t>(), array.strides)],
                  size);
    const Array packed = packed_on(device(), array);
    ASSERT_TRUE(packed.is_packed() && packed.device == device().info().ordinal);
    ASSERT_EQ(device().download(static_cast<const uint8_t*>(packed.data), expected.size()), expected) << trial;
    EXPECT_EQ(packed_on(device(), packed).data, packed.data);
  }
}

TEST_P(Devices, RunTwoExtractorsThatWereStartedBeforeEitherFinished) {
  const TestVolume volume = noise_volume(device(), {33, 20, 9}, SampleType::uint8, 1);
  SurfaceExtractor first(device()), second(device());
  MeshBuffers low(device().memory()), high(device().memory());
  for (int round = 0; round < 2; ++round) {
    const int waits = device().host_waits();
    first.start(volume.view, {.level = 20, .strategy = kOrderedStrategy}, low);
    second.start(volume.view, {.level = 70, .strategy = kOrderedStrategy}, high);
    EXPECT_EQ(device().host_waits(), waits);
    for (const auto& [extractor, mesh, level] : {std::tuple(&second, &high, 70.0), {&first, &low, 20.0}}) {
      const MeshSpan made = mesh->written(extractor->finish().size);
      EXPECT_EQ(device().download(made.indices, 3 * made.size.triangles),
                extract(backend(), volume.view, {.level = level, .strategy = kOrderedStrategy}).indices);
    }
  }
}

TEST_P(Devices, HaveOnlyTheInkStrategiesWithoutTheLab) {
  const TestVolume volume = noise_volume(device(), {4, 4, 4}, SampleType::uint8, 1);
  SurfaceExtractor extractor(device());
  MeshBuffers mesh(device().memory());
  EXPECT_THROW(extractor.extract(volume.view, {.level = 50, .strategy = "scan"}, mesh), Error);
  EXPECT_GT(extractor.extract(volume.view, {.level = 50}, mesh).size.triangles, 0);
}

#if INKVIS_WITH_CUDA
TEST_F(OnGpu, WorksInOrderOnABorrowedStreamAndLeavesItToItsOwner) {
  const TestVolume ball = ball_volume(device(), {256, 256, 256}, {128, 128, 128}, 100);
  const MeshSize expected = extract(backend(), ball.view, {}).report.size;
  const Buffer samples(ball.samples.size(), device().memory());
  cuda::Queue owner;
  {
    const std::unique_ptr<Device> borrower = make_cuda_device(0, kNoLimit, owner.stream());
    ASSERT_EQ(borrower->queue()->stream(), owner.stream());
    SurfaceExtractor extractor(*borrower);
    MeshBuffers mesh(borrower->memory());
    const VolumeView view{samples.data(), ball.view.type, ball.view.extent, {}};
    for (int round = 0; round < 3; ++round) {
      for (int i = 0; i < 50; ++i) owner.clear(samples.data(), samples.size());
      owner.copy(samples.data(), ball.samples.data(), samples.size());
      EXPECT_EQ(extractor.extract(view, {}, mesh).size, expected);
    }
  }
  owner.clear(samples.data(), samples.size());
  EXPECT_NO_THROW(owner.wait());
  EXPECT_THROW(make_cuda_device(99), Error);
}
#endif

INKVIS_ON_EACH_BACKEND(Devices);

}  // namespace
}  // namespace inkvis::test
