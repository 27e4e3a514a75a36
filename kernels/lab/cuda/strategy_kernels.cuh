// Binds a strategy to the workloads that it races on. Each file here defines a `Method` with those that it has of
//   static void select_cells(Job&, const CellSelection&);
//   template <class T> static void select_array(Job&, const lab::Array<T>&, uint64_t* count);
// and, to list rays in the kernel that finds them, or from their flags afterwards,
//   template <class Producer> static void list_produced(Job&, const Producer&, const ItemList&);
//   static void list_flags(Job&, const StoredFlags&, const ItemList&);
// It ends by instantiating kernels_of<Method>.
#pragma once

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/lab/cuda/job.cuh"
#include "inkvis/rays/pass.hpp"
#include "inkvis/surface/cuda/selection.cuh"

namespace inkvis::cuda {

/// A strategy goes from the plane's bits to all that `select_in_kernel` leaves.
struct CellSelection : Selection {
  const surface::CaseTable* cases;
};

using ListFlags = void (*)(Job&, const StoredFlags&, const ItemList&);

/// Null where the strategy has no such form.
struct StrategyKernels {
  void (*select_cells)(Job&, const CellSelection&) = nullptr;
  void (*select_array)(Job&, const lab::AnyArray&, uint64_t* count) = nullptr;
  void (*list_rays)(Job&, const rays::AnyPass&, const ItemList&) = nullptr;
  ListFlags list_flags = nullptr;
  bool makes_list = true;
};

template <class Method>
void list_any_pass(Job& job, const rays::AnyPass& any, const ItemList& list) {
  any.visit([&](const auto& pass) { Method::list_produced(job, pass, list); });
}

template <class Method>
void select_any_array(Job& job, const lab::AnyArray& any, uint64_t* count) {
  any.visit([&](const auto& array) { Method::select_array(job, array, count); });
}

template <class Method>
const StrategyKernels* kernels_of() {
  static const StrategyKernels bound = [] {
    StrategyKernels kernels;
    if constexpr (requires { Method::select_cells; }) kernels.select_cells = Method::select_cells;
    if constexpr (requires { Method::list_flags; }) kernels.list_flags = Method::list_flags;
    if constexpr (requires { Method::kMakesList; }) kernels.makes_list = Method::kMakesList;
    if constexpr (requires(Job& job, lab::Array<uint8_t> array) { Method::select_array(job, array, nullptr); }) {
      kernels.select_array = select_any_array<Method>;
    }
    if constexpr (requires(Job& job, rays::Pass<rays::PassKind::generate> pass, ItemList list) {
                    Method::list_produced(job, pass, list);
                  }) {
      kernels.list_rays = list_any_pass<Method>;
    }
    return kernels;
  }();
  return &bound;
}

}  // namespace inkvis::cuda
