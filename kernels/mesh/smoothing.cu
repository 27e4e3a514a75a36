// A pass pulls each vertex halfway to the mean of its neighbours. That sweeps some volume, which the vertex shares with
// its neighbours, and each then moves along its normal to put its share back. Bumps cancel against the dents beside
// them, but a thin vessel, which loses volume all round, gets all of it back where it lost it. That is right to first
// order; what a closed piece has gained or lost by the end is made good by moving its whole surface.
#include "inkvis/mesh/smoothing.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/mesh/restoring.hpp"

namespace inkvis {
namespace smoothing {
namespace {

constexpr float kPull = 0.5F;
/// The share of its swept volume that a vertex hands to neighbours which have none.
constexpr float kShare = 0.5F;

/// A vertex is sharp if its triangles' normals add up to less than this share of their lengths. Round a vessel one
/// voxel across they come to 0.71, and on the steps of a large body to 0.8 or more.
constexpr float kSharpness = 0.78F;
/// A vertex beside two sharp ones is on such a vessel or at its root, which would drain into any body that it joins. So
/// it shares less.
constexpr float kThinShare = 0.08F;

struct Rule {
  static constexpr uint32_t kSlots = 28;

  uint32_t pins : 3;
  uint32_t is_thin : 1;
  /// For a vertex that is pinned or on a border, a bit for each neighbour that pulls it.
  uint32_t follows : kSlots;

  INKVIS_HD float share() const { return is_thin != 0 ? kThinShare : 1; }
};

struct FindSharp {
  const Vertex* vertices;
  RingsView rings;
  uint8_t* is_sharp;

  INKVIS_HD void operator()(uint64_t vertex) const {
    Float3 sum;
    float lengths = 0;
    rings[vertex].for_each_triangle(
        [&](uint32_t other) { return vertices[other].position - vertices[vertex].position; },
        [&](uint32_t, Float3 from, Float3 to) {
          sum = sum + cross(from, to);
          lengths += length(cross(from, to));
        });
    is_sharp[vertex] = length(sum) < kSharpness * lengths ? 1 : 0;
  }
};

/// A border follows only itself, and so does the rim of a cap.
struct ChooseRule {
  const Vertex* vertices;
  RingsView rings;
  Box box;
  const uint8_t* is_sharp;
  Rule* rules;

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Ring ring = rings[vertex];
    const uint32_t pins = pinned_axes(vertices, vertex, ring, box);
    const bool has_gaps = ring.gaps() != 0;
    uint32_t creases = 0;
    const auto level = [&](uint32_t slot) {
      return pins & level_axes(vertices[ring[slot]].position - vertices[vertex].position);
    };
    for (uint32_t slot = 0; (pins != 0 || has_gaps) && slot < lesser(ring.size, Rule::kSlots); ++slot) {
      const bool is_crease = (level(slot) & (level(ring.before(slot)) ^ level(ring.after(slot)))) != 0;
      if (is_crease || ring.is_border(slot)) creases |= 1U << slot;
    }
    uint32_t sharp_neighbours = 0;
    for (uint32_t slot = 0; slot < ring.size; ++slot) sharp_neighbours += is_sharp[ring[slot]];
    rules[vertex] = {pins, pins == 0 && sharp_neighbours >= 2 ? 1U : 0U,
                     creases != 0 ? creases : bits_below(Rule::kSlots)};
  }
};

/// What a vertex swept when it was pulled.
struct alignas(8) Sweep {
  float depth;
  /// Its area for each of its neighbours, times its rule's share.
  float weight;
};

/// A unit vector in ten bits an axis, which is several times quicker than a vertex's own form. Zero stays zero.
INKVIS_HD uint32_t pack_roughly(Float3 unit) {
  const Vec3<uint32_t> steps = (unit * 511 + Float3{512.5F, 512.5F, 512.5F}).as<int>().as<uint32_t>();
  return steps.x | steps.y << 10 | steps.z << 20;
}

INKVIS_HD Float3 unpack_roughly(uint32_t bits) {
  const Int3 steps = Vec3<uint32_t>{bits & 1023, bits >> 10 & 1023, bits >> 20}.as<int>();
  return (steps - Int3{512, 512, 512}).as<float>() * (1.0F / 511);
}

struct Pull {
  const Vertex* from;
  RingsView rings;
  const Rule* rules;
  Vertex* to;
  Sweep* sweeps;
  Box box;

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Ring ring = rings[vertex];
    const Rule rule = rules[vertex];
    const Float3 here = from[vertex].position;
    const auto spoke = [&](uint32_t other) { return from[other].position - here; };
    Float3 normal, pull;
    ring.for_each_triangle(spoke, [&](uint32_t, Float3 a, Float3 b) {
      normal = normal + cross(a, b);
      pull = pull + a;
    });
    uint32_t pullers = ring.size;
    if (rule.pins != 0 || (ring.size != 0 && ring.is_gap(ring.size - 1))) {
      pull = {};
      pullers = 0;
      for (uint32_t slot = 0; slot < lesser(ring.size, Rule::kSlots); ++slot) {
        if ((rule.follows >> slot & 1) == 0) continue;
        pull = pull + spoke(ring[slot]);
        ++pullers;
      }
      pull = unpinned(pull, rule.pins);
      normal = unpinned(normal, rule.pins);
    }
    const float area = length(normal);
    pull = pull * (kPull / static_cast<float>(greater(pullers, 1U)));
    normal = area > 0 ? normal * (1 / area) : Float3{};
    to[vertex] = {moved_within(box, here, pull), pack_roughly(normal)};
    sweeps[vertex] = {dot(pull, normal), rule.share() * area / static_cast<float>(greater(ring.size, 1U))};
  }
};

struct PutBack {
  Vertex* vertices;
  RingsView rings;
  const Rule* rules;
  const Sweep* sweeps;
  Box box;

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Sweep own = sweeps[vertex];
    if (own.weight == 0) return;
    const Ring ring = rings[vertex];
    const Rule rule = rules[vertex];
    // What crosses an edge is the same seen from both ends, so no volume is lost.
    float gained = 0;
    for (uint32_t slot = 0; slot < ring.size; ++slot) {
      const Sweep other = sweeps[ring[slot]];
      gained += lesser(own.weight, other.weight) * (other.depth - own.depth);
    }
    const float depth = own.depth + kShare * rule.share() * gained / (own.weight * static_cast<float>(ring.size));
    const Vertex pulled = vertices[vertex];
    vertices[vertex].position = moved_within(box, pulled.position, unpack_roughly(pulled.normal) * -depth);
  }
};

