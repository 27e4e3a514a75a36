// In-kernel stream compaction: the one header that users of inkvis::compaction include. See docs/compaction.md.
//
// After Hughes, Lim, Jones, Knoll and Spencer, "InK-Compact: In-Kernel Stream Compaction and Its Application to
// Multi-Kernel Data Visualization on General-Purpose GPUs", Computer Graphics Forum 32(6), 2013.
#pragma once

#include "inkvis/compaction/compactor.cuh"
#include "inkvis/compaction/select.cuh"
#include "inkvis/compaction/tile.cuh"
