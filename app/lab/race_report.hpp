// A race's results for scripts, spreadsheets and people.
#pragma once

#include "lab/results.hpp"

namespace inkvis {

std::string race_json(const RaceResults& results);
/// One row per level and strategy, each naming the machine.
std::string race_csv(const RaceResults& results);
std::string race_table(const RaceResults& results);

/// The floor's bytes over the median time, as a share of the copy rate.
double share_of_copy_rate(const StrategyResult& entry, const RaceResults& results);

/// One sentence for a race whose input fits in the device's cache.
std::string cache_note(const DeviceInfo& device);

std::string_view name_of(Ordering ordering);

}  // namespace inkvis
