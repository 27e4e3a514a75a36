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
    row<struct NoList>({"none", "Makes no list: later stages visit every item.", kAfterKernel, Ordering::kept,
                        "leaves every item to the next stage"}),
    row<struct ThrustScan>({"thrust",
                            "The textbook way: Thrust's exclusive scan over every item's flag, then a scatter.",
                            kAfterKernel, Ordering::kept, "stores an offset for every item"}),
    row<struct ChunkedScan>({"scan", "Counts each chunk, scans the chunk totals, then writes each chunk.", kAfterKernel,
                             Ordering::kept, "counts in one pass and writes in a second"}),
    row<struct RadixSplit>({"sort", "Sorts all indices by their flag with one stable radix pass.", kAfterKernel,
                            Ordering::kept, "moves every item, kept or not"}),
    row<struct CubSelect>({"cub", "cub::DeviceSelect looks at every item, and picks those to keep in one pass.",
                           kAfterKernel, Ordering::kept,
                           "resets its tiles in a kernel of its own, and ranks every item"}),
    row<struct AtomicPerItem>({"atomic", "Every item takes its place with an atomic add of its own.", kInKernel,
                               Ordering::none, "makes an atomic add for every item"}),
    row<struct BallotPerWarp>({"ballot",
                               "A warp ranks its items by ballot and popcount, and makes one atomic add for them.",
                               kInKernel, Ordering::none, "makes an atomic add for every 32 items"}),
    row<struct InkCollate>(kInkStrategies[0]),
    row<struct InkSections>({"ink-sections",
                             "Blocks compact into their own slots; the last of each 32 waits its turn and copies "
                             "them out. After Hughes et al., 2013.",
                             kInKernel, Ordering::kept, "writes twice, and hands on section by section"}),
    row<struct InkCompact>(kInkStrategies[1]),
    row<struct ThrustTuned>({"thrust-tuned",
                             "Thrust scans one count for each warp's run of words. On an array, it is thrust::copy_if.",
                             kAfterKernel, Ordering::kept, "hands its work to separate library kernels", "thrust"}),
    row<struct RadixSplitWords>({"sort-tuned",
                                 "The radix pass sorts words of 32 cells, and only those in front are opened.",
                                 kAfterKernel, Ordering::kept, "moves every word, and then still has to scan", "sort"}),
    row<struct CubSelectWords>({"cub-tuned", "cub::DeviceSelect picks words of 32 cells, and only those are opened.",
                                kAfterKernel, Ordering::kept, "picks words, and then still has to scan", "cub"}),
    row<struct AtomicPerThread>({"atomic-tuned", "A thread makes one atomic add for up to 32 items.", kInKernel,
                                 Ordering::none, "makes an atomic add for every thread", "atomic"}),
    row<struct BallotPerRun>({"ballot-tuned",
                              "A warp counts a long run of items, and makes one atomic add for them all.", kInKernel,
                              Ordering::none, "makes an atomic add for every warp", "ballot"}),
};

std::span<const Strategy> strategies() { return kTable; }

const Strategy& strategy_named(std::string_view name) {
  for (const Strategy& strategy : strategies()) {
    if (strategy.info.name == name) return strategy;
  }
  refuse_strategy(name, lab::strategies(true));
}

}  // namespace inkvis::cuda
