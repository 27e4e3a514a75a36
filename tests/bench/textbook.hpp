// The baseline: marching cubes as it is usually taught.
#pragma once

#include "inkvis/backend/backend.hpp"

namespace inkvis::bench {

struct TextbookResult {
  double milliseconds;
  uint64_t active_cells;
  uint64_t triangles;
};

/// Classifies each cell, runs two Thrust scans over all cells, scatters the active ones, and writes unshared triangles
/// with flat normals. Memory is allocated outside the timing. For a CUDA back end and under 2^32 samples.
TextbookResult time_textbook(Backend& backend, const VolumeView& volume, double level, uint64_t triangles);

}  // namespace inkvis::bench
