// A plane cuts each closed shell in closed curves. Where one crosses a column of pixels, it adds or takes off its
// label's term, by the way that it runs, so a running sum up the column gives the labels that enclose each pixel.
#include "inkvis/labels/cut_labels.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis::labelling {
namespace {

/// Of a grid's coordinates.
struct Linear {
  Float3 slope;
  float offset;

  INKVIS_HD float at(Float3 point) const { return dot(slope, point) + offset; }
};

/// An item is a triangle. A point is seen at the pixel (x / w, y / w).
struct CrossColumns {
  MeshSpan mesh;
  const uint32_t *owners, *colours;
  Placement placement;
  Linear height, x, y, w;
  /// A way in the plane that adds 1 to w, by which what lies nearer than `near` is moved out of sight.
  Float3 away;
  float near;
  int columns, rows;
  uint64_t* steps;

  INKVIS_HD Float3 corner(uint64_t place) const {
    Float3 point = mesh.vertices[mesh.indices[place]].position;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (placement.tables[axis] != nullptr) point[axis] = static_cast<float>(placement.coordinate(axis, point[axis]));
    }
    return point;
  }

  /// Both triangles of an edge must get the very same.
  INKVIS_HD Float3 pixel_between(Float3 kept, Float3 lost) const {
    const Float3 point = kept + (lost - kept) * (height.at(kept) / (height.at(kept) - height.at(lost)));
    const Float3 seen{x.at(point), y.at(point), w.at(point)};
    return seen.z >= near ? seen / seen.z : (seen + away * (near - seen.z)) / near;
  }

  /// The first whose middle is not below `place`.
  INKVIS_HD static int pixel_from(float place, int count) {
    return static_cast<int>(std::ceil(quick_clamp(place - 0.5F, 0, static_cast<float>(count))));
  }

  INKVIS_HD void operator()(uint64_t triangle) const {
    Float3 a = corner(3 * triangle), b = corner(3 * triangle + 1), c = corner(3 * triangle + 2);
    const auto is_lost = [&](Float3 point) { return height.at(point) > 0; };
    if (is_lost(a) == is_lost(b) && is_lost(a) == is_lost(c)) return;
    const uint32_t label = owners[mesh.indices[3 * triangle]];
    if (colours[label] == 0) return;
    while (is_lost(a) || !is_lost(b)) {
      const Float3 first = a;
      a = b, b = c, c = first;
    }
    const Float3 from = pixel_between(a, b), to = is_lost(c) ? pixel_between(a, c) : pixel_between(c, b);
    const uint64_t term = from.x < to.x ? Enclosing::term(label) : 0 - Enclosing::term(label);
    const int end = pixel_from(greater(from.x, to.x), columns);
    for (int column = pixel_from(lesser(from.x, to.x), columns); column < end; ++column) {
      const float share = (static_cast<float>(column) + 0.5F - from.x) / (to.x - from.x);
      const int row = pixel_from(from.y + share * (to.y - from.y), rows);
      if (row < rows) atomic_add(steps + static_cast<uint64_t>(row) * columns + column, term);
    }
  }
};

struct SumColumn {
  uint64_t* steps;
  uint64_t columns, pixels;

  INKVIS_HD void operator()(uint64_t column) const {
    /// There are few columns, so each must have many loads under way.
    constexpr int kRows = 24;
    uint64_t sum = 0;
    for (uint64_t first = column; first < pixels; first += kRows * columns) {
      uint64_t own[kRows];
      INKVIS_UNROLL
      for (int i = 0; i < kRows; ++i) own[i] = steps[lesser(first + i * columns, pixels - columns + column)];
      INKVIS_UNROLL
      for (int i = 0; i < kRows; ++i) {
        if (first + i * columns < pixels) steps[first + i * columns] = sum += own[i];
      }
    }
  }
};

}  // namespace

const Enclosing* cut_shells(Device& device, const Shells& shells, const uint32_t* colours, const Placement& placement,
                            const RayCamera& camera, const ClipPlane& plane, const Film& film) {
  // Lengths are in units of the far plane's depth, which keeps them within float32.
  const double unit = std::abs(camera.far);
  const Double3 ahead = camera.orthographic ? Double3{} : camera.forward / unit;
  const double base = camera.orthographic ? 1 : 0;
  const auto linear = [&](Double3 slope, Double3 from, double offset) {
    return Linear{(placement.axes.transposed() * slope).as<float>(), static_cast<float>(offset - dot(slope, from))};
  };
  Double3 slopes[2];
  Linear along[2];
  for (int axis = 0; axis < 2; ++axis) {
    const Double3 side = axis == 0 ? camera.right : camera.up;
    const double scale = (axis == 0 ? film.width : film.height) / (2 * camera.part_size[axis]);
    const double shift = camera.part_size[axis] - camera.part_centre[axis];
    slopes[axis] = (side / (dot(side, side) * (camera.orthographic ? 1 : unit)) + ahead * shift) * scale;
    along[axis] = linear(slopes[axis], camera.position, base * shift * scale);
  }
  const Double3 normal = normalized(plane.normal), deeper = camera.forward - normal * dot(normal, camera.forward);
  const Double3 away = dot(deeper, ahead) * unit > 1e-9 ? deeper / dot(deeper, ahead) : Double3{};

  auto* steps = device.temporary().reserve_for<uint64_t>(film.pixels());
  device.fill(steps, 0, film.pixels() * sizeof(uint64_t));
  for_each(
      device, "labels: cut", shells.mesh().size.triangles,
      CrossColumns{shells.mesh(), shells.owners.as<uint32_t>(), colours, placement,
                   linear(normal / unit, plane.point, 0), along[0], along[1], linear(ahead, camera.position, base),
                   Double3{dot(slopes[0], away), dot(slopes[1], away), 1}.as<float>(),
                   static_cast<float>(camera.orthographic ? 1 : camera.near / unit), film.width, film.height, steps});
  for_each(device, "labels: fill cut", film.width, SumColumn{steps, static_cast<uint64_t>(film.width), film.pixels()});
  return reinterpret_cast<const Enclosing*>(steps);
}

}  // namespace inkvis::labelling
