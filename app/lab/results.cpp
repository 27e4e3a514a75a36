#include "lab/results.hpp"

#include <algorithm>
#include <functional>

#include "inkvis/core/stopwatch.hpp"

namespace inkvis {
namespace {

template <class Get>
std::vector<double> column(const std::vector<StageTimes>& runs, Get get) {
  std::vector<double> values(runs.size());
  std::transform(runs.begin(), runs.end(), values.begin(), std::mem_fn(get));
  return values;
}

}  // namespace

StageTimes StrategyResult::median() const {
  const auto of = [&](double StageTimes::* stage) { return inkvis::median(column(runs, stage)); };
  return {of(&StageTimes::classify), of(&StageTimes::select), of(&StageTimes::emit)};
}

double StrategyResult::time(Timed part, double share) const {
  return quantile(part == Timed::whole ? column(runs, &StageTimes::total) : column(runs, &StageTimes::select), share);
}

const StrategyResult& LevelResults::reference() const {
  return *std::ranges::find(entries, kOrderedStrategy, [](const StrategyResult& entry) { return entry.strategy.name; });
}

std::vector<const StrategyResult*> LevelResults::listed() const {
  std::vector<const StrategyResult*> list;
  for (const StrategyResult& entry : entries) {
    const auto textbook = std::ranges::find(list, entry.strategy.textbook,
                                            [](const StrategyResult* other) { return other->strategy.name; });
    list.insert(textbook == list.end() ? textbook : textbook + 1, &entry);
  }
  return list;
}

}  // namespace inkvis
