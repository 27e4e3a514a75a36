#include "engine/band_measuring.hpp"

#include <algorithm>
#include <numeric>

namespace inkvis {
namespace {

/// Measured at once, unless one layer has more. That takes about 25 MB.
constexpr uint64_t kTrianglesAtOnce = 1 << 18;

/// Pieces by number, of which some turn out to be one.
class JoinedPieces {
 public:
  /// Returns the number of the first.
  uint32_t add(size_t count) {
    const auto first = static_cast<uint32_t>(parents_.size());
    parents_.resize(first + count);
    std::iota(parents_.begin() + first, parents_.end(), first);
    return first;
  }

  uint32_t root_of(uint32_t piece) {
    while (parents_[piece] != piece) piece = parents_[piece] = parents_[parents_[piece]];
    return piece;
  }

  /// Returns whether they were apart.
  bool join(uint32_t a, uint32_t b) {
    const uint32_t root = root_of(a), other = root_of(b);
    parents_[other] = root;
    return root != other;
  }

  size_t size() const { return parents_.size(); }

 private:
  std::vector<uint32_t> parents_;
};

/// Each is ordered by height: the vertices and triangles of a band without its caps, or those of its caps.
struct Section {
  MeshSize first, end;
};

class BandMeasurer {
 public:
  BandMeasurer(const SurfaceSet& set, MeshSize first, const ExtractedBand& extracted)
      : whole_(set.mesh), mesh_{whole_.span().vertices + first.vertices, whole_.span().indices + 3 * first.triangles} {
    const MeshSize all = extracted.report.size, caps = extracted.report.caps;
    const MeshSize body{all.vertices - caps.vertices + extracted.borrowed, all.triangles - caps.triangles};
    sections_ = {{{{}, body}, {body, body + caps + MeshSize{extracted.borrowed_by_caps, 0}}}};
  }

  void measure(Band band, Progress& progress) {
    for (int low = band.low, high = low; low < band.high; low = high) {
      progress.report(static_cast<double>(low - band.low) / (band.high - band.low));
      for (++high; high < band.high && triangles_below(high + 1) <= kTrianglesAtOnce;) ++high;
      add_layers({low, high}, low == band.low);
    }
  }

  Measurements::Sums sums;
  JoinedPieces pieces;
  /// The pieces of the vertices that the band below borrows, and of those that this one does.
  std::vector<uint32_t> lent, borrowed;

 private:
  /// What is left of the section, up to that height.
  MeshSize end_below(const Section& section, int height) const {
    if (height >= whole_.box.high.z) return section.end;
    const auto z_of = [&](uint64_t vertex) { return mesh_.vertices[vertex].position.z; };
    const auto is_under = [&](uint64_t triangle) {
      const uint32_t* corners = mesh_.indices + 3 * triangle;
      return std::max({z_of(corners[0]), z_of(corners[1]), z_of(corners[2])}) <= static_cast<float>(height);
    };
    return {end_of_run(section.first.vertices, section.end.vertices,
                       [&](uint64_t i) { return z_of(i) < static_cast<float>(height); }),
            end_of_run(section.first.triangles, section.end.triangles, is_under)};
  }

  /// It looks near `first` before it looks far, since each place that is read takes memory.
  template <class Holds>
  static uint64_t end_of_run(uint64_t first, uint64_t end, Holds holds) {
    uint64_t step = 1;
    for (; step <= end - first && holds(first + step - 1); step *= 2) first += step;
    for (step /= 2; step > 0; step /= 2) first += step <= end - first && holds(first + step - 1) ? step : 0;
    return first;
  }

  uint64_t triangles_below(int height) const {
    uint64_t count = 0;
    for (const Section& section : sections_) count += end_below(section, height).triangles - section.first.triangles;
    return count;
  }

