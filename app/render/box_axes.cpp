// The world's axes, with ticks and numbers, along the outer edges of a box.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/ticks.hpp"
#include "render/annotations.hpp"

namespace inkvis {
namespace {

struct AxisEdge {
  Double3 from, to;
  Point start, end;
  /// Of unit length, and away from the box.
  Point out;
};

/// Of the four along an axis, the lowest in the picture, or if they are steep the leftmost. With `is_opposite`, the
/// one on the other side. Nothing in the box hides it.
std::optional<AxisEdge> outer_edge(const Canvas& canvas, const RayCamera& camera, const Bounds& box, int axis,
                                   bool is_opposite) {
  const std::optional<Point> middle = canvas.place_of(camera, (box.low + box.high) / 2);
  std::optional<AxisEdge> best;
  float furthest = -INFINITY;
  for (int side = 0; side < 4 && middle; ++side) {
    Double3 from = box.low;
    for (const int bit : {0, 1})
      from[(axis + 1 + bit) % 3] = ((side >> bit & 1) != 0 ? box.high : box.low)[(axis + 1 + bit) % 3];
    Double3 to = from;
    to[axis] = box.high[axis];
    const std::optional<Point> start = canvas.place_of(camera, from), end = canvas.place_of(camera, to);
    if (!start || !end) return std::nullopt;
    const Point way = *end - *start;
    if (way.length() < 3 * canvas.line) continue;
    Point out = Point{way.y, -way.x} * (1 / way.length());
    if ((std::abs(out.y) > 0.35F ? out.y < 0 : out.x > 0) != is_opposite) out = out * -1;
    const float distance = (start->x - middle->x) * out.x + (start->y - middle->y) * out.y;
    if (distance > furthest) furthest = distance, best = {from, to, *start, *end, out};
  }
  // An edge that runs into the picture has others, or the box itself, beyond it.
  for (int corner = 0; corner < 8 && best; ++corner) {
    const Double3 share = Int3{corner & 1, corner >> 1 & 1, corner >> 2}.as<double>();
    const Point way = canvas.place_of(camera, box.low + (box.high - box.low) * share).value_or(Point{}) - best->start;
    if (way.x * best->out.x + way.y * best->out.y > canvas.line) return std::nullopt;
  }
  return best;
}

std::string axis_title(int axis, const Geometry& world, bool is_short) {
  Double3 way;
  way[axis] = 1;
  return std::string(1, "xyz"[axis]) +
         (world.space == Space::none || is_short
              ? ""
              : fmt::format(", {} to {}", direction_name(-way, world.space), direction_name(way, world.space))) +
         (world.unit.empty() ? "" : " (" + printable(world.unit) + ")");
}

void draw_axis(Canvas& canvas, const RayCamera& camera, const AxisEdge& edge, int axis, const Geometry& world,
               Float3 ink) {
  const Range range{edge.from[axis], edge.to[axis]};
  const Point way = edge.end - edge.start;
  // How far a tag reaches from its middle, away from the box.
  const auto depth_of = [&](Point half) { return std::abs(edge.out.x) * half.x + std::abs(edge.out.y) * half.y; };
  const Point usual = canvas.half_tag(label_in(range, range.at(0.37)));
  const float room_each = 2 * (std::abs(edge.out.y) * usual.x + std::abs(edge.out.x) * usual.y) + canvas.line;
  const float tick_size = 0.4F * canvas.line;
  float deepest = 0;
  canvas.segment(edge.start, edge.end, canvas.thin(), ink);
  // One tick would give no scale.
  std::vector<double> ticks;
  for (auto most = static_cast<int>(std::clamp(way.length() / room_each, 2.0F, 9.0F)); ticks.size() < 2 && most < 10;
       ++most)
    ticks = linear_ticks(range.low, range.high, most);
  for (const double value : ticks) {
    Double3 at = edge.from;
    at[axis] = value;
    const Point foot = canvas.place_of(camera, at).value_or(edge.start);
    const std::string number = label_in(range, value + 0.0);
    const float depth = depth_of(canvas.half_tag(number));
    canvas.segment(foot, foot + edge.out * tick_size, canvas.thin(), ink);
    if (canvas.tag(foot + edge.out * (tick_size + depth), number, ink, false)) deepest = std::max(deepest, 2 * depth);
  }
  // It stays beside its own axis, since past an end it would seem to be the next one's.
  for (const std::string& title :
       {axis_title(axis, world, false), axis_title(axis, world, true), std::string(1, "xyz"[axis])}) {
    const Point beyond = edge.out * (tick_size + deepest + 0.1F * canvas.line + depth_of(canvas.half_tag(title)));
    for (const float share : {0.5F, 0.35F, 0.65F, 0.2F, 0.8F}) {
      if (canvas.tag(edge.start + way * share + beyond, title, ink, false)) return;
    }
  }
}

}  // namespace

void draw_axes(Canvas& canvas, const RayCamera& camera, const BoxCorners& corners, const Geometry& world, Float3 ink) {
  const BoxCorners upright = upright_box_round(corners);
  const Bounds box{upright[0], upright[7]};
  for (int axis = 0; axis < 3; ++axis) {
    std::optional<AxisEdge> edge = outer_edge(canvas, camera, box, axis, false);
    if (!edge) edge = outer_edge(canvas, camera, box, axis, true);
    if (edge) draw_axis(canvas, camera, *edge, axis, world, ink);
  }
}

}  // namespace inkvis
