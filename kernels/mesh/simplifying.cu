#include "inkvis/mesh/simplifying.hpp"

#include <algorithm>
#include <deque>

#include "inkvis/device/scanner.hpp"
#include "inkvis/mesh/collapse_tolerance.hpp"

namespace inkvis {
namespace collapsing {
namespace {

/// The share of the proposals that run in a round. Fewer would come nearer to taking one edge at a time, in more
/// rounds.
constexpr double kCandidateShare = 0.4;
/// The least share of the vertices that do, where most have nothing left to propose.
constexpr double kLeastCandidateShare = 0.02;
/// Each further ballot of a round fills gaps between the winners so far.
constexpr int kBallots = 3;
/// The threshold for a round comes from about so many costs.
constexpr uint64_t kCostSamples = 4096;
/// So many of a GPU's threads share out a winner's triangles, to hold it to a tolerance. Where that leaves fewer
/// threads in all than the second number, up to as many again share each triangle.
constexpr uint32_t kSharers = 16;
constexpr uint64_t kEnoughThreads = 1 << 20;
/// Of the plane that stands on a border edge, beside that of a triangle as long and as high.
constexpr float kBorderWeight = 4;

struct PlacePoint : Round {
  const Vertex* vertices;
  MeshSpace space;
  Box box;

  INKVIS_HD static bool is_one_fan(Ring ring) {
    bool repeats = false;
    for (uint32_t slot = 1; slot < ring.size; ++slot) repeats = repeats || ring.slot_of(ring[slot]) != slot;
    return !repeats && ring.gaps() <= 1;
  }

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Ring ring = mesh.rings[vertex];
    mesh.points[vertex] = {space.place(vertices[vertex].position), pinned_axes(vertices, vertex, ring, box),
                           ring.gaps() != 0 ? 1U : 0U, 0};
    // Claims are free until the first round.
    claims[vertex] = is_one_fan(ring) ? 0 : 1;
    partners[vertex] = kNoPartner;
    proposals[vertex] = {};
  }
};

/// Gives each vertex that has triangles its quadric, and lists it.
struct StartVertex : Round {
  uint32_t* living;

  INKVIS_HD uint32_t count(uint64_t vertex) const { return mesh.rings[vertex].size != 0 ? 1 : 0; }

  INKVIS_HD void put(uint64_t vertex, uint64_t place) const {
    const Ring ring = mesh.rings[vertex];
    const Float3 here = mesh.points[vertex].at;
    Quadric quadric;
    Float3 sum;
    uint64_t locked = claims[vertex];
    for (uint32_t slot = 0; slot < ring.size; ++slot) locked |= claims[ring[slot]];
    ring.for_each_triangle([&](uint32_t other) { return mesh.points[other].at - here; },
                           [&](uint32_t slot, Float3 from, Float3 to) {
                             const Float3 normal = cross(from, to);
                             sum = sum + normal;
                             quadric.add_plane(normal);
                             const auto stand_on = [&](Float3 side) {
                               quadric.add_plane(cross(side, normalized(normal)) * (kBorderWeight * length(side)));
                             };
                             if (ring.is_gap(ring.before(slot))) stand_on(from);
                             if (ring.is_gap(ring.after(slot))) stand_on(to);
                           });
    mesh.quadrics[vertex] = quadric;
    mesh.normals[vertex] = sum;
    if (locked != 0) mesh.points[vertex].locked = 1;
    living[place] = static_cast<uint32_t>(vertex);
  }
};

/// Writes a living vertex back in index space, and leaves its new number in `partners`.
struct WriteVertex : Round {
  const Vertex* originals;
  MeshSpace space;
  Vertex* vertices;