/// Where a cap is narrow, its rim can pass over the vertices within. This marks the corners of the triangles so turned:
/// all three, since they round differently and may disagree, and none of a triangle that is as it was.
struct FindFoldedCap {
  const Vertex *originals, *vertices;
  RingsView rings;
  const Rule* rules;
  uint8_t* is_folded;
  uint32_t* any;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (rules[vertex].pins == 0) return;
    const Ring ring = rings[vertex];
    for (uint32_t slot = 0; slot < ring.size; ++slot) {
      const auto spoke = [&](const Vertex* of, uint32_t i) { return of[ring[i]].position - of[vertex].position; };
      const Float3 from = spoke(originals, slot), to = spoke(originals, ring.after(slot));
      if (ring.is_gap(slot) || (rules[vertex].pins & level_axes(from) & level_axes(to)) == 0) continue;
      const Float3 new_from = spoke(vertices, slot), new_to = spoke(vertices, ring.after(slot)),
                   before = cross(from, to);
      if ((new_from == from && new_to == to) || dot(before, cross(new_from, new_to)) >= 1e-3F * dot(before, before))
        continue;
      atomic_store(is_folded + vertex, 1);
      atomic_store(is_folded + ring[slot], 1);
      atomic_store(is_folded + ring[ring.after(slot)], 1);
      atomic_store(any, 1);
    }
  }
};

struct Retreat {
  const Vertex* originals;
  Vertex* vertices;
  const uint8_t* is_folded;
  /// Of its way, the share that a marked vertex keeps.
  float kept;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (is_folded[vertex] == 0) return;
    const Float3 start = originals[vertex].position;
    vertices[vertex].position = start + (vertices[vertex].position - start) * kept;
  }
};

/// Takes vertices back towards where they came from, and in the end all the way, until no cap is folded.
void unfold_caps(Device& device, const MeshSpan& mesh, Vertex* smoothed, RingsView rings, const Rule* rules,
                 uint8_t* marks) {
  constexpr int kGentleSteps = 6;
  auto* any = device.temporary().reserve_for<uint32_t>(1);
  for (int step = 0;; ++step) {
    device.fill(any, 0, sizeof *any);
    device.fill(marks, 0, mesh.size.vertices);
    for_each(device, "smooth: find folds", mesh.size.vertices,
             FindFoldedCap{mesh.vertices, smoothed, rings, rules, marks, any});
    if (device.download(any, 1)[0] == 0) return;
    for_each(device, "smooth: retreat", mesh.size.vertices,
             Retreat{mesh.vertices, smoothed, marks, step < kGentleSteps ? 0.6F : 0});
  }
}

}  // namespace
}  // namespace smoothing

void smooth_in_place(Device& device, const MeshSpan& mesh, const Geometry& geometry, Box box, int passes,
                     Progress& progress) {
  using namespace smoothing;
  /// A GPU is waited for this often, so that progress is true and cancelling is quick.
  constexpr int kPassesPerWait = 10;
  if (passes == 0 || mesh.size.triangles == 0) return;
  const uint64_t count = mesh.size.vertices;
  const Rings rings(device, mesh);
  const Buffer rule_buffer(count * sizeof(Rule), device.memory());
  auto* rules = rule_buffer.as<Rule>();
  Buffer last(count * sizeof(Vertex), device.memory());
  for_each(device, "smooth: sharpness", count, FindSharp{mesh.vertices, rings.view(), last.as<uint8_t>()});
  for_each(device, "smooth: rules", count, ChooseRule{mesh.vertices, rings.view(), box, last.as<uint8_t>(), rules});
  {
    Buffer next(count * sizeof(Vertex), device.memory());
    const Buffer sweeps(count * sizeof(Sweep), device.memory());
    for (int pass = 0; pass < passes; ++pass) {
      progress.report(static_cast<double>(pass) / passes);
      const Vertex* from = pass == 0 ? mesh.vertices : last.as<Vertex>();
      for_each(device, "smooth: pull", count,
               Pull{from, rings.view(), rules, next.as<Vertex>(), sweeps.as<Sweep>(), box});
      for_each(device, "smooth: put back", count,
               PutBack{next.as<Vertex>(), rings.view(), rules, sweeps.as<Sweep>(), box});
      std::swap(last, next);
      if ((pass + 1) % kPassesPerWait == 0) device.wait();
    }
    unfold_caps(device, mesh, last.as<Vertex>(), rings.view(), rules, next.as<uint8_t>());
  }
  restore_volumes(device, mesh, last.as<Vertex>(), rings.view(), geometry, box);
}

}  // namespace inkvis
