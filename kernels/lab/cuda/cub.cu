// `cub`: cub::DeviceSelect over the items' indices, or over an array itself. `cub-tuned`: over those of words.
#include <thrust/iterator/counting_iterator.h>

#include <climits>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

#include "inkvis/lab/cuda/cell_runs.cuh"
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

/// Calls `select(scratch, bytes)`, first without any to ask for the size.
template <class Select>
void call_cub(Job& job, uint64_t items, Select select) {
  if (items > std::numeric_limits<ItemCount>::max()) return job.refuse();
  size_t bytes = 0;
  job.call_library(
      [&] {
        check(select(nullptr, bytes), "sizing cub");
        return bytes;
      },
      [&](std::span<std::byte> scratch) {
        check(select(scratch.data(), bytes = scratch.size()), "cub");
        job.queue.launched("cub", kLibraryScanKernels * static_cast<int>(tiles_for(items, INT_MAX)));
      });
}

}  // namespace

struct CubSelect {
  static void select_cells(Job& job, const CellSelection& cells) { select_by_cell_flags(job, cells, list_flags); }

  template <class T>
  static void select_array(Job& job, const lab::Array<T>& array, uint64_t* count) {
    call_cub(job, array.size, [&](void* scratch, size_t& bytes) {
      return cub::DeviceSelect::If(scratch, bytes, array.input, array.output, count, static_cast<ItemCount>(array.size),
                                   lab::IsOdd{}, job.queue.stream());
    });
  }

  static void list_flags(Job& job, const StoredFlags& flags, const ItemList& list) {
    call_cub(job, flags.items(), [&](void* scratch, size_t& bytes) {
      return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<uint64_t>(0), BoundedOutput{list, 0},
                                   list.count, static_cast<ItemCount>(flags.items()), IsFlagged{flags},
                                   job.queue.stream());
    });
  }
};

struct CubSelectWords {
  static void select_cells(Job& job, const CellSelection& cells) {
    select_by_word_flags(job, cells, CubSelect::list_flags);
  }
};

template const StrategyKernels* kernels_of<CubSelect>();
template const StrategyKernels* kernels_of<CubSelectWords>();

}  // namespace inkvis::cuda