  INKVIS_HD void operator()(uint64_t number) const {
    const uint32_t vertex = list[number];
    const Point point = mesh.points[vertex];
    Vertex result = originals[vertex];
    const Float3 before = space.place(result.position);
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (point.at[axis] == before[axis]) continue;
      const float index = space.index_of(axis, point.at[axis]);
      result.position[axis] = (point.pins >> axis & 1) != 0 ? std::floor(index + 0.5F) : index;
    }
    const auto spoke = [&](uint32_t other) { return mesh.points[other].at - point.at; };
    const Float3 normal =
        shading_normal(mesh.rings[vertex], mesh.normals[vertex], point.pins, spoke) * space.stretch(result.position);
    if (length(normal) > 0) result.normal = pack_direction(normal);
    vertices[number] = result;
    partners[vertex] = static_cast<uint32_t>(number);
  }
};

/// A triangle is written by its lowest corner.
struct WriteTriangles : Round {
  uint32_t* indices;

  template <class Visit>
  INKVIS_HD void for_each_own(uint32_t vertex, Visit visit) const {
    mesh.rings[vertex].for_each_triangle([](uint32_t other) { return other; },
                                         [&](uint32_t, uint32_t from, uint32_t to) {
                                           if (vertex < from && vertex < to) visit(from, to);
                                         });
  }

  INKVIS_HD uint32_t count(uint64_t number) const {
    uint32_t own = 0;
    for_each_own(list[number], [&](uint32_t, uint32_t) { ++own; });
    return own;
  }

  INKVIS_HD void put(uint64_t number, uint64_t start) const {
    uint32_t* corner = indices + 3 * start;
    for_each_own(list[number], [&](uint32_t from, uint32_t to) {
      *corner++ = static_cast<uint32_t>(number);
      *corner++ = partners[from];
      *corner++ = partners[to];
    });
  }
};

/// One mesh, from round to round.
class Collapser {
 public:
  /// `tolerance` is in the space's units.
  Collapser(Device& device, const MeshSpan& mesh, const ResidentMeshSpace& space, Box box, float tolerance)
      : device_(device),
        original_(mesh),
        space_(space.view()),
        tree_(tolerance > 0 && mesh.size.triangles != 0 ? std::optional<TriangleTree>({device, mesh, space_, box})
                                                        : std::nullopt),
        square_(tolerance > 0 ? tolerance * tolerance : INFINITY),
        triangles_(mesh.size.triangles) {
    const auto corner = [&](Int3 index) { return space.place(index.as<double>()).as<float>(); };
    round_ = {{rings_.view(), hold<Point>(), hold<Quadric>(), hold<Float3>(), corner(box.low), corner(box.high)},
              hold<Proposal>(),
              hold<uint64_t>(),
              hold<uint32_t>(),
              hold<Float3>()};
    living_ = hold<uint32_t>();
    spare_list_ = hold<uint32_t>();
    spare_entries_.reserve(rings_.entries.size());
    const uint64_t count = mesh.size.vertices;
    for_each(device, "simplify: place", count, PlacePoint{round_, mesh.vertices, space_, box});
    vertices_ = scanner_.scan("simplify: start", count, StartVertex{round_, living_});
    if (!tree_) return;
    witnesses_ = hold<Witness>();
    for_each(device, "simplify: first witnesses", count, FirstWitness{tolerance_for(nullptr)});
  }

  MeshSize size() const { return {vertices_, triangles_}; }

  /// Starts a round, and returns the cost of one proposal in each `stride`.
  std::vector<float> propose(bool forgets, uint64_t stride) {
    for_each(device_, "simplify: propose", vertices_, Propose{over(living_), square_, forgets});
    const uint64_t samples = vertices_ / stride;
    auto* costs = reinterpret_cast<float*>(spare_list_);
    for_each(device_, "simplify: sample", samples, SampleCost{over(living_), stride, costs});
    return device_.download(costs, samples);
  }

