// Binds a strategy to the workloads that it races on. Each file here defines a `Method` with
//   static uint64_t scratch_bytes(uint64_t items);     optional
// and, to compact in the kernel that finds the items,
//   template <class Producer> static void list(const Producer&, const ListJob&);
// or, to compact their flags afterwards,
//   static void list(const StoredFlags&, const ListJob&);
// and ends by instantiating kernels_of<Method>.
#pragma once

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/lab/cuda/list_job.cuh"
#include "inkvis/rays/pass.hpp"
#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::cuda {

/// The producer of active cells.
struct ActiveCells {
  static constexpr int kItems = surface::kWordBits;
  surface::BitPlane plane;
  uint64_t max_slots;

  __device__ uint64_t slots() const { return max_slots; }
  __device__ uint32_t operator()(uint64_t word) const { return surface::WordCells(plane, word).active; }
  __device__ uint64_t item(uint64_t word, uint32_t bit) const { return word * kItems + bit; }
};

/// Null where the strategy has no such form.
struct StrategyKernels {
  uint64_t (*scratch_bytes)(uint64_t items) = [](uint64_t) { return uint64_t{0}; };
  void (*list_flags)(const StoredFlags&, const ListJob&) = nullptr;
  void (*list_cells)(const ActiveCells&, const ListJob&) = nullptr;
  void (*list_rays)(const rays::AnyPass&, const ListJob&) = nullptr;
};

template <class Method>
void list_rays(const rays::AnyPass& any, const ListJob& job) {
  any.visit([&](const auto& pass) { Method::list(pass, job); });
}

template <class Method>
const StrategyKernels* kernels_of() {
  static const StrategyKernels bound = [] {
    StrategyKernels kernels;
    if constexpr (requires { Method::scratch_bytes; }) kernels.scratch_bytes = Method::scratch_bytes;
    if constexpr (requires(StoredFlags flags, ListJob job) { Method::list(flags, job); }) {
      kernels.list_flags = Method::list;
    }
    if constexpr (requires(ActiveCells cells, ListJob job) { Method::list(cells, job); }) {
      kernels.list_cells = Method::list;
      kernels.list_rays = list_rays<Method>;
    }
    return kernels;
  }();
  return &bound;
}

}  // namespace inkvis::cuda
