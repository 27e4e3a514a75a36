// The table of CUDA strategies. A new one is a file in this folder and a row here.
#include "inkvis/compaction/strategy.hpp"

#include "inkvis/lab/rivals.hpp"

namespace inkvis::cuda {
namespace {

constexpr bool kInKernel = true;
constexpr bool kAfterKernel = false;

template <class Method>
Strategy row(const StrategyInfo& info) {
#if INKVIS_WITH_CUDA
  return {info, kernels_of<Method>()};
#else
  return {info, nullptr};
#endif
}

template <class Method>
Strategy row(std::string_view name, bool in_kernel, Ordering ordering, std::string_view summary) {
  return row<Method>({name, summary, in_kernel, ordering});
}

}  // namespace

// Outside any function or unnamed namespace, so that each `struct` here declares the type that its file defines.
static const Strategy kTable[] = {
    row<struct NoList>("none", kAfterKernel, Ordering::kept, "Makes no list: later stages visit every item."),
    row<struct ThrustScan>("thrust", kAfterKernel, Ordering::kept,
                           "The textbook way: Thrust's exclusive scan over every item's flag, then a scatter."),
    row<struct ChunkedScan>("scan", kAfterKernel, Ordering::kept,
                            "Counts each chunk of flags, scans the chunk totals, then scatters."),
    row<struct RadixSplit>("sort", kAfterKernel, Ordering::kept,
                           "Sorts all indices by their flag with one stable radix pass."),
    row<struct CubSelect>("cub", kAfterKernel, Ordering::kept,
                          "cub::DeviceSelect picks the indices whose flag is set, in one pass."),
    row<struct AtomicPerItem>("atomic", kInKernel, Ordering::none,
                              "Every item takes its place with an atomic add of its own."),
    row<struct BallotPerWarp>("ballot", kInKernel, Ordering::none,
                              "A warp ranks its items by ballot and popcount, and makes one atomic add for them."),
    row<struct InkCollate>(kInkStrategies[0]),
    row<struct InkSections>("ink-sections", kInKernel, Ordering::kept,
                            "Blocks compact into their own slots; the last of each 32 waits its turn and copies "
                            "them out. After Hughes et al., 2013."),
    row<struct InkCompact>(kInkStrategies[1]),
};

std::span<const Strategy> strategies() { return kTable; }

const Strategy& strategy_named(std::string_view name) {
  for (const Strategy& strategy : strategies()) {
    if (strategy.info.name == name) return strategy;
  }
  refuse_strategy(name, lab::strategies(true));
}

}  // namespace inkvis::cuda
