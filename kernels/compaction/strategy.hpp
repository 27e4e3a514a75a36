// The ways of making a list of items that inkvis can race.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace inkvis {

enum class Ordering { none, within_block, kept };

struct StrategyInfo {
  std::string_view name;
  /// One sentence on how it works.
  std::string_view summary;
  /// Whether the kernel that finds the items also compacts them.
  bool in_kernel = false;
  Ordering ordering = Ordering::kept;
};

/// The fastest, and the one that gives the canonical order. Both back ends have them.
inline constexpr std::string_view kDefaultStrategy = "ink-collate";
inline constexpr std::string_view kOrderedStrategy = "ink-compact";

/// Throws TooLarge, naming the strategy, if its scratch memory would not fit.
void require_scratch(std::string_view strategy, uint64_t needed, uint64_t available);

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

/// Instantiated by the file in strategies/ that defines `Method`.
template <class Method>
const StrategyKernels* kernels_of();

}  // namespace cuda
}  // namespace inkvis
