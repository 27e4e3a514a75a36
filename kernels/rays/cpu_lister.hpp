// A ray pass as the CPU's compaction sees it.
#pragma once

#include "inkvis/compaction/cpu/list.hpp"
#include "inkvis/rays/lister.hpp"

namespace inkvis::rays {

/// It offers the pass's slots, and names each by its ray.
cpu::Producer producer_of(const AnyPass& pass);

}  // namespace inkvis::rays
