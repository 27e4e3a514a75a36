// Binds a strategy to the workloads that it races on. Each file in strategies/ defines a `Method` with
//   static uint64_t scratch_bytes(uint64_t items);     optional
// and, to compact in the kernel that finds the items,
//   template <class Producer> static void list(const Producer&, const ListJob&);
// or, to compact their flags afterwards,
//   static void list(const StoredFlags&, const ListJob&);
// and ends by instantiating kernels_of<Method>.
#pragma once

#include "inkvis/compaction/list_job.cuh"
#include "inkvis/compaction/strategy.hpp"
#include "inkvis/rays/pass.hpp"
#include "inkvis/surface/cuda/active_cells.cuh"

namespace inkvis::cuda {

/// Null where the strategy has no such form.
struct StrategyKernels {
  uint64_t (*scratch_bytes)(uint64_t items) = [](uint64_t) { return uint64_t{0}; };
  void (*list_flags)(const StoredFlags&, const ListJob&) = nullptr;
  void (*list_cells)(const ActiveCells&, const ListJob&) = nullptr;
  void (*list_rays)(const rays::AnyPass&, const ListJob&) = nullptr;
  /// Does all of selection in one kernel, in place of `list_cells` and the counting pass.
  void (*select_cells)(const Selection&, Queue&, compaction::Compactor&) = nullptr;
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
    constexpr bool kInKernel = requires(ActiveCells cells, ListJob job) { Method::list(cells, job); };
    if constexpr (kInKernel) kernels.list_rays = list_rays<Method>;
    if constexpr (requires { Method::select_cells; }) {
      kernels.select_cells = Method::select_cells;
    } else if constexpr (kInKernel) {
      kernels.list_cells = Method::list;
    }
    return kernels;
  }();
  return &bound;
}

}  // namespace inkvis::cuda
