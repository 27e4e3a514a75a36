// What the strategies race on.
#pragma once

namespace inkvis {

enum class Workload { cells, rays, array };

}  // namespace inkvis
