// The table of CUDA strategies. A new one is a file in strategies/ and a row here.
#include "inkvis/compaction/strategy.hpp"

#include <string>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"

void inkvis::require_scratch(std::string_view strategy, uint64_t needed, uint64_t available) {
  if (needed <= available) return;
  const bool countable = needed < uint64_t{1} << 60;
  throw TooLarge(
      "strategy '" + std::string(strategy) + "' does not fit: " +
      (countable ? "it needs " + describe_bytes(needed) + " of scratch memory" : "there are too many items") +
      "; try " + std::string(kDefaultStrategy));
}

namespace inkvis::cuda {
namespace {

constexpr bool kInKernel = true;
constexpr bool kAfterKernel = false;

template <class Method>
Strategy row(std::string_view name, bool in_kernel, Ordering ordering, std::string_view summary) {
#if INKVIS_WITH_CUDA
  return {{name, summary, in_kernel, ordering}, kernels_of<Method>()};
#else
  return {{name, summary, in_kernel, ordering}, nullptr};
#endif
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
    row<struct InkCollate>("ink-collate", kInKernel, Ordering::within_block,
                           "A block scans its own counts and takes its range with one atomic add."),
    row<struct InkSections>("ink-sections", kInKernel, Ordering::kept,
                            "Blocks compact into their own slots; the last of each 32 waits its turn and copies "
                            "them out. After Hughes et al., 2013."),
    row<struct InkCompact>("ink-compact", kInKernel, Ordering::kept,
                           "A block scans its own counts and looks back at earlier blocks for its offset."),
};

std::span<const Strategy> strategies() { return kTable; }

const Strategy& strategy_named(std::string_view name) {
  std::string known;
  for (const Strategy& strategy : strategies()) {
    if (strategy.info.name == name) return strategy;
    known += (known.empty() ? "" : ", ") + std::string(strategy.info.name);
  }
  throw Error("there is no strategy named '" + std::string(name) + "'; choose from " + known);
}

}  // namespace inkvis::cuda
