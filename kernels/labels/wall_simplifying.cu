// In each round, every vertex proposes the neighbour that it would merge into. The cheap proposals are checked and
// claim their ends. Those that hold all the claims round them win, and share no triangle.
#include "inkvis/labels/wall_simplifying.hpp"

#include "inkvis/device/scanner.hpp"
#include "inkvis/labels/wall_collapse.hpp"
#include "inkvis/mesh/deviation.hpp"
#include "inkvis/mesh/subset.hpp"

namespace inkvis {
namespace labelling {
namespace {

struct alignas(8) WallProposal {
  enum class State : uint32_t { stale, estimated, checked, claiming, won };
  Float3 at;
  float cost;
  uint32_t kept;
  State state;
};
using ProposalState = WallProposal::State;

struct WallRound {
  WallWork work;
  WallProposal* proposals;
  /// A winner's ends have kTaken. All are cleared for each round.
  uint64_t* claims;
  /// The vertices that a kernel is for.
  const uint32_t* list;
  /// An edge whose mean square is above it is not collapsed.
  float most_square;

  static constexpr uint64_t kTaken = ~uint64_t{0};

  /// Whether `holds` for all neighbours of both ends of a vertex's proposal, which includes the ends.
  template <class Holds>
  INKVIS_HD bool all_round(uint32_t vertex, Holds holds) const {
    const auto both = [&](const WallWedge& wedge) { return holds(wedge.from) && holds(wedge.to); };
    return all_wedges(work, vertex, both) && all_wedges(work, proposals[vertex].kept, both);
  }
  INKVIS_HD uint32_t shell_triangles(uint64_t triangle) const {
    const WallSides both = work.walls.sides[triangle];
    return both.sides[0].label != 0 && both.sides[1].label != 0 ? 2 : 1;
  }
};

struct CountShellTriangles : WallRound {
  INKVIS_HD uint64_t operator()(uint64_t triangle) const { return shell_triangles(triangle); }
};

struct StartWallPoint : WallRound {
  MeshSpace space;
  uint32_t* living;

  INKVIS_HD void operator()(uint64_t vertex) const {
    work.points[vertex] = {space.place(work.walls.mesh.vertices[vertex].position),
                           WallVertex::of(work.walls.mesh.vertices[vertex])};
    work.corners.places[vertex] = {};
    proposals[vertex] = {};
    claims[vertex] = 0;
    living[vertex] = static_cast<uint32_t>(vertex);
  }
};

/// Counts each vertex's corners into its size. When it `deals`, it also puts them after the vertex's start.
struct DealCorner : WallRound {
  bool deals;

