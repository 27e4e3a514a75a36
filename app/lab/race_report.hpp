// A race's results for scripts, spreadsheets and people.
#pragma once

#include "lab/race.hpp"

namespace inkvis {

std::string race_json(const RaceResults& results);
/// One row per level and strategy, each naming the machine.
std::string race_csv(const RaceResults& results);
std::string race_table(const RaceResults& results);

/// The floor's bytes over the median time, as a share of the copy rate.
double share_of_copy_rate(const StrategyResult& entry, const RaceResults& results);

std::string_view name_of(Ordering ordering);

}  // namespace inkvis
