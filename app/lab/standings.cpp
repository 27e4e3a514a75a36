#include "lab/standings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace inkvis {

Standings::Standings(const LevelResults& at_level, Timed part) : part_(part) {
  for (const StrategyResult& entry : at_level.entries) {
    if (entry.timed()) ranked_.push_back(&entry);
  }
  std::ranges::stable_sort(ranked_, {}, [part](const StrategyResult* entry) { return entry->time(part); });
}

bool Standings::ties(const StrategyResult& entry) const {
  return entry.timed() && &entry != leader() && entry.time(part_, kLowSpread) <= leader()->time(part_, kHighSpread);
}

std::string Standings::handicap(const StrategyResult& loser) const {
  const StageTimes own = loser.median();
  const StageTimes best = leader()->median();
  const double in_emit = part_ == Timed::whole ? own.emit - best.emit : 0;
  if (in_emit > std::max(own.select - best.select, 0.0)) return fmt::format("takes {:.2g} ms longer to emit", in_emit);
  if (leader()->strategy.name == "none") return "writes a list";
  if (!loser.passes.empty() && leader()->strategy.name == kSingleKernel.name) return "stores its rays between passes";
  return std::string(loser.strategy.cost);
}

std::string Standings::verdict() const {
  if (ranked_.empty()) return "No strategy could be timed.";
  const auto tied = [&](const StrategyResult* entry) { return ties(*entry); };
  const auto others = std::ranges::count_if(ranked_, tied);
  std::string sentence(leader()->strategy.name);
  sentence += others == 0   ? " leads"
              : others == 1 ? fmt::format(" ties with {}", (*std::ranges::find_if(ranked_, tied))->strategy.name)
                            : fmt::format(" ties with {} others", others);
  const auto loser = std::find_if_not(ranked_.begin() + 1, ranked_.end(), tied);
  if (loser == ranked_.end()) return sentence + ".";
  const double percent = std::max(100 * ((*loser)->time(part_) / leader()->time(part_) - 1), 1.0);
  return fmt::format("{}. Next is {}, {:.0f} % slower: it {}.", sentence, (*loser)->strategy.name, percent,
                     handicap(**loser));
}

}  // namespace inkvis
