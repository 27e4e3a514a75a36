// Who leads a race, whether that means anything, and why.
#pragma once

#include "lab/results.hpp"

namespace inkvis {

class Standings {
 public:
  /// Keeps pointers into `at_level`.
  Standings(const LevelResults& at_level, Timed part);

  /// Null if nothing was timed.
  const StrategyResult* leader() const { return ranked_.empty() ? nullptr : ranked_[0]; }
  /// Whether it is another than the leader, and their spreads overlap.
  bool ties(const StrategyResult& entry) const;
  /// One line, which sets the leader against the first that is clearly slower.
  std::string verdict() const;

 private:
  std::string handicap(const StrategyResult& loser) const;

  Timed part_;
  std::vector<const StrategyResult*> ranked_;
};

}  // namespace inkvis
