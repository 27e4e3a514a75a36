#include "engine/team_measuring.hpp"

#include <algorithm>
#include <numeric>

namespace inkvis {
namespace {

/// What has to be measured across pieces, since a band cuts them open.
struct Cut {
  /// From the middle of the box.
  double volume = 0;
  /// The edges that only the cut has opened.
  uint64_t opened_edges = 0;
};

Cut measure_cut(const MeshSpan& mesh, Band band, const Geometry& geometry, Box box) {
  const WorldMesh world(mesh, geometry);
  const Double3 middle = geometry.to_world((box.low + box.high).as<double>() / 2);
  const auto seam = [&](int height) {
    return height == box.low.z || height == box.high.z ? -1 : static_cast<float>(height);
  };
  Cut cut;
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  for (uint64_t triangle = 0; triangle < mesh.size.triangles; ++triangle) {
    const std::array<uint32_t, 3> corners = world.triangle(triangle);
    const Double3 a = world.position(corners[0]);
    cut.volume += dot(a - middle, cross(world.position(corners[1]) - a, world.position(corners[2]) - a)) / 6;
    for (int i = 0; i < 3; ++i) {
      const uint32_t from = corners[i], to = corners[(i + 1) % 3];
      const float height = mesh.vertices[from].position.z;
      if ((height == seam(band.low) || height == seam(band.high)) && height == mesh.vertices[to].position.z)
        edges.emplace_back(std::minmax(from, to));
    }
  }
  std::ranges::sort(edges);
  for (const auto& edge : edges) cut.opened_edges += std::ranges::equal_range(edges, edge).size() == 1 ? 1 : 0;
  return cut;
}

/// How many pieces are left once those that share a vertex across a seam are joined.
size_t count_joined(Team& team, const ExtractedBand& extracted, std::span<const uint32_t> of_vertex, uint64_t pieces) {
  struct Facts {
    uint64_t pieces, borrowed, borrowed_by_caps;
  };
  const std::vector<Facts> all = team.gather(Facts{pieces, extracted.borrowed, extracted.borrowed_by_caps});
  std::vector<uint32_t> firsts{0};
  for (const Facts& one : all) firsts.push_back(static_cast<uint32_t>(firsts.back() + one.pieces));
  const int rank = team.rank();
  const uint64_t own = extracted.report.size.vertices - extracted.report.caps.vertices, caps = own + extracted.borrowed;
  const auto pieces_of = [&](uint64_t first, uint64_t first_of_caps, const Facts& borrower) {
    std::vector<uint32_t> numbers;
    for (const auto& run :
         {of_vertex.subspan(first, borrower.borrowed), of_vertex.subspan(first_of_caps, borrower.borrowed_by_caps)}) {
      for (const uint32_t piece : run) numbers.push_back(firsts[rank] + piece);
    }
    return numbers;
  };
  const std::vector<uint32_t> lent = rank > 0 ? pieces_of(0, caps, all[rank - 1]) : std::vector<uint32_t>();
  const std::vector<uint32_t> above = team.send<uint32_t>(lent, rank > 0 ? rank - 1 : Team::kNobody);
  const std::vector<uint32_t> below = pieces_of(own, caps + extracted.report.caps.vertices, all[rank]);
  std::vector<std::array<uint32_t, 2>> links(below.size());
  for (size_t i = 0; i < links.size(); ++i) links[i] = {below[i], above[i]};
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());

  std::vector<uint32_t> parents(firsts.back());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](uint32_t piece) {
    while (parents[piece] != piece) piece = parents[piece] = parents[parents[piece]];
    return piece;
  };
  size_t count = parents.size();
  for (const auto& [a, b] : team.send<std::array<uint32_t, 2>>(links, Team::kEveryone)) {
    const uint32_t first = root_of(a), second = root_of(b);
    parents[second] = first;
    count -= first != second ? 1 : 0;
  }
  return count;
}

}  // namespace

Measurements::Sums measure_bands(Team& team, const MeshSpan& mesh, const ExtractedBand& extracted, Band band,
                                 const Geometry& geometry, Box box) {
  const std::unique_ptr<Device> cpu = make_cpu_device();
  PieceFinder finder(*cpu);
  const FoundPieces found = mesh.size.vertices > 0 ? finder.find(mesh, geometry, box, true) : FoundPieces{};
  Measurements::Sums own, all;
  for (const Piece& piece : found.pieces) own.add(piece);
  const Cut cut = measure_cut(mesh, band, geometry, box);
  own.volume = cut.volume;
  own.open_edges -= cut.opened_edges;
  for (const Measurements::Sums& sums : team.gather(own)) all.add(sums);
  all.pieces = count_joined(team, extracted, {found.of_vertex, mesh.size.vertices}, own.pieces);
  return all;
}

}  // namespace inkvis
