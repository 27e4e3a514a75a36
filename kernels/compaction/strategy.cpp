#include "inkvis/compaction/strategy.hpp"

#include <string>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {

void refuse_strategy(std::string_view name, std::span<const StrategyInfo> known) {
  std::string names;
  for (const StrategyInfo& strategy : known) names += (names.empty() ? "" : ", ") + std::string(strategy.name);
  throw Error("there is no strategy named '" + std::string(name) + "'; choose from " + names);
}

void require_scratch(std::string_view strategy, uint64_t needed, uint64_t available) {
  if (needed <= available) return;
  const bool countable = needed < uint64_t{1} << 60;
  throw TooLarge(
      "strategy '" + std::string(strategy) + "' does not fit: " +
          (countable ? "it needs " + describe_bytes(needed) + " of scratch memory" : "there are too many items") +
          "; try " + std::string(kDefaultStrategy),
      {Shortage::Kind::other, needed, available});
}

}  // namespace inkvis