  /// Ends the round with the proposals up to `most_cost`, or as many as it takes to remove `wanted` triangles. Returns
  /// whether there were any.
  bool collapse(float most_cost, uint64_t wanted) {
    const uint64_t candidates =
        scanner_.scan("simplify: candidates", vertices_, ListCandidate{over(living_), most_cost, spare_list_});
    if (candidates == 0) return false;
    for (int i = 0; i < kBallots; ++i) {
      const Ballot ballot{over(spare_list_), ++ballots_};
      for_each(device_, "simplify: claim", candidates, Claim{ballot});
      for_each(device_, "simplify: win", candidates, Win{ballot});
    }
    uint32_t* const list = spare_entries_.as<uint32_t>();
    const uint64_t winners = scanner_.scan("simplify: winners", candidates, ListWinner{over(spare_list_), list});
    if (tree_) {
      for_each(device_, "simplify: ask witnesses", original_.size.vertices, FindWitness{tolerance_for(list), false});
      const uint32_t sharers = device_.on_gpu() ? kSharers : 1;
      const auto parts = static_cast<int>(std::clamp<uint64_t>(kEnoughThreads / (winners * sharers + 1), 1, sharers));
      for_each(device_, "simplify: strays", winners * sharers * parts, FindStray{tolerance_for(list), sharers, parts});
      for_each(device_, "simplify: tolerance", winners, KeepToTolerance{over(list)});
    }
    auto* enough = device_.temporary().reserve_for<uint64_t>(1);
    uint64_t removed = scanner_.scan("simplify: budget", winners, KeepToBudget{over(list), wanted, enough});
    if (removed == 0) return true;
    if (removed > wanted) removed = device_.download(enough, 1)[0];
    if (tree_)
      for_each(device_, "simplify: new witnesses", original_.size.vertices, FindWitness{tolerance_for(list), true});
    for_each(device_, "simplify: merge", winners, Merge{over(list)});
    renew_rings();
    triangles_ -= removed;
    return true;
  }

  SimplifiedMesh result() && {
    spare_entries_.clear();
    tree_.reset();
    MeshBuffers buffers(device_.memory());
    const MeshSpan mesh = buffers.reserve({vertices_, triangles_});
    for_each(device_, "simplify: vertices", vertices_,
             WriteVertex{over(living_), original_.vertices, space_, mesh.vertices});
    const uint64_t written =
        scanner_.scan("simplify: triangles", vertices_, WriteTriangles{over(living_), mesh.indices});
    return {std::move(buffers), {vertices_, written}};
  }

 private:
  /// Room for one at each vertex.
  template <class T>
  T* hold() {
    return held_.emplace_back(original_.size.vertices * sizeof(T), device_.memory()).template as<T>();
  }

  Round over(const uint32_t* list) const {
    Round round = round_;
    round.list = list;
    return round;
  }

  Tolerance tolerance_for(const uint32_t* list) const {
    return {over(list), tree_.value().view(), witnesses_, square_};
  }

  void renew_rings() {
    scanner_.scan("simplify: rings", vertices_, RewriteRing{over(living_), spare_entries_.as<uint32_t>()});
    std::swap(spare_entries_, rings_.entries);
    round_.mesh.rings = rings_.view();
    vertices_ = scanner_.scan("simplify: living", vertices_, ListLiving{over(living_), spare_list_});
    std::swap(living_, spare_list_);
  }

