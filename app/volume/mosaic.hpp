// A grid that is stored as pieces, which may overlap.
#pragma once

#include "volume/source.hpp"

namespace inkvis::io {

struct Piece {
  /// Where its first sample lies in the whole.
  Int3 low;
  Source source;
  /// For messages. Empty if it is in the file that was opened.
  std::string file;
};

/// Given the whole's extent, gives it a reader, and the pieces' type and components. Reports pieces that differ in
/// those, reach outside, or leave a gap.
void attach_pieces(Source& whole, std::vector<Piece> pieces);

}  // namespace inkvis::io
