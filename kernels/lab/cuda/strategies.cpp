// The table of CUDA strategies. A new one is a file in this folder and a row here.
#include "inkvis/compaction/strategy.hpp"

#include "inkvis/lab/rivals.hpp"

namespace inkvis::cuda {
namespace {

template <class Method>
Strategy row(const StrategyInfo& info) {
#if INKVIS_WITH_CUDA
  return {info, kernels_of<Method>()};
#else
  return {info, nullptr};
#endif
}

}  // namespace

// Outside any function or unnamed namespace, so that each `struct` here declares the type that its file defines.
static const Strategy kTable[] = {
    row<struct NoList>({"none", "Makes no list: later stages visit every item.", kAfterKernel, Ordering::kept}),
    row<struct ThrustScan>({"thrust",
                            "The textbook way: Thrust's exclusive scan over every item's flag, then a scatter.",
                            kAfterKernel, Ordering::kept}),
    row<struct ChunkedScan>(
        {"scan", "Counts each chunk of flags, scans the chunk totals, then scatters.", kAfterKernel, Ordering::kept}),
    row<struct RadixSplit>(
        {"sort", "Sorts all indices by their flag with one stable radix pass.", kAfterKernel, Ordering::kept}),
    row<struct CubSelect>(
        {"cub", "cub::DeviceSelect picks the indices whose flag is set, in one pass.", kAfterKernel, Ordering::kept}),
    row<struct AtomicPerItem>(
        {"atomic", "Every item takes its place with an atomic add of its own.", kInKernel, Ordering::none}),
    row<struct BallotPerWarp>({"ballot",
                               "A warp ranks its items by ballot and popcount, and makes one atomic add for them.",
                               kInKernel, Ordering::none}),
    row<struct InkCollate>(kInkStrategies[0]),
    row<struct InkSections>({"ink-sections",
                             "Blocks compact into their own slots; the last of each 32 waits its turn and copies "
                             "them out. After Hughes et al., 2013.",
                             kInKernel, Ordering::kept}),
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
