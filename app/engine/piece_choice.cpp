#include "engine/piece_choice.hpp"

#include "inkvis/mesh/enclosure.hpp"

namespace inkvis {
namespace {

/// Without these, the wall of a cavity is a piece like any other, and it does not matter what lies round it.
bool needs_nesting(const PieceFilter& filter) {
  return filter.cavities != Cavities::separate || filter.drops_border || filter.bounds_volume() ||
         !filter.dropped.empty();
}

class Chooser {
 public:
  Chooser(Device& device, const FoundPieces& found, const PieceFilter& filter)
      : device_(device),
        found_(found),
        filter_(filter),
        round_(needs_nesting(filter) ? enclosing_pieces(device, found) : std::vector(count(), kNoPiece)),
        barred_(count()) {}

  std::vector<bool> choose() && {
    for (const Seed& seed : filter_.dropped) barred_[piece_at(device_, found_, seed.point)] = true;
    for (size_t i = 0; i < count(); ++i) barred_[i] = barred_[i] || (stands_alone(i) && fails_tests(found_.pieces[i]));
    // The solid and its cavities go together, and so do a filled cavity and all that was in it.
    std::vector<bool> gone = barred_;
    for (size_t i = 0; i < count(); ++i) {
      gone[i] = gone[i] || (is_cavity(i) && round_[i] != kNoPiece && barred_[round_[i]]);
      for (size_t outer = i; outer != kNoPiece && !gone[i]; outer = round_[outer]) gone[i] = is_filled(outer);
    }
    std::vector<bool> keep = wanted_of(gone);
    for (size_t i = 0; i < count(); ++i) {
      if (!stands_alone(i)) keep[i] = !gone[i] && keep[round_[i]];
    }
    return keep;
  }

 private:
  size_t count() const { return found_.pieces.size(); }
  bool is_cavity(size_t i) const { return found_.pieces[i].is_cavity(); }

  /// Whether it is judged by itself, and not by the piece whose cavity it is.
  bool stands_alone(size_t i) const {
    return filter_.cavities != Cavities::keep || !is_cavity(i) || round_[i] == kNoPiece;
  }

  bool is_filled(size_t i) const {
    const bool has_solid = round_[i] == kNoPiece || !barred_[round_[i]];
    return is_cavity(i) && has_solid && (filter_.cavities == Cavities::fill || barred_[i]);
  }

  bool fails_tests(const Piece& piece) const {
    if (filter_.drops_border && piece.touches(found_.box)) return true;
    const double volume = std::abs(piece.volume);
    return !piece.is_open() && (volume < filter_.min_volume || (filter_.max_volume > 0 && volume > filter_.max_volume));
  }

  /// The piece that stands for one that a seed has picked.
  size_t owner_of(size_t i) const {
    if (filter_.cavities != Cavities::fill) return stands_alone(i) ? i : round_[i];
    while (round_[i] != kNoPiece) i = round_[i];
    return i;
  }

  /// Of those that stand alone.
  std::vector<bool> wanted_of(const std::vector<bool>& gone) const {
    std::vector<bool> wanted(count());
    for (const Seed& seed : filter_.kept) wanted[owner_of(piece_at(device_, found_, seed.point))] = true;
    size_t places = !filter_.kept.empty() ? 0 : filter_.most > 0 ? filter_.most : filter_.largest ? 1 : count();
    for (size_t i = 0; i < count(); ++i) {
      if (places > 0 && !gone[i] && stands_alone(i)) {
        wanted[i] = true;
        --places;
      }
      wanted[i] = wanted[i] && !gone[i] && found_.pieces[i].triangles >= static_cast<uint64_t>(filter_.min_triangles);
    }
    return wanted;
  }

  Device& device_;
  const FoundPieces& found_;
  const PieceFilter& filter_;
  std::vector<uint32_t> round_;
  /// By a seed, or by a test of its own.
  std::vector<bool> barred_;
};

}  // namespace

void collapse_pieces(PieceFinder& finder, const MeshSpan& mesh, const Geometry& geometry, Box box,
                     const PieceFilter& filter) {
  if (filter == PieceFilter{} || mesh.size.triangles == 0) return;
  const FoundPieces found = finder.find(mesh, geometry, box, needs_nesting(filter));
  finder.keep_only(found, Chooser(finder.device(), found, filter).choose());
}

}  // namespace inkvis
