// A grid that is stored as pieces, which may overlap.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

struct PlacedSource {
  /// Where its first sample lies in the whole.
  Int3 low;
  RowSource source;
  /// For messages. Empty if it is in the file that was opened.
  std::string file;
};

/// Given the whole's extent, gives it a reader, and the pieces' type and components. Reports pieces that differ in
/// those, reach outside, or leave a gap.
void attach_pieces(RowSource& whole, std::vector<PlacedSource> pieces);

}  // namespace inkvis::io
