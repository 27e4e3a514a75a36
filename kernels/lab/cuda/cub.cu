// `cub`: cub::DeviceSelect over the items' indices.
#include <thrust/iterator/counting_iterator.h>

#include <climits>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/lab/cuda/thrust_scratch.cuh"

namespace inkvis::cuda {

/// An output iterator that drops what is past the list's capacity. Which members CUB uses varies with its version.
struct BoundedOutput {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = uint64_t;
  using difference_type = int64_t;
  using pointer = void;
  using reference = BoundedOutput;

  ItemList list;
  uint64_t place;

  __host__ __device__ BoundedOutput operator+(int64_t step) const { return {list, place + step}; }
  __host__ __device__ BoundedOutput operator[](int64_t step) const { return *this + step; }
  __host__ __device__ BoundedOutput operator*() const { return *this; }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  __device__ void operator=(uint64_t item) const { list.put(place, item); }
};

namespace {

/// CUB counts items in an int before version 2.7.
using ItemCount = std::conditional_t<(CUB_VERSION >= 200700), int64_t, int>;

struct IsFlagged {
  StoredFlags flags;
  __device__ bool operator()(uint64_t item) const { return flags.flag(item) != 0; }
};

cudaError_t select(void* scratch, size_t& bytes, const StoredFlags& flags, const ItemList& list, cudaStream_t stream) {
  return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<uint64_t>(0), BoundedOutput{list, 0},
                               list.count, static_cast<ItemCount>(flags.items()), IsFlagged{flags}, stream);
}

}  // namespace

struct CubSelect {
  static uint64_t scratch_bytes(uint64_t items) {
    if (items > std::numeric_limits<ItemCount>::max()) return kTooManyItems;
    size_t bytes = 0;
    check(select(nullptr, bytes, {nullptr, divide_up<uint64_t>(items, 32)}, {}, nullptr), "sizing cub");
    return bytes;
  }

  static void list(const StoredFlags& flags, const ListJob& job) {
    size_t bytes = job.scratch.size();
    check(select(job.scratch.data(), bytes, flags, job.list, job.queue.stream()), "cub");
    job.queue.launched("cub", kLibraryScanKernels * static_cast<int>(tiles_for(flags.items(), INT_MAX)));
  }
};

template const StrategyKernels* kernels_of<CubSelect>();

}  // namespace inkvis::cuda