  INKVIS_HD void operator()(uint64_t corner) const {
    RingPlace& place = work.corners.places[work.walls.mesh.indices[corner]];
    const uint32_t slot = atomic_add(&place.size, 1U);
    if (deals) work.corners.entries[place.start + slot] = static_cast<uint32_t>(corner);
  }
};

struct PlaceCorners : WallRound {
  INKVIS_HD uint32_t count(uint64_t item) const { return work.corners.places[list[item]].size; }
  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    work.corners.places[list[item]] = {static_cast<uint32_t>(start), 0};
  }
};

struct SortCorners : WallRound {
  bool makes_quadrics;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    const RingPlace place = work.corners.places[vertex];
    uint32_t* own = work.corners.entries + place.start;
    for (uint32_t i = 1; i < place.size; ++i) {
      const uint32_t corner = own[i];
      uint32_t slot = i;
      for (; slot > 0 && own[slot - 1] > corner; --slot) own[slot] = own[slot - 1];
      own[slot] = corner;
    }
    if (!makes_quadrics) return;
    Quadric quadric;
    const Float3 here = work.points[vertex].at;
    all_wedges(work, vertex, [&](const WallWedge& wedge) {
      return quadric.add_plane(cross(work.points[wedge.from].at - here, work.points[wedge.to].at - here)), true;
    });
    work.quadrics[vertex] = quadric;
  }
};

/// Estimates stale proposals. Given `most_cost`, it checks those that are no dearer instead.
struct ProposeMerge : WallRound {
  static constexpr int kBlocks = 4;
  float most_cost;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    WallProposal& proposal = proposals[vertex];
    const bool checks = most_cost >= 0;
    if (checks ? proposal.state != ProposalState::estimated || proposal.cost > most_cost
               : proposal.state != ProposalState::stale)
      return;
    proposal = {{}, INFINITY, 0, checks ? ProposalState::checked : ProposalState::estimated};
    if (work.corners[vertex].size > kMostTriangles) return;
    const Neighbours around(work, vertex);
    float costs[kMostTriangles];
    INKVIS_ROLLED
    for (uint32_t slot = 0; slot < around.size; ++slot) {
      const bool leaves_curve = work.points[vertex].kind.sheets > 2 && around.triangles[slot] == 2;
      const WallEdge::Meeting meeting = WallEdge(work, vertex, around.vertices[slot]).meeting();
      costs[slot] = leaves_curve || meeting.mean_square > most_square ? INFINITY : meeting.cost;
    }
    while (true) {
      uint32_t best = 0;
      for (uint32_t slot = 1; slot < around.size; ++slot) best = costs[slot] < costs[best] ? slot : best;
      if (!checks) proposal.cost = costs[best];
      // A sound one will do, unless another may cost much less.
      if (!checks || !(4 * costs[best] < proposal.cost)) return;
      costs[best] = INFINITY;
      const WallEdge::Meeting meeting = WallEdge(work, vertex, around.vertices[best]).sound_meeting(around);
      if (meeting.cost < proposal.cost && meeting.mean_square <= most_square)
        proposal = {meeting.at, meeting.cost, around.vertices[best], ProposalState::checked};
    }
  }
};

struct SampleWallCost : WallRound {
  uint64_t stride;
  float* costs;

  INKVIS_HD void operator()(uint64_t i) const { costs[i] = proposals[list[i * stride + scramble(i) % stride]].cost; }
};

struct ListCheap : WallRound {
  float most_cost;
  uint32_t* candidates;

  INKVIS_HD uint32_t count(uint64_t item) const { return proposals[list[item]].cost <= most_cost ? 1 : 0; }
  INKVIS_HD void put(uint64_t item, uint64_t place) const {
    candidates[place] = list[item];
    proposals[list[item]].state = ProposalState::claiming;
  }
};

/// Its three launches each go over the candidates.
struct WallBallot : WallRound {
  enum class Stage { claim, win, take };
  Stage stage;
  uint32_t number;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t vertex = list[item];
    WallProposal& proposal = proposals[vertex];
    if (stage == Stage::take && proposal.state == ProposalState::won) claims[vertex] = claims[proposal.kept] = kTaken;
    if (stage == Stage::take || proposal.state != ProposalState::claiming) return;
    // The higher wins, and no two are equal. Costs within a factor of four are ordered by a hash.
    const uint32_t cheapness = 255 - (reinterpret_bits<uint32_t>(proposal.cost) >> 24);
    const uint32_t hash = (vertex ^ number * 0x85ebca6bU) * 0x9e3779b1U;
    const uint64_t key = uint64_t{number} << 40 | uint64_t{cheapness} << 32 | (hash ^ hash >> 15) * 0x2c1b3c6dU;
    const uint64_t most = stage == Stage::win ? key : kTaken - 1;
    if (stage == Stage::win && claims[vertex] != key) return;
    const bool is_free = all_round(vertex, [&](uint32_t other) { return atomic_load(claims + other) <= most; });
    if (stage == Stage::win) {
      if (is_free) proposal.state = ProposalState::won;
    } else if (is_free) {
      atomic_raise(claims + vertex, key);
      atomic_raise(claims + proposal.kept, key);
    } else {
      proposal.state = ProposalState::checked;
    }
  }
};

