// What lies inside what: the piece round a point, and the piece round each piece.
#pragma once

#include "inkvis/mesh/pieces.hpp"

namespace inkvis {

/// The piece that a world point is on, within a quarter of the least spacing; or else the innermost that encloses it;
/// or else the nearest. An open piece encloses the points that it wraps more than halfway round. There is a piece at
/// least.
size_t piece_at(Device& device, const FoundPieces& found, Double3 point);

inline constexpr uint32_t kNoPiece = ~0U;

/// For the wall of a cavity, the piece whose cavity it is. For any other closed piece, the wall of the cavity that it
/// lies in. Otherwise kNoPiece. Edges must have been checked.
std::vector<uint32_t> enclosing_pieces(Device& device, const FoundPieces& found);

}  // namespace inkvis
