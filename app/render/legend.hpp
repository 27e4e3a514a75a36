// Swatches with their names, in rows below a picture or in columns beside it.
#pragma once

#include "render/canvas.hpp"

namespace inkvis {

struct LegendEntry {
  /// From left to right across its swatch.
  std::vector<Float3> colours;
  /// Where room is short, the name is cut and the values after it are kept.
  std::string name, values;
};

/// A legend with more entries goes into columns.
inline constexpr size_t kMostInRows = 6;

/// At the foot of `area`. Returns its height, which depends only on the number of entries.
float draw_legend_below(Canvas& canvas, Rect area, const std::vector<LegendEntry>& entries, Float3 ink);

/// At the right of `area`, for the first `entries` of `count`. Returns its width, which is all that it may take if
/// `is_steady`.
float draw_legend_beside(Canvas& canvas, Rect area, std::vector<LegendEntry> entries, size_t count, bool is_steady,
                         Float3 ink);

}  // namespace inkvis