/// Carries out as many of the winners as it takes to remove `wanted` triangles. A triangle that vanishes gets labels of
/// 0.
struct MergeWinner : WallRound {
  uint64_t wanted;

  INKVIS_HD uint32_t count(uint64_t item) const {
    const uint32_t gone = list[item];
    uint32_t removed = 0;
    if (proposals[gone].state != ProposalState::won) return 0;
    all_wedges(work, gone, [&](const WallWedge& wedge) {
      return removed += wedge.has(proposals[gone].kept) ? shell_triangles(wedge.triangle) : 0, true;
    });
    return removed;
  }
  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    const uint32_t gone = list[item], kept = proposals[gone].kept;
    if (start >= wanted) return;
    uint32_t map = 0;
    WallEdge(work, gone, kept).map_sheets(map);
    all_wedges(work, gone, [&](const WallWedge& wedge) {
      for (WallSide& side : work.walls.sides[wedge.triangle].sides) {
        const uint32_t sheet = side.sheet(wedge.corner);
        side = {wedge.has(kept) ? 0U : side.label, side.sheets ^ (sheet ^ (map >> 4 * sheet & 7)) << 3 * wedge.corner};
      }
      work.walls.mesh.indices[3ULL * wedge.triangle + wedge.corner] = kept;
      return true;
    });
    const Float3 at = proposals[gone].at;
    work.quadrics[kept] =
        work.quadrics[kept].about(at - work.points[kept].at) + work.quadrics[gone].about(at - work.points[gone].at);
    work.points[kept].at = at;
    work.corners.places[gone].size = 0;
  }
};

/// Also marks the proposals that a merge may have spoilt: at or beside its ends, or to a vertex that is.
struct KeepTriangle : WallRound {
  WallSpan to;

  INKVIS_HD uint32_t count(uint64_t triangle) const {
    const WallSides both = work.walls.sides[triangle];
    return both.sides[0].label != both.sides[1].label ? 1 : 0;
  }
  INKVIS_HD void put(uint64_t triangle, uint64_t place) const {
    const uint32_t* corners = work.walls.mesh.indices + 3 * triangle;
    bool has_changed = false;
    for (int i = 0; i < 3; ++i) has_changed = has_changed || atomic_load(claims + corners[i]) == kTaken;
    for (int i = 0; i < 3; ++i) {
      to.mesh.indices[3 * place + i] = corners[i];
      if (has_changed) atomic_raise(claims + corners[i], kTaken - 1);
    }
    to.sides[place] = work.walls.sides[triangle];
  }
};

struct KeepWallPoint : WallRound {
  uint32_t* living;

  INKVIS_HD uint32_t count(uint64_t item) const { return work.corners.places[list[item]].size != 0 ? 1 : 0; }
  INKVIS_HD void put(uint64_t item, uint64_t place) const {
    const uint32_t vertex = living[place] = list[item];
    WallProposal& proposal = proposals[vertex];
    if (proposal.state == ProposalState::claiming) proposal.state = ProposalState::checked;
    const bool has_partner = proposal.state == ProposalState::checked && proposal.cost < INFINITY;
    if (claims[vertex] >= kTaken - 1 || (has_partner && claims[proposal.kept] >= kTaken - 1)) proposal = {};
  }
};

struct ResetWallPoint : WallRound {
  INKVIS_HD void operator()(uint64_t item) const {
    claims[list[item]] = 0;
    work.corners.places[list[item]] = {};
  }
};

struct WriteWallPoint : WallRound {
  MeshSpace space;

  INKVIS_HD void operator()(uint64_t item) const {
    Float3& position = work.walls.mesh.vertices[list[item]].position;
    const Float3 before = space.place(position), at = work.points[list[item]].at;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (at[axis] != before[axis]) position[axis] = space.index_of(axis, at[axis]);
    }
  }
};

