// The ways of making a list of items that inkvis can race.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace inkvis {

/// What a strategy promises of its list. The race verifies it.
enum class Ordering {
  none,
  /// The items of one tile are in order and together, but tiles land in any order.
  within_block,
  /// By rising number.
  kept
};

/// For StrategyInfo::in_kernel.
inline constexpr bool kInKernel = true;
inline constexpr bool kAfterKernel = false;

struct StrategyInfo {
  std::string_view name;
  /// One sentence on how it works.
  std::string_view summary;
  /// Whether the kernel that finds the items also compacts them.
  bool in_kernel = false;
  Ordering ordering = Ordering::kept;
  /// What it pays for, in words that follow its name.
  std::string_view cost = {};
  /// Of a tuned form, the name of the textbook form that it stands beside.
  std::string_view textbook = {};
};

/// The fastest, and the one that gives the canonical order. Both back ends have them.
inline constexpr std::string_view kDefaultStrategy = "ink-collate";
inline constexpr std::string_view kOrderedStrategy = "ink-compact";

/// The two that the product has. The lab has the others.
inline constexpr StrategyInfo kInkStrategies[] = {
    {kDefaultStrategy, "A block scans its own counts and takes its range with one atomic add.", kInKernel,
     Ordering::within_block, "makes each block wait for its turn at the counter"},
    {kOrderedStrategy, "A block scans its own counts and looks back at earlier blocks for its offset.", kInKernel,
     Ordering::kept, "waits for earlier blocks to keep order"}};

constexpr bool is_ink(std::string_view strategy) {
  return strategy == kDefaultStrategy || strategy == kOrderedStrategy;
}
constexpr Ordering ink_ordering(std::string_view strategy) {
  return strategy == kOrderedStrategy ? Ordering::kept : Ordering::within_block;
}

/// Throws Error, listing the `known` ones.
[[noreturn]] void refuse_strategy(std::string_view name, std::span<const StrategyInfo> known);

/// Throws TooLarge, naming the strategy, if its scratch memory would not fit.
void require_scratch(std::string_view strategy, uint64_t needed, uint64_t available);

// The lab's table for CUDA, which lab/cuda/strategies.cpp defines. It was released in this header.
namespace cuda {

struct StrategyKernels;

struct Strategy {
  StrategyInfo info;
  /// Null in a build without CUDA.
  const StrategyKernels* kernels;
};

std::span<const Strategy> strategies();

/// Throws Error for an unknown name.
const Strategy& strategy_named(std::string_view name);

/// Instantiated by the file in lab/cuda/ that defines `Method`.
template <class Method>
const StrategyKernels* kernels_of();

}  // namespace cuda
}  // namespace inkvis
