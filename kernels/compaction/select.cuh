// Stand-alone compaction of an array, built on the tile primitive.
#pragma once

#include "inkvis/compaction/compactor.cuh"

namespace inkvis::compaction {

/// The tile shape that `select` uses, and a good start for a kernel of your own. tests/bench/compaction.cu measures it.
template <class T>
struct SelectShape {
  static constexpr int kThreads = 256;
  /// One 16-byte load, where items divide it.
  static constexpr int kWidth = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;
  /// About 128 bytes a thread: large tiles make the wait for earlier ones rare.
  static constexpr int kRounds = sizeof(T) < 4 ? 32 / kWidth : sizeof(T) < 128 ? 128 / (kWidth * sizeof(T)) : 1;
  static constexpr int kItems = kThreads * kRounds * kWidth;
  /// The second argument of __launch_bounds__, which sets the register budget. Turing holds only 1,024 threads.
#if __CUDA_ARCH__ >= 800
  static constexpr int kResidentTiles = 5;
#else
  static constexpr int kResidentTiles = 4;
#endif
  using Batch = compaction::Batch<T, kRounds, kWidth>;

  /// At least one, so that the count is written for an empty input too.
  static uint32_t tiles(uint64_t size) { return size == 0 ? 1 : static_cast<uint32_t>((size - 1) / kItems + 1); }
};

namespace detail {

template <class T, Order kOrder, class Predicate>
__global__ void __launch_bounds__(SelectShape<T>::kThreads, SelectShape<T>::kResidentTiles)
    select_kernel(const T* input, uint64_t size, Predicate predicate, Sink<T, kOrder> sink) {
  auto tile = open_tile<SelectShape<T>::kThreads>(sink);
  typename SelectShape<T>::Batch batch;
  const uint32_t present = tile.load(input, size, batch);
  uint32_t keep = 0;
#pragma unroll
  for (int i = 0; i < batch.kSize; ++i) keep |= static_cast<uint32_t>(size != 0 && predicate(batch.items[i])) << i;
  tile.append(batch, keep & present);
}

}  // namespace detail

/// Copies the items for which `predicate` holds to `output`, at most `capacity` of them, and writes how many there
/// are in all to `count`. All pointers are device memory, and `output` must not overlap `input`. It only enqueues one
/// kernel, unless `compactor` has to grow to SelectShape<T>::tiles(size).
template <Order kOrder = Order::kept, class T, class Predicate>
void select(Compactor& compactor, const T* input, uint64_t size, Predicate predicate, T* output, uint64_t capacity,
            uint64_t* count, cudaStream_t stream = nullptr) {
  const uint32_t tiles = SelectShape<T>::tiles(size);
  if (kOrder == Order::kept) compactor.reserve(tiles);
  detail::select_kernel<<<tiles, SelectShape<T>::kThreads, 0, stream>>>(
      input, size, predicate, compactor.sink<kOrder>(output, capacity, count));
  Compactor::check(cudaGetLastError());
}

}  // namespace inkvis::compaction