Walls copy_of(Device& device, const Walls& walls) {
  Walls copy(device.memory());
  const WallSpan from = walls.span(), to = copy.resize(walls.size);
  device.start_copy(to.mesh.vertices, from.mesh.vertices, walls.size.vertices * sizeof(Vertex));
  device.start_copy(to.mesh.indices, from.mesh.indices, walls.size.triangles * 3 * sizeof(uint32_t));
  device.start_copy(to.sides, from.sides, walls.size.triangles * sizeof(WallSides));
  return copy;
}

class WallCollapser {
 public:
  /// `tolerance` is in the space's units.
  WallCollapser(Device& device, const Walls& walls, const ResidentMeshSpace& space, Box box, double tolerance)
      : device_(device), space_(space.view()), walls_(copy_of(device, walls)), vertices_(walls.size.vertices) {
    const Double3 half{0.5, 0.5, 0.5};
    const uint64_t corners = 3 * walls.size.triangles;
    round_ = {{walls_.span(),
               hold<WallPoint>(vertices_),
               hold<Quadric>(vertices_),
               {hold<RingPlace>(vertices_), hold<uint32_t>(corners)},
               space.place(box.low.as<double>() - half).as<float>(),
               space.place(box.high.as<double>() + half).as<float>()},
              hold<WallProposal>(vertices_),
              hold<uint64_t>(vertices_),
              nullptr,
              tolerance > 0 ? static_cast<float>(tolerance * tolerance) : INFINITY};
    spare_ = {{walls_.span().mesh.vertices, hold<uint32_t>(corners), walls.size},
              hold<WallSides>(walls.size.triangles)};
    living_ = hold<uint32_t>(vertices_);
    spare_list_ = hold<uint32_t>(vertices_);
    for_each(device, "walls: start", vertices_, StartWallPoint{round_, space_, living_});
    find_corners(true);
  }

  Walls run(uint64_t goal, Progress& progress) && {
    const uint64_t at_start = shell_triangles();
    for (uint64_t left = at_start; left > goal; left = shell_triangles()) {
      progress.report(static_cast<double>(at_start - left) / static_cast<double>(at_start - goal));
      if (!collapse(left - goal)) break;
    }
    for_each(device_, "walls: vertices", vertices_, WriteWallPoint{over(living_), space_});
    const WallSpan from = round_.work.walls, to = walls_.span();
    if (from.sides != to.sides) {
      device_.start_copy(to.mesh.indices, from.mesh.indices, from.mesh.size.triangles * 3 * sizeof(uint32_t));
      device_.start_copy(to.sides, from.sides, from.mesh.size.triangles * sizeof(WallSides));
    }
    device_.wait();
    held_.clear();
    walls_.size = drop_collapsed(device_, walls_.buffers.span(from.mesh.size));
    return std::move(walls_);
  }

 private:
  template <class T>
  T* hold(uint64_t count) {
    return held_.emplace_back(count * sizeof(T), device_.memory()).template as<T>();
  }
  WallRound over(const uint32_t* list) const {
    WallRound round = round_;
    round.list = list;
    return round;
  }
  uint64_t& triangles() { return round_.work.walls.mesh.size.triangles; }
  uint64_t shell_triangles() { return sum_each(device_, "walls: count", triangles(), CountShellTriangles{round_}); }

  void find_corners(bool is_first) {
    for_each(device_, "walls: count corners", 3 * triangles(), DealCorner{round_, false});
    scanner_.scan("walls: place corners", vertices_, PlaceCorners{over(living_)});
    for_each(device_, "walls: deal corners", 3 * triangles(), DealCorner{round_, true});
    for_each(device_, "walls: sort corners", vertices_, SortCorners{over(living_), is_first});
  }

