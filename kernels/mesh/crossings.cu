#include "inkvis/mesh/crossings.hpp"

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct GridEdge {
  Int3 from;
  int axis;

  /// Extraction keeps a vertex off the ends of its edge, so just one of its coordinates is not whole.
  INKVIS_HD static GridEdge under(const Vertex& vertex) {
    const Int3 from = vertex.position.as<int>();
    const Float3 rest = vertex.position - from.as<float>();
    return {from, int{rest.y != 0} + 2 * int{rest.z != 0}};
  }
  /// Along the edge, or with `turns` of 1 or 2 along the axes that follow its own.
  INKVIS_HD Int3 step(int turns = 0) const {
    const int along = axis + turns - (axis + turns >= 3 ? 3 : 0);
    return {along == 0, along == 1, along == 2};
  }
};

INKVIS_HD bool is_usable_span(double span) {
  return span != 0 && std::fabs(span) <= std::numeric_limits<double>::max();
}

// NaN loses every comparison.
INKVIS_HD float lower(float so_far, float value) { return value < so_far ? value : so_far; }
INKVIS_HD float higher(float so_far, float value) { return value > so_far ? value : so_far; }

/// An edge's samples, and those of the eight edges that run beside it.
template <class T>
struct EdgeSamples {
  const T* from;
  int64_t along;
  /// To the edges before, at and after this one, each way. Where the volume ends, this one stands in.
  int64_t across[3], up[3];

  INKVIS_HD EdgeSamples(Samples<T> samples, const GridEdge& edge) : from(samples.address(edge.from)) {
    const Vec3<int64_t> strides{1, samples.extent.x, samples.slice()};
    const Int3 room = samples.extent - edge.from;
    const auto reach = [&](Int3 step, int64_t* offsets) {
      const int64_t stride = dot(step.as<int64_t>(), strides);
      offsets[0] = dot(edge.from, step) > 0 ? -stride : 0;
      offsets[1] = 0;
      offsets[2] = dot(room, step) > 1 ? stride : 0;
    };
    along = dot(edge.step().as<int64_t>(), strides);
    reach(edge.step(1), across);
    reach(edge.step(2), up);
  }

  /// Of the four cells round the edge, leaving out those that are hidden.
  INKVIS_HD float widest_range(const GridEdge& edge, BitGridView hidden) const {
    float lows[3][3], highs[3][3];
    INKVIS_UNROLL
    for (int k = 0; k < 9; ++k) {
      const T* beside = from + across[k % 3] + up[k / 3];
      const auto a = static_cast<float>(beside[0]), b = static_cast<float>(beside[along]);
      lows[k % 3][k / 3] = lower(lower(INFINITY, a), b);
      highs[k % 3][k / 3] = higher(higher(-INFINITY, a), b);
    }
    float widest = 0;
    INKVIS_UNROLL
    for (int k = 0; k < 4; ++k) {
      const int i = k % 2, j = k / 2;
      if (across[i] == across[i + 1] || up[j] == up[j + 1]) continue;
      if (hidden.words != nullptr && hidden[edge.from + edge.step(1) * (i - 1) + edge.step(2) * (j - 1)]) continue;
      const float low = lower(lower(lows[i][j], lows[i + 1][j]), lower(lows[i][j + 1], lows[i + 1][j + 1]));
      const float high = higher(higher(highs[i][j], highs[i + 1][j]), higher(highs[i][j + 1], highs[i + 1][j + 1]));
      widest = higher(widest, high - low);
    }
    return widest;
  }
};

template <class Real>
struct PlaceCrossing {
  const Vertex* vertices;
  Crossings crossings;
  CrossingArrays<Real> out;

  template <class T>
  INKVIS_HD bool place(Samples<T> samples, uint64_t number) const {
    const GridEdge edge = GridEdge::under(vertices[number]);
    const EdgeSamples<T> near(samples, edge);
    const double a = static_cast<Real>(near.from[0]), b = static_cast<Real>(near.from[near.along]);
    const double share = is_usable_span(b - a) ? clamped((crossings.level - a) / (b - a), 0.0, 1.0) : 0.5;
    const Double3 index = edge.from.as<double>() + edge.step().as<double>() * share;
    out.positions[number] = (crossings.origin + crossings.axes * index).template as<Real>();
    if (out.edges != nullptr) out.edges[number] = 3 * (near.from - samples.data) + edge.axis;
    if (out.ranges != nullptr) out.ranges[number] = near.widest_range(edge, crossings.hidden);
    return true;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    with_samples(crossings.volume, [&](auto samples) { return place(samples, number); });
  }

  /// Vertices go by rows, so only the rows after a vertex's own are new to the cache.
  void run(uint64_t begin, uint64_t end) const {
    constexpr uint64_t kAhead = 16;
    const Int3 last = crossings.volume.extent - Int3{1, 1, 1};
    visit_type(crossings.volume.type, [&]<class T>(T) {
      const Samples<T> samples(crossings.volume);
      for (uint64_t number = begin; number < end; ++number) {
        const Int3 later = vertices[lesser(number + kAhead, end - 1)].position.template as<int>();
        for (int z = -1; z <= 1; ++z)
          __builtin_prefetch(samples.address(lesser(greater(later + Int3{0, 1, z}, Int3{}), last)));
        place(samples, number);
      }
    });
  }
};

/// For one end of the edges along one axis. No two of those are the same sample, so it needs no atomics.
template <class Real>
struct PullBack {
  const Real* samples;
  double level;
  const int64_t* edges;
  const Vec3<Real>* by_position;
  Real* by_sample;
  int axis;
  /// From one end of such an edge to the other: among the samples, and in the world.
  int64_t stride;
  Double3 way;
  bool is_far_end;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (edges[vertex] % 3 != axis) return;
    const int64_t near = edges[vertex] / 3;
    const double a = samples[near], b = samples[near + stride], span = b - a;
    if (!is_usable_span(span)) return;
    // The vertex lies (level - a) / span of the way along.
    const double rate = (is_far_end ? a - level : level - b) / span / span;
    by_sample[is_far_end ? near + stride : near] +=
        static_cast<Real>(dot(by_position[vertex].template as<double>(), way) * rate);
  }
};

}  // namespace

template <class Real>
void place_crossings(Device& device, const MeshSpan& mesh, const Crossings& crossings, CrossingArrays<Real> arrays) {
  for_each(device, "crossings", mesh.size.vertices, PlaceCrossing<Real>{mesh.vertices, crossings, arrays});
}

template <class Real>
void pull_back_gradient(Device& device, const Crossings& crossings, const int64_t* edges, const Vec3<Real>* by_position,
                        uint64_t vertices, Real* by_sample) {
  const Samples<Real> samples(crossings.volume);
  const Vec3<int64_t> strides{1, samples.extent.x, samples.slice()};
  device.fill(by_sample, 0, crossings.volume.bytes());
  for (int pass = 0; pass < 6; ++pass) {
    const int axis = pass / 2;
    for_each(device, "crossings: gradient", vertices,
             PullBack<Real>{samples.data, crossings.level, edges, by_position, by_sample, axis, strides[axis],
                            crossings.axes.column[axis], pass % 2 != 0});
  }
}

template void place_crossings(Device&, const MeshSpan&, const Crossings&, CrossingArrays<float>);
template void place_crossings(Device&, const MeshSpan&, const Crossings&, CrossingArrays<double>);
template void pull_back_gradient(Device&, const Crossings&, const int64_t*, const Float3*, uint64_t, float*);
template void pull_back_gradient(Device&, const Crossings&, const int64_t*, const Double3*, uint64_t, double*);

}  // namespace inkvis
