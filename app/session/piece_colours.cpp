#include "session/piece_colours.hpp"

#include <numbers>

namespace inkvis {
namespace {

double size_of(const Piece& piece, PieceColours colours) {
  return colours == PieceColours::area ? piece.area_without_caps() : piece.is_open() ? NAN : std::abs(piece.volume);
}

}  // namespace

std::string_view piece_colour_map(const Look& look) {
  return look.piece_colours == PieceColours::piece ? "hues" : std::string_view(look.colour_map);
}

std::string_view drawn_colour_map(const Look& look, bool colours_pieces) {
  return colours_pieces && !look.show_order ? piece_colour_map(look) : look.colour_map;
}

Range piece_size_range(const SurfaceSet& set, const Layer& layer) {
  /// Specks can be smaller than anything that matters by many powers of ten.
  constexpr double kWidest = 1e6;
  Range range{INFINITY, 0};
  for (const Measurements::Entry& entry : set.measurements.value().pieces) {
    if (const double size = size_of(entry.piece, layer.look.piece_colours); size > 0)
      range = {std::min(range.low, size), std::max(range.high, size)};
  }
  // With an array to colour by, the range is that one's.
  if (const auto& given = layer.look.colour_range; given && layer.input.colour_by.empty()) range = *given;
  if (!(range.high > 0)) return {1, 10};
  return {range.low < range.high ? std::max(range.low, range.high / kWidest) : range.high / 10, range.high};
}

std::vector<float> piece_colour_places(const SurfaceSet& set, const Layer& layer) {
  const Measurements& measured = set.measurements.value();
  const PieceColours colours = layer.look.piece_colours;
  const Range sizes = piece_size_range(set, layer), logs{std::log(sizes.low), std::log(sizes.high)};
  std::vector<float> of_piece;
  for (const Measurements::Entry& entry : measured.pieces) {
    // Steps of the golden ratio leave the largest pieces far apart in hue, however many there are.
    const double place = colours == PieceColours::piece
                             ? std::fmod(static_cast<double>(of_piece.size()) * std::numbers::phi, 1)
                             : std::clamp(logs.share_of(std::log(size_of(entry.piece, colours))), 0.0, 1.0);
    of_piece.push_back(static_cast<float>(place));
  }
  std::vector<float> places;
  places.reserve(measured.of_vertex.size());
  for (const uint32_t piece : measured.of_vertex) places.push_back(of_piece[piece]);
  return places;
}

}  // namespace inkvis
