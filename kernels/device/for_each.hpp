// Runs one functor on either back end, so that per-item math is written once.
//
// Files that include this are compiled by nvcc in a CUDA build, and as plain C++ otherwise.
#pragma once

#include <atomic>

#include "inkvis/core/portable.hpp"
#include "inkvis/device/device.hpp"

#ifdef __CUDACC__
#include "inkvis/core/cuda.hpp"
#include "inkvis/core/launch_bounds.cuh"
#elif INKVIS_WITH_CUDA
#error "In a .cpp file, the functor would run on the host with a GPU's pointers. Name the file .cu."
#endif

namespace inkvis {

#ifdef __CUDACC__
inline constexpr int kForEachThreads = 128;
/// How many blocks must fit on a multiprocessor: 6 limits registers to 80. A body may ask for more.
template <class Body>
inline constexpr int kForEachBlocks = 6;
template <class Body>
  requires requires { Body::kBlocks; }
inline constexpr int kForEachBlocks<Body> = resident_blocks(Body::kBlocks * kForEachThreads, kForEachThreads);

template <class Body>
__global__ void __launch_bounds__(kForEachThreads, kForEachBlocks<Body>)
    for_each_kernel(uint64_t count, const __grid_constant__ Body body) {
  const uint64_t item = static_cast<uint64_t>(blockIdx.x) * kForEachThreads + threadIdx.x;
  if (item < count) body(item);
}

/// For a body that the CPU has no use for, which is then not compiled for it.
template <class Body>
void for_each(cuda::Queue& queue, const char* name, uint64_t count, const Body& body) {
  queue.launch(name, for_each_kernel<Body>, divide_up<uint64_t>(count, kForEachThreads), kForEachThreads, count, body);
}
#endif

/// For a body that a GPU has no use for.
template <class Body>
void for_each_on_host(Device& device, uint64_t count, const Body& body) {
  device.parallel_for(count, [&body](uint64_t begin, uint64_t end) {
    const Body local = body;
    if constexpr (requires { local.run(begin, end); }) {
      local.run(begin, end);
    } else {
      for (uint64_t item = begin; item < end; ++item) local(item);
    }
  });
}

/// Calls `body(i)` for each i below `count`, in any order. On CUDA it only enqueues that. A body that has a
/// `run(begin, end)` gets the CPU's items through that.
template <class Body>
void for_each(Device& device, [[maybe_unused]] const char* name, uint64_t count, const Body& body) {
#ifdef __CUDACC__
  if (cuda::Queue* queue = device.queue()) return for_each(*queue, name, count, body);
#endif
  for_each_on_host(device, count, body);
}

namespace detail {

/// One of the fixed shares of a reduction. Neighbouring GPU threads take neighbouring items; a CPU task takes a run.
template <class Result, class Body>
struct ReduceShare {
  Body body;
  uint64_t count;
  uint64_t shares;
  Result* results;

  INKVIS_HD void operator()(uint64_t share) const {
    Result result{};
#ifdef __CUDA_ARCH__
    for (uint64_t item = share; item < count; item += shares) result = result + body(item);
#else
    const uint64_t run = divide_up(count, shares);
    for (uint64_t item = share * run; item < lesser(count, (share + 1) * run); ++item) result = result + body(item);
#endif
    results[share] = result;
  }
};

template <class Result>
struct Entry {
  const Result* results;
  INKVIS_HD Result operator()(uint64_t i) const { return results[i]; }
};

}  // namespace detail

/// The sum of `body(i)` for each i below `count`, by the result's `+`, starting from its default value. It waits, and
/// adds in the same order on every run.
template <class Body>
auto sum_each(Device& device, const char* name, uint64_t count, const Body& body) {
  using Result = decltype(body(0));
  const uint64_t last_shares = device.on_gpu() ? 2048 : 256, shares = last_shares * (device.on_gpu() ? 128 : 1);
  auto* results = device.temporary().template reserve_for<Result>(shares + last_shares);
  for_each(device, name, shares, detail::ReduceShare<Result, Body>{body, count, shares, results});
  using Second = detail::ReduceShare<Result, detail::Entry<Result>>;
  for_each(device, name, last_shares, Second{{results}, shares, last_shares, results + shares});
  Result sum{};
  for (const Result& result : device.download(results + shares, last_shares)) sum = sum + result;
  return sum;
}

// Relaxed atomics for bodies. Those that change a value return the earlier one.

#ifdef __CUDA_ARCH__
/// CUDA's atomics know 64-bit integers only by this name.
template <class T>
using AtomicType = std::conditional_t<std::is_same_v<T, uint64_t>, unsigned long long, T>;
#endif

template <class T>
INKVIS_HD T atomic_add(T* place, T value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<AtomicType<T>*>(place), value);
#else
  return std::atomic_ref(*place).fetch_add(value, std::memory_order_relaxed);
#endif
}

INKVIS_HD uint32_t atomic_and(uint32_t* place, uint32_t mask) {
#ifdef __CUDA_ARCH__
  return atomicAnd(place, mask);
#else
  return std::atomic_ref(*place).fetch_and(mask, std::memory_order_relaxed);
#endif
}

INKVIS_HD uint32_t atomic_or(uint32_t* place, uint32_t mask) {
#ifdef __CUDA_ARCH__
  return atomicOr(place, mask);
#else
  return std::atomic_ref(*place).fetch_or(mask, std::memory_order_relaxed);
#endif
}

template <class T>
INKVIS_HD T atomic_swap_if(T* place, T expected, T value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(reinterpret_cast<AtomicType<T>*>(place), expected, value);
#else
  std::atomic_ref(*place).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

template <class T>
INKVIS_HD T atomic_load(T* place) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile T*>(place);
#else
  return std::atomic_ref(*place).load(std::memory_order_relaxed);
#endif
}

/// To `value`, unless it is as high already.
template <class T>
INKVIS_HD void atomic_raise(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  if (atomic_load(place) < value) atomicMax(reinterpret_cast<AtomicType<T>*>(place), value);
#else
  T seen = atomic_load(place);
  while (seen < value && !std::atomic_ref(*place).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// To `value`, unless it is as low already.
INKVIS_HD void atomic_lower(float* place, float value) {
  auto* bits = reinterpret_cast<uint32_t*>(place);
  for (uint32_t seen = atomic_load(bits); reinterpret_bits<float>(seen) > value;) {
    const uint32_t expected = seen;
    seen = atomic_swap_if(bits, expected, reinterpret_bits<uint32_t>(value));
    if (seen == expected) return;
  }
}

template <class T>
INKVIS_HD void atomic_store(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(place) = value;
#else
  std::atomic_ref(*place).store(value, std::memory_order_relaxed);
#endif
}

}  // namespace inkvis
