#include "inkvis/labels/shell_picking.hpp"

#include "inkvis/analysis/placement.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace labelling {
namespace {

/// The triangles of a label, and how many items those before it have.
struct LabelRun {
  uint64_t first_item, first_triangle;
  uint32_t label;
};

/// An item is a triangle of one of the runs. Positions are in the grid's coordinates.
struct MeetRay {
  MeshSpan mesh;
  const uint32_t* neighbours;
  const LabelRun* runs;
  uint32_t run_count;
  Placement placement;
  Double3 from, way;

  INKVIS_HD Double3 corner(uint64_t place) const {
    const Float3 index = mesh.vertices[mesh.indices[place]].position;
    return Double3{placement.coordinate(0, index.x), placement.coordinate(1, index.y),
                   placement.coordinate(2, index.z)} -
           from;
  }

  INKVIS_HD LabelRun run_of(uint64_t item) const {
    uint32_t low = 0;
    for (uint32_t high = run_count; high - low > 1;) {
      const uint32_t middle = (low + high) / 2;
      (runs[middle].first_item <= item ? low : high) = middle;
    }
    return runs[low];
  }

  INKVIS_HD ShellHit operator()(uint64_t item) const {
    /// As shares. The first keeps a ray from slipping between two triangles, and the second puts a wall's near side
    /// before its far one.
    constexpr double kOverlap = 1e-6, kHeadStart = 1e-9;
    const LabelRun run = run_of(item);
    const uint64_t first = 3 * (run.first_triangle + item - run.first_item);
    const Double3 a = corner(first), ab = corner(first + 1) - a, ac = corner(first + 2) - a;
    const Double3 normal = cross(ab, ac), aside = cross(way, a);
    const double facing = dot(way, normal), to_b = dot(ac, aside) / -facing, to_c = dot(ab, aside) / facing;
    if (!(to_b > -kOverlap && to_c > -kOverlap && to_b + to_c < 1 + kOverlap)) return {};
    const double distance = dot(a, normal) / facing;
    if (!(distance > 0)) return {};
    return {run.label, neighbours[first / 3], facing > 0, facing > 0 ? distance * (1 - kHeadStart) : distance};
  }
};

}  // namespace
}  // namespace labelling

ShellHit first_hit(Device& device, const Shells& shells, std::span<const uint32_t> labels, const Geometry& geometry,
                   Double3 from, Double3 way) {
  std::vector<labelling::LabelRun> runs;
  uint64_t items = 0;
  for (const uint32_t label : labels) {
    runs.push_back({items, shells.starts[label].triangles, label});
    items += shells.size_of(label).triangles;
  }
  if (items == 0) return {};
  const Buffer resident_runs = device.upload(runs);
  const ResidentPlacement placement(device, geometry);
  const Matrix3<double> to_grid = geometry.axes.inverse();
  return sum_each(device, "labels: pick", items,
                  labelling::MeetRay{shells.mesh(), shells.neighbours.as<uint32_t>(),
                                     resident_runs.as<labelling::LabelRun>(), static_cast<uint32_t>(runs.size()),
                                     placement.view(), to_grid * (from - geometry.origin), to_grid * way});
}

}  // namespace inkvis
