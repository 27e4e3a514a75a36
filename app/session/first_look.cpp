#include "session/first_look.hpp"

#include <algorithm>
#include <numeric>

#include "scene/colours.hpp"
#include "scene/value_text.hpp"
#include "session/requests.hpp"
#include "volume/placement.hpp"

namespace inkvis {
namespace {

Srgb colour_for_kind(const Layer& layer, const Volume& volume) {
  constexpr double kSoftestBone = 150;
  const VolumeInfo& info = volume.info;
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return contains(info.format, name); });
  };
  const bool is_tiny = io::metres_in(info.geometry.unit).value_or(1) < 1e-4;
  const bool is_measured = is_integer(info.type);
  const char *const ivory = "#e9e1cf", *const skin = "#e2a98c", *const tissue = "#d9b3ab", *const steel = "#aab6c4";
  const char *const density = "#b9a7e6", *const glow = "#72d68c", *const computed = "#4fbfc4";
  return parse<Srgb>(volume.survey().is_ct     ? (layer.surfaces[0].level.amount >= kSoftestBone ? ivory : skin)
                     : is_any({"MRC", "cube"}) ? density
                     : is_tiny || is_any({"OME", "Imaris"}) ? glow
                     : info.geometry.space != Space::none   ? tissue
                     : is_measured                          ? steel
                                                            : computed);
}

/// Noise round a mean of zero is signed too, but then the object lies on one side only.
bool has_negative_lobes(const Volume& volume, double level) {
  const Statistics& statistics = volume.survey().statistics;
  const double above = statistics.share_from(level), below = 1 - statistics.share_from(-level);
  if (!(level > 0) || volume.survey().is_ct) return false;
  if (contains(volume.info.format, "cube")) return below > above / 20;
  return volume.survey().is_signed && below > above / 2;
}

/// Tells from a range of samples whether a layer shows anything there.
class Visibility {
 public:
  Visibility(const Layer& layer, const Volume& volume) : rescale_(volume.info.rescale) {
    const Look& look = layer.look;
    if (volume.labels) {
      shown_.push_back({0.5, INFINITY});
      return;
    }
    if (look.mode == Mode::mip) shown_.push_back({look.window.value().at(0.25), INFINITY});
    const std::vector<TransferPoint> points =
        look.mode == Mode::volume ? transfer_points(layer, volume) : std::vector<TransferPoint>();
    for (size_t i = 0; i < points.size(); ++i) {
      if (points[i].opacity == 0) continue;
      shown_.push_back({i > 0 ? std::midpoint(points[i - 1].value, points[i].value) : -INFINITY,
                        i + 1 < points.size() ? std::midpoint(points[i].value, points[i + 1].value) : INFINITY});
    }
    for (size_t i = 0; i < layer.surfaces.size() && (look.shows_meshes() || look.mode == Mode::rays); ++i) {
      const double level = layer.surfaces[i].level.amount;
      const bool is_above = layer.surfaces[i].inside == Inside::above;
      shown_.push_back({layer.cap && !is_above ? -INFINITY : level, layer.cap && is_above ? INFINITY : level});
    }
  }

  bool operator()(double least, double most) const {
    const auto [low, high] = std::minmax({rescale_.to_value(least), rescale_.to_value(most)});
    return least <= most && std::ranges::any_of(shown_, [&](Range one) { return high >= one.low && low <= one.high; });
  }

 private:
  Rescale rescale_;
  std::vector<Range> shown_;
};

/// The cells are taken in cubes of `side`. Of each row of those, the first and the last that show give the hull.
template <class Shows>
void add_row_ends(const Geometry& geometry, Box box, int side, Shows shows, std::vector<Double3>& points) {
  const Int3 sides{side, side, side}, first = box.low / side, last = (box.high - Int3{1, 1, 1}) / side;
  for (int z = first.z; z <= last.z; ++z) {
    for (int y = first.y; y <= last.y; ++y) {
      int from = first.x, to = last.x;
      while (from <= to && !shows(Int3{from, y, z})) ++from;
      while (to > from && !shows(Int3{to, y, z})) --to;
      if (from > to) continue;
      const BoxCorners corners =
          corners_of(geometry, Box{Int3{from, y, z} * side, Int3{to, y, z} * side + sides}.within(box));
      points.insert(points.end(), corners.begin(), corners.end());
    }
  }
}

