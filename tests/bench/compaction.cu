#include "bench/compaction.hpp"

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_select.cuh>

#include "inkvis/compaction.cuh"
#include "inkvis/device/for_each.hpp"
#include "inkvis/lab/copy_rate.hpp"
#include "inkvis/lab/cuda/thrust_scratch.cuh"
#include "inkvis/lab/made_array.hpp"
#include "inkvis/lab/rivals.hpp"

namespace inkvis::bench {
namespace {

using compaction::Order;
using Shape = compaction::SelectShape<uint32_t>;

constexpr uint64_t kMostItems = 1 << 30;
constexpr uint64_t kHeadlineItems = 1 << 28;

struct Keep {
  uint32_t bound;
  explicit Keep(int percent) : bound(static_cast<uint32_t>(percent * 0x1p32 / 100)) {}
  INKVIS_HD bool operator()(uint32_t value) const { return value < bound; }
};

/// Runs of `cluster` neighbours share their top 16 bits, and so are kept or dropped together.
struct Fill {
  uint32_t* values;
  uint64_t cluster;
  INKVIS_HD void operator()(uint64_t i) const {
    values[i] = (scramble(i / cluster) >> 32 & 0xffff0000) | (scramble(i) & 0xffff);
  }
};

struct Checksum {
  const uint32_t* values;
  bool ordered;
  INKVIS_HD uint64_t operator()(uint64_t i) const { return scramble((ordered ? i << 32 : 0) | values[i]); }
};

__device__ uint32_t hash(uint32_t value) {
  value = (value ^ value >> 16) * 0x85ebca6bU;
  value = (value ^ value >> 13) * 0xc2b2ae35U;
  return value ^ value >> 16;
}

struct Hash {
  __device__ uint32_t operator()(uint32_t value) const { return hash(value); }
};

__global__ void __launch_bounds__(Shape::kThreads, Shape::kResidentTiles)
    produce_and_compact(const uint32_t* input, uint64_t size, Keep keep, compaction::Sink<uint32_t, Order::kept> sink) {
  auto tile = compaction::open_tile<Shape::kThreads>(sink);
  Shape::Batch batch;
  const uint32_t present = tile.load(input, size, batch);
  uint32_t kept = 0;
#pragma unroll
  for (int i = 0; i < batch.kSize; ++i) {
    batch.items[i] = hash(batch.items[i]);
    kept |= static_cast<uint32_t>(keep(batch.items[i])) << i;
  }
  tile.append(batch, kept & present);
}

class Race {
 public:
  explicit Race(Report& report) : report_(report) {
    report.section("Device");
    report.row({{"name", backend_->device().name},
                {"copy GB/s", bytes_per_millisecond_ / 1e6},
                {"CCCL", backend_->device().cccl_version}});
  }

  void fill(uint64_t cluster) { for_each(*backend_, "fill", kMostItems, Fill{input(), cluster}); }

  void select(int log_size, int percent, bool has_targets = false) {
    const uint64_t size = uint64_t{1} << log_size;
    const Keep keep(percent);
    const double cub = time_on(*backend_, [&] { cub_select(input(), size, keep); });
    const Result expected = result(true);
    const Result expected_set = result(false);
    const double collate = time_ink<Order::within_tile>(size, keep);
    require(result(false) == expected_set, "ink-collate");
    const double compact = time_ink<Order::kept>(size, keep);
    require(result(true) == expected, "ink-compact");
    cuda::ThrustScratch scratch(scratch_.data(), scratch_.size());
    const double thrust = time_on(*backend_, [&] {
      const uint32_t* end =
          thrust::copy_if(thrust::cuda::par_nosync(scratch).on(stream()), input(), input() + size, output(), keep);
      require(static_cast<uint64_t>(end - output()) == expected.first, "Thrust");
    });
    const double floor = static_cast<double>((size + expected.first) * sizeof(uint32_t)) / bytes_per_millisecond_;
    if (has_targets) {
      report_.at_most(1.25, "ink-collate/floor", collate / floor);
      report_.at_least(1.15, "CUB/ink-collate", cub / collate);
      report_.at_least(1.25, "CUB/ink-compact", cub / compact);
    }
    const bool cached = size * sizeof(uint32_t) <= backend_->device().cache_bytes;
    report_.row({{"input", "2^" + std::to_string(log_size) + ", " + std::to_string(percent) + "% kept" +
                               (cached ? ", in L2" : "")},
                 {"floor", floor},
                 {"ink-collate", collate},
                 {"ink-compact", compact},
                 {"CUB", cub},
                 {"Thrust", thrust},
                 {"collate/floor", collate / floor},
                 {"CUB/collate", cub / collate},
                 {"CUB/compact", cub / compact}});
  }