  void add_layers(Band layers, bool is_lowest) {
    // The layers as a mesh of their own, and which of its vertices those below and above have too.
    HostMesh own;
    std::vector<uint32_t> lowest, highest;
    std::array<uint64_t, 2> shifts{};
    const uint64_t first_of_caps = sections_[0].end.vertices;
    for (size_t i = 0; i < sections_.size(); ++i) {
      Section& section = sections_[i];
      const MeshSize end = end_below(section, layers.high);
      const uint64_t lent_end = end_below(section, layers.low + 1).vertices,
                     used_end = end_below(section, layers.high + 1).vertices;
      shifts[i] = own.vertices.size() - section.first.vertices;
      for (uint64_t vertex = section.first.vertices; vertex < lent_end; ++vertex) lowest.push_back(vertex + shifts[i]);
      for (uint64_t vertex = end.vertices; vertex < used_end; ++vertex) highest.push_back(vertex + shifts[i]);
      own.vertices.insert(own.vertices.end(), mesh_.vertices + section.first.vertices, mesh_.vertices + used_end);
      for (uint64_t corner = 3 * section.first.triangles; corner < 3 * end.triangles; ++corner)
        own.indices.push_back(mesh_.indices[corner] + shifts[mesh_.indices[corner] < first_of_caps ? 0 : 1]);
      section.first = end;
    }
    whole_.let_go();
    const FoundPieces found =
        own.vertices.empty() ? FoundPieces{} : finder_.find(own.span(), whole_.geometry, whole_.box, true);
    const double volume = sums.volume;
    for (const Piece& piece : found.pieces) sums.add(piece);
    sums.volume = volume;
    measure_across_pieces(own, layers);

    const uint32_t first = pieces.add(found.pieces.size());
    for (std::vector<uint32_t>* vertices : {&lowest, &highest}) {
      for (uint32_t& vertex : *vertices) vertex = first + found.of_vertex[vertex];
    }
    for (size_t i = 0; i < borrowed.size(); ++i) sums.pieces -= pieces.join(borrowed[i], lowest[i]) ? 1 : 0;
    if (is_lowest) lent = std::move(lowest);
    borrowed = std::move(highest);
  }

  /// The layers cut pieces open. So volumes are all taken from one point, and the edges in the cuts are not open.
  void measure_across_pieces(const HostMesh& own, Band layers) {
    const Box box = whole_.box;
    const WorldMesh world(own.span(), whole_.geometry);
    const Double3 middle = whole_.geometry.to_world((box.low + box.high).as<double>() / 2);
    const auto is_cut = [&](float z) {
      return (z == static_cast<float>(layers.low) && layers.low != box.low.z) ||
             (z == static_cast<float>(layers.high) && layers.high != box.high.z);
    };
    std::vector<std::pair<uint32_t, uint32_t>> edges;
    for (uint64_t triangle = 0; triangle < own.size().triangles; ++triangle) {
      const std::array<uint32_t, 3> corners = world.triangle(triangle);
      const Double3 a = world.position(corners[0]);
      sums.volume += dot(a - middle, cross(world.position(corners[1]) - a, world.position(corners[2]) - a)) / 6;
      for (int i = 0; i < 3; ++i) {
        const uint32_t from = corners[i], to = corners[(i + 1) % 3];
        const float z = own.vertices[from].position.z;
        if (is_cut(z) && z == own.vertices[to].position.z) edges.emplace_back(std::minmax(from, to));
      }
    }
    std::ranges::sort(edges);
    for (const auto& edge : edges) sums.open_edges -= std::ranges::equal_range(edges, edge).size() == 1 ? 1 : 0;
  }

  const Mesh& whole_;
  MeshSpan mesh_;
  std::array<Section, 2> sections_;
  std::unique_ptr<Device> cpu_ = make_cpu_device();
  PieceFinder finder_{*cpu_};
};

/// How many fewer pieces there are once those of neighbouring ranks are joined.
size_t count_joins(Team& team, BandMeasurer& own) {
  JoinedPieces all;
  uint32_t first = 0;
  for (int rank = 0; const size_t count : team.gather(own.pieces.size())) {
    const uint32_t start = all.add(count);
    if (rank++ == team.rank()) first = start;
  }
  for (std::vector<uint32_t>* list : {&own.lent, &own.borrowed}) {
    for (uint32_t& piece : *list) piece = first + own.pieces.root_of(piece);
  }
  const std::vector<uint32_t> above = team.send<uint32_t>(own.lent, team.is_first() ? Team::kNobody : team.rank() - 1);
  std::vector<std::array<uint32_t, 2>> links(own.borrowed.size());
  for (size_t i = 0; i < links.size(); ++i) links[i] = {own.borrowed[i], above[i]};
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());
  size_t joins = 0;
  for (const auto& [a, b] : team.send<std::array<uint32_t, 2>>(links, Team::kEveryone)) joins += all.join(a, b) ? 1 : 0;
  return joins;
}

}  // namespace

Measurements::Sums measure_bands(Team* team, const SurfaceSet& set, MeshSize first, const ExtractedBand& extracted,
                                 Band band, Progress& progress) {
  BandMeasurer own(set, first, extracted);
  own.measure(band, progress);
  if (team == nullptr) return own.sums;
  Measurements::Sums all;
  for (const Measurements::Sums& sums : team->gather(own.sums)) all.add(sums);
  all.pieces -= count_joins(*team, own);
  return all;
}

}  // namespace inkvis