  /// The dearest proposal to run. Near the goal, it lets in few more than could be needed.
  float threshold(uint64_t excess) {
    constexpr uint64_t kSamples = 4096;
    constexpr double kShare = 0.4, kLeastShare = 0.02;
    const uint64_t stride = std::max<uint64_t>(vertices_ / kSamples, 1), samples = vertices_ / stride;
    auto* resident = reinterpret_cast<float*>(spare_list_);
    for_each(device_, "walls: sample", samples, SampleWallCost{over(living_), stride, resident});
    std::vector<float> costs = device_.download(resident, samples);
    std::erase(costs, INFINITY);
    const double share =
        std::max(kShare * static_cast<double>(costs.size()), kLeastShare * static_cast<double>(samples));
    const auto rank = std::min(static_cast<uint64_t>(share), excess / stride);
    if (rank >= costs.size()) return std::numeric_limits<float>::max();
    std::nth_element(costs.begin(), costs.begin() + static_cast<ptrdiff_t>(rank), costs.end());
    return costs[rank];
  }

  /// Runs a round, and returns whether another could do more.
  bool collapse(uint64_t excess) {
    constexpr int kBallots = 3;
    for_each(device_, "walls: estimate", vertices_, ProposeMerge{over(living_), -1});
    const float most_cost = threshold(excess);
    for_each(device_, "walls: check", vertices_, ProposeMerge{over(living_), most_cost});
    const uint64_t candidates =
        scanner_.scan("walls: candidates", vertices_, ListCheap{over(living_), most_cost, spare_list_});
    if (candidates == 0) return most_cost < std::numeric_limits<float>::max();
    for (int i = 0; i < kBallots; ++i) {
      ++ballots_;
      for (const auto stage : {WallBallot::Stage::claim, WallBallot::Stage::win, WallBallot::Stage::take})
        for_each(device_, "walls: ballot", candidates, WallBallot{over(spare_list_), stage, ballots_});
    }
    scanner_.scan("walls: merge", candidates, MergeWinner{over(spare_list_), excess});
    spare_.mesh.size.triangles = scanner_.scan("walls: triangles", triangles(), KeepTriangle{round_, spare_});
    std::swap(spare_, round_.work.walls);
    vertices_ = scanner_.scan("walls: living", vertices_, KeepWallPoint{over(living_), spare_list_});
    std::swap(living_, spare_list_);
    for_each(device_, "walls: reset", vertices_, ResetWallPoint{over(living_)});
    find_corners(false);
    return true;
  }

  Device& device_;
  MeshSpace space_;
  Walls walls_;
  uint64_t vertices_;
  uint32_t ballots_ = 0;
  Scanner scanner_{device_};
  std::vector<Buffer> held_;
  WallRound round_{};
  WallSpan spare_{};
  uint32_t *living_ = nullptr, *spare_list_ = nullptr;
};

}  // namespace
}  // namespace labelling

double simplify_walls(Device& device, Walls& walls, const Geometry& geometry, Box box, SimplifyGoal goal,
                      Progress& progress) {
  // Rounds limit the mean distance to the planes, to this share of the tolerance. If a point is then found beyond the
  // tolerance, they start again with less. The last two are in voxels: float32 could not vouch for less, or square
  // more.
  constexpr double kFirstShare = 0.2, kFinest = 1e-5, kWidest = 1e12;
  if (walls.size.triangles == 0) return 0;
  const ResidentMeshSpace space(device, geometry);
  for (double held = std::min(kFirstShare * goal.tolerance / space.view().unit, kWidest);
       goal.tolerance == 0 || held >= kFinest;) {
    Walls fewer = labelling::WallCollapser(device, walls, space, box, held).run(goal.triangles, progress);
    if (fewer.size == walls.size) break;
    const double deviation = deviation_between(device, walls.span().mesh, fewer.span().mesh, space.view(), box,
                                               goal.tolerance == 0, progress);
    if (goal.tolerance == 0 || deviation <= goal.tolerance) {
      walls = std::move(fewer);
      return deviation;
    }
    held *= std::max(0.8 * goal.tolerance / deviation, 0.25);
  }
  return 0;
}

}  // namespace inkvis