void add_points(const Layer& layer, Device& device, const Volume& volume, std::vector<Double3>& points) {
  // These keep the search to a few milliseconds.
  constexpr uint64_t kMostSamples = 72 * 72 * 72, kMostBricks = 96 * 96 * 96;
  const Box box = shown_box(layer, volume);
  const Geometry& geometry = volume.info.geometry;
  if (!box.has_cells()) return;
  const Visibility shows(layer, volume);
  if (!volume.further_planes.empty()) return add_row_ends(geometry, box, kMaxAxis, [](Int3) { return true; }, points);
  if (const Extent extent = volume.info.extent; sample_count(extent) <= kMostSamples) {
    return visit_type(volume.info.type, [&]<class T>(T) {
      const std::vector<T> held = device.download(Samples<T>(volume.view()).data, sample_count(extent));
      const Samples<T> samples({held.data(), volume.info.type, extent});
      const auto cell_shows = [&](Int3 cell) {
        Range range{INFINITY, -INFINITY};
        for (int c = 0; c < 8; ++c) {
          const double sample = samples[cell + Int3{c & 1, c >> 1 & 1, c >> 2}];
          range = {std::min(range.low, sample), std::max(range.high, sample)};
        }
        return shows(range.low, range.high);
      };
      add_row_ends(geometry, box, 1, cell_shows, points);
    });
  }
  const BrickIndex& index = volume.index(device);
  const bool takes_bricks = sample_count(index.bricks().extent) <= kMostBricks;
  RangeGrid grid = takes_bricks ? index.bricks() : index.blocks();
  const std::vector<ValueRange> ranges = device.download(grid.ranges, sample_count(grid.extent));
  grid.ranges = ranges.data();
  add_row_ends(
      geometry, box, takes_bricks ? kBrickSide : kBrickSide * kBlockBricks,
      [&](Int3 at) { return shows(grid[at].low, grid[at].high); }, points);
}

/// World positions whose hull holds all that the drawn layers show, to within a brick.
std::vector<Double3> object_points(const Scene& scene, Device& device, const Contents& contents) {
  std::vector<Double3> points;
  for (const size_t i : drawn_layers(scene, contents)) {
    const Volume& volume = *contents[i].volume;
    add_points(scene.layers[i], device, volume, points);
    if (!scene.layers[i].look.atoms || !volume.info.molecule) continue;
    const double reach = volume.info.molecule->angstrom / 2;
    for (const Atom& atom : volume.info.molecule->atoms) {
      for (int side = 0; side < 6; ++side)
        points.emplace_back(atom.position)[side / 2] += side % 2 == 0 ? reach : -reach;
    }
  }
  return points;
}

}  // namespace

void take_first_look(Layer& layer, const Volume& volume) {
  const FirstLook wanted = std::exchange(layer.first_look, {});
  if (wanted == FirstLook{}) return;
  layer.look.atoms = layer.look.atoms && volume.info.molecule;
  if (volume.labels) return;
  const Surface first = layer.surfaces[0];
  if (wanted.pair && layer.surfaces.size() == 1 && first.inside == Inside::above && layer.look.blend == Blend::over &&
      has_negative_lobes(volume, first.level.amount))
    layer.add_surface(Level::of(-first.level.amount), Inside::below);
  // A density encloses its atoms, where an orbital's lobes leave them in sight.
  if (wanted.colours && layer.look.atoms && layer.surfaces.size() == 1 && !first.opacity)
    layer.surfaces[0].opacity = 0.5F;
  if (!wanted.colours || first.colour) return;
  if (layer.opposite_of(0) == 1) {
    layer.surfaces[0].colour = parse<Srgb>("#e8685c");
  } else if (layer.surfaces.size() == 1) {
    layer.surfaces[0].colour = colour_for_kind(layer, volume);
  }
}

void fit_to_object(Scene& scene, Device& device, const Contents& contents, FirstLook first) {
  constexpr double kFlat = 0.22, kSteep = 55;
  View& view = scene.view;
  const Space space = contents.lead().info.geometry.space;
  const BoxCorners box = corners_of(scene, contents, true), upright = upright_box_round(box);
  const Double3 size = upright[7] - upright[0];
  if (first.camera && size.z < kFlat * std::min(size.x, size.y)) view.camera.elevation = kSteep;
  if (first.camera && size.x < kFlat * std::min(size.y, size.z)) view.camera.azimuth = kSteep;
  const auto fitted_to = [&](std::span<const Double3> points, double room) {
    Camera camera = view.camera;
    fit_camera_round(camera, points, space);
    camera.radius *= room;
    return camera;
  };
  // The axes' numbers lie outside the box, and planes span it.
  if (view.captions.axes) return void(view.camera = fitted_to(upright, 1.2));
  // An object that changes with time may need all of its box.
  if (first.camera && contents.steps() > 1) return;
  const std::vector<Double3> points =
      view.slice.planes.empty() ? object_points(scene, device, contents) : std::vector<Double3>();
  if (points.empty()) return;
  const Camera object = fitted_to(points, 1), whole = fitted_to(box, 0.94);
  // The edges of a box that is cut off would be stray lines. One that nearly fits is worth the room.
  const bool holds_box = view.outline && whole.radius < 1.12 * object.radius && object.radius < 1.12 * whole.radius;
  view.camera = holds_box ? whole : object;
  if (first.outline && !holds_box && whole.radius > object.radius) view.outline = false;
}

}  // namespace inkvis
