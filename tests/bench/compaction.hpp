// The compaction library beside CUB and Thrust.
#pragma once

#include "bench/report.hpp"

namespace inkvis::bench {

void race_compaction(Report& report);

}  // namespace inkvis::bench