  void fuse(int percent) {
    const Keep keep(percent);
    // CUB fuses too, given an iterator that hashes as it is read.
    const auto hashed = thrust::transform_iterator<Hash, const uint32_t*, uint32_t, uint32_t>(input(), Hash{});
    const double cub = time_on(*backend_, [&] { cub_select(hashed, kHeadlineItems, keep); });
    const Result expected = result(true);
    wipe();
    const double fused = time_on(*backend_, [&] {
      backend_->queue()->launch("fused", produce_and_compact, Shape::tiles(kHeadlineItems), Shape::kThreads, input(),
                                kHeadlineItems, keep, compactor_.sink<Order::kept>(output(), kMostItems, count()));
    });
    require(result(true) == expected, "the fused kernel");
    report_.row({{"input", "2^28, " + std::to_string(percent) + "% kept"},
                 {"fused, ordered", fused},
                 {"CUB, transform iterator", cub},
                 {"speed-up", report_.at_least(1.25, "CUB/fused ink-compact", cub / fused)}});
  }

  /// With the lab's own code, and so each time includes bringing the count to the host.
  void select_wide(uint32_t width, int percent) {
    const lab::MadeArray made(*backend_, {kHeadlineItems, width, percent / 100.0});
    std::vector<Report::Cell> cells{
        {"input", "2^28 of " + std::to_string(width) + " B, " + std::to_string(percent) + "% kept"},
        {"floor", static_cast<double>((kHeadlineItems + made.kept()) * width) / bytes_per_millisecond_}};
    for (const std::string_view name : {"ink-collate", "ink-compact", "cub", "thrust-tuned"}) {
      const auto selector = lab::make_array_selector(*backend_, name);
      selector->prepare(made.array());
      made.spoil_output(*backend_);
      uint64_t kept = 0;
      cells.push_back({std::string(name), time_on(*backend_, [&] { kept = selector->select(made.array()); })});
      require(made.matches(*backend_, kept, cuda::strategy_named(name).info.ordering), std::string(name));
    }
    report_.row(cells);
  }

 private:
  /// A count and a checksum.
  using Result = std::pair<uint64_t, uint64_t>;

  uint32_t* input() const { return input_.as<uint32_t>(); }
  uint32_t* output() const { return output_.as<uint32_t>(); }
  uint64_t* count() const { return count_.as<uint64_t>(); }
  cudaStream_t stream() const { return backend_->queue()->stream(); }

  void wipe() {
    backend_->fill(output(), 0xff, output_.size());
    backend_->fill(count(), 0, count_.size());
  }

  Result result(bool ordered) {
    const uint64_t kept = backend_->download(count(), 1)[0];
    return {kept, sum_each(*backend_, "checksum", kept, Checksum{output(), ordered})};
  }

  template <class Iterator>
  void cub_select(Iterator values, uint64_t size, Keep keep) {
    size_t bytes = scratch_.size();
    cuda::check(cub::DeviceSelect::If(scratch_.data(), bytes, values, output(), count(), static_cast<int>(size), keep,
                                      stream()),
                "cub");
  }

  template <Order kOrder>
  double time_ink(uint64_t size, Keep keep) {
    wipe();
    return time_on(*backend_, [&] {
      compaction::select<kOrder>(compactor_, input(), size, keep, output(), size, count(), stream());
    });
  }

  Report& report_;
  std::unique_ptr<Backend> backend_ = make_cuda_backend();
  double bytes_per_millisecond_ = measure_copy_rate(*backend_);
  Buffer input_{kMostItems * sizeof(uint32_t), backend_->memory()};
  Buffer output_{input_.size(), backend_->memory()};
  Buffer count_{sizeof(uint64_t), backend_->memory()};
  Buffer scratch_{cuda::ThrustScratch::bytes_for(kMostItems), backend_->memory()};
  compaction::Compactor compactor_{Shape::tiles(kMostItems)};
};

}  // namespace

void race_compaction(Report& report) {
  Race race(report);
  race.fill(4096);
  report.section("uint32 values kept in runs of 4096 (ms)");
  for (const int percent : {1, 10, 50, 90}) race.select(28, percent);
  race.fill(1);
  report.section("Independent uint32 values (ms). Only Thrust's time includes a wait, since only it needs one");
  for (const int percent : {1, 10, 50, 90}) race.select(28, percent, true);
  report.section("By size (ms)");
  for (int log_size = 16; log_size <= 30; log_size += 2) race.select(log_size, 10);
  report.section("Fused into a kernel that hashes each value (ms)");
  race.fuse(10);
  report.section("By width, with the count's way to the host (ms)");
  for (const uint32_t width : {1, 8, 16}) {
    for (const int percent : {10, 90}) race.select_wide(width, percent);
  }
  report.list_targets();
}

}  // namespace inkvis::bench