  Device& device_;
  MeshSpan original_;
  MeshSpace space_;
  /// These two need room while they are made, so they come first.
  std::optional<TriangleTree> tree_;
  Rings rings_{device_, original_};
  float square_;
  uint64_t vertices_ = 0, triangles_;
  uint32_t ballots_ = 0;
  Scanner scanner_{device_};
  std::vector<Buffer> held_;
  Buffer spare_entries_{device_.memory()};
  Round round_{};
  uint32_t *living_ = nullptr, *spare_list_ = nullptr;
  Witness* witnesses_ = nullptr;
};

/// The dearest proposal to run in this round. Near the budget, it lets in few more than could be needed.
float threshold_among(std::vector<float> costs, uint64_t stride, uint64_t excess) {
  const auto samples = static_cast<double>(costs.size());
  std::erase(costs, INFINITY);
  const double share = std::max(kCandidateShare * static_cast<double>(costs.size()), kLeastCandidateShare * samples);
  const auto rank = std::min(static_cast<uint64_t>(share), excess / stride);
  if (rank >= costs.size()) return std::numeric_limits<float>::max();
  std::nth_element(costs.begin(), costs.begin() + static_cast<ptrdiff_t>(rank), costs.end());
  return costs[rank];
}

void run_rounds(std::deque<Collapser>& meshes, SimplifyGoal goal, const std::function<void(double)>& report) {
  const auto size = [&] {
    MeshSize sum;
    for (const Collapser& mesh : meshes) sum = sum + mesh.size();
    return sum;
  };
  const auto triangles = [&] { return size().triangles; };
  const uint64_t at_start = triangles();
  uint64_t at_last_forgetting = at_start;
  for (bool forgets = false; triangles() > goal.triangles;) {
    report(static_cast<double>(at_start - triangles()) / static_cast<double>(at_start - goal.triangles));
    const uint64_t stride = std::max<uint64_t>(size().vertices / kCostSamples, 1);
    std::vector<float> costs;
    for (Collapser& mesh : meshes) std::ranges::copy(mesh.propose(forgets, stride), std::back_inserter(costs));
    const float threshold = threshold_among(std::move(costs), stride, triangles() - goal.triangles);
    bool ran = false;
    for (Collapser& mesh : meshes) {
      if (triangles() > goal.triangles) ran = mesh.collapse(threshold, triangles() - goal.triangles) || ran;
    }
    forgets = !ran;
    if (forgets && (goal.tolerance > 0 || triangles() == std::exchange(at_last_forgetting, triangles()))) break;
  }
}

std::vector<SimplifiedMesh> simplify_once(Device& device, std::span<const MeshSpan> meshes, const Geometry& geometry,
                                          Box box, SimplifyGoal goal, Progress& progress) {
  constexpr double kShareOfRounds = 0.85;
  const ResidentMeshSpace space(device, geometry);
  // In voxels. Float32 could not vouch for less, or hold the square of more.
  constexpr double kFinest = 1e-5, kWidest = 1e12;
  const double tolerance = std::min(goal.tolerance / space.view().unit, kWidest);
  std::deque<Collapser> collapsers;
  for (const MeshSpan& mesh : meshes) {
    progress.report(0);
    collapsers.emplace_back(device, mesh, space, box, static_cast<float>(tolerance));
  }
  if (goal.tolerance == 0 || tolerance >= kFinest)
    run_rounds(collapsers, goal, [&](double share) { progress.report(kShareOfRounds * share); });

  std::vector<SimplifiedMesh> results;
  for (; !collapsers.empty(); collapsers.pop_front()) results.push_back(std::move(collapsers.front()).result());
  for (size_t i = 0; i < meshes.size(); ++i) {
    progress.report(kShareOfRounds);
    SimplifiedMesh& result = results[i];
    if (result.size.triangles != meshes[i].size.triangles)
      result.deviation = deviation_between(device, meshes[i], result.buffers.span(result.size), space.view(), box,
                                           goal.tolerance == 0, progress);
  }
  return results;
}

}  // namespace
}  // namespace collapsing

std::vector<SimplifiedMesh> simplify_meshes(Device& device, std::span<const MeshSpan> meshes, const Geometry& geometry,
                                            Box box, SimplifyGoal goal, Progress& progress) {
  // The rounds test points on the triangles, and those between may lie further off. So they keep to this share of the
  // tolerance, and start again with a smaller one if the closer look at the end finds a point beyond it.
  constexpr double kMargin = 0.7;
  for (SimplifyGoal held{goal.triangles, kMargin * goal.tolerance};; held.tolerance *= kMargin) {
    std::vector<SimplifiedMesh> results = collapsing::simplify_once(device, meshes, geometry, box, held, progress);
    const auto keeps = [&](const SimplifiedMesh& result) { return result.deviation <= goal.tolerance; };
    if (goal.tolerance == 0 || std::ranges::all_of(results, keeps)) return results;
  }
}

}  // namespace inkvis
