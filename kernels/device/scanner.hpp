// In-kernel compaction for a functor, on either back end: each item says how much it writes, and is told where.
//
// As with for_each.hpp, only .cu files may include this.
#pragma once

#include <array>
#include <optional>

#include "inkvis/compaction/cpu/single_pass.hpp"
#include "inkvis/device/for_each.hpp"

#ifdef __CUDACC__
#include "inkvis/compaction/compactor.cuh"
#endif

namespace inkvis {
namespace detail {

#ifdef __CUDACC__
inline constexpr int kScanThreads = 256;

template <class Body>
__global__ void __launch_bounds__(kScanThreads)
    scan_kernel(uint64_t items, const __grid_constant__ Body body, compaction::Workspace workspace, uint64_t* total) {
  compaction::Reservation<kScanThreads, compaction::Order::kept> tile(workspace);
  const uint64_t item = static_cast<uint64_t>(tile.index()) * kScanThreads + threadIdx.x;
  const uint32_t count = item < items ? body.count(item) : 0;
  const uint64_t start = tile.reserve(count, total);
  if (count != 0) body.put(item, start);
}
#endif

}  // namespace detail

class Scanner {
 public:
  explicit Scanner(Device& device) : device_(device) {}

  /// Calls `body.count(i)` once for each i below `items`. Where that is not zero, the same thread goes on to call
  /// `body.put(i, start)` with the sum of the counts before i. Waits, and returns the sum of all.
  template <class Body>
  uint64_t scan([[maybe_unused]] const char* name, uint64_t items, const Body& body) {
    if (items == 0) return 0;
#ifdef __CUDACC__
    if (device_.on_gpu()) {
      launch(name, detail::scan_kernel<Body>, items, body);
      return device_.download(total_.as<uint64_t>(), 1)[0];
    }
#endif
    return scan_on_host(items, body);
  }

#ifdef __CUDACC__
  /// Enqueues a kernel that has the blocks and the parameters of `scan_kernel`, for at least one item.
  template <class Kernel, class Body>
  void launch(const char* name, Kernel kernel, uint64_t items, const Body& body) {
    const auto tiles = static_cast<uint32_t>(divide_up<uint64_t>(items, detail::kScanThreads));
    if (!compactor_) compactor_.emplace(tiles, cuda::check_compactor);
    compactor_->reserve(tiles);
    device_.queue()->launch(name, kernel, tiles, detail::kScanThreads, items, body, compactor_->workspace(),
                            total_.reserve_for<uint64_t>(1));
  }
#endif

  /// `scan`, for a body that only a CPU can run.
  template <class Body>
  uint64_t scan_on_host([[maybe_unused]] uint64_t items, [[maybe_unused]] const Body& body) {
#if INKVIS_WITH_CPU
    constexpr uint64_t kTile = 2048;
    cpu::SinglePass pass(divide_up(items, kTile), Ordering::kept);
    const auto scan_tile = [&](uint64_t tile) {
      const Body local = body;
      const uint64_t first = tile * kTile, size = lesser(kTile, items - first);
      std::array<uint32_t, kTile> counts;
      uint64_t sum = 0;
      for (uint64_t i = 0; i < size; ++i) sum += counts[i] = local.count(first + i);
      uint64_t start = pass.place(tile, {sum})[0];
      for (uint64_t i = 0; i < size; start += counts[i++]) {
        if (counts[i] != 0) local.put(first + i, start);
      }
    };
    device_.on_threads([&] { pass.run(scan_tile); });
    return pass.totals()[0];
#else
    return 0;  // There is no such device.
#endif
  }

 private:
  Device& device_;
#ifdef __CUDACC__
  std::optional<compaction::Compactor> compactor_;
  Buffer total_{device_.overhead_memory()};
#endif
};

}  // namespace inkvis
