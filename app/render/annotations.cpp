#include "render/annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/colours.hpp"
#include "scene/layers.hpp"
#include "session/measuring.hpp"
#include "session/piece_colours.hpp"

namespace inkvis {
namespace {

struct ColourBar {
  std::string_view map;
  std::string title;
  /// From the bottom up.
  std::array<std::string, 3> labels;
};

std::optional<ColourBar> colour_bar_of(const Scene& scene, size_t number, const LayerContents& contents) {
  const Layer& layer = scene.layers[number];
  const Look& look = layer.look;
  const Volume& volume = *contents.volume;
  if (!look.shows_meshes() || volume.labels) return std::nullopt;
  if (look.show_order) return ColourBar{look.colour_map, "Place in the list", {"first", "", "last"}};
  if (look.piece_colours != PieceColours::off && contents.surfaces) {
    if (look.piece_colours == PieceColours::piece) return std::nullopt;
    const Range range = piece_size_range(*contents.surfaces, layer);
    const auto label = [](double size) { return label_in({0, size}, size); };
    const bool is_area = look.piece_colours == PieceColours::area;
    const std::string& unit = volume.info.geometry.unit;
    return ColourBar{
        look.colour_map,
        (is_area ? "Area" : "Volume") + (unit.empty() ? "" : fmt::format(" ({}{})", unit, is_area ? "²" : "³")),
        {label(range.low), label(std::sqrt(range.low * range.high)), label(range.high)}};
  }
  if (!volume.colour) return std::nullopt;
  const auto label = [&](double share) { return label_in(*look.colour_range, look.colour_range->at(share)); };
  const std::optional<size_t> source = colour_source_of(scene, number);
  return ColourBar{look.colour_map,
                   source ? name_of(scene.layers[*source]) : layer.input.colour_by,
                   {label(0), label(0.5), label(1)}};
}

void draw_colour_bar(Canvas& canvas, const ColourBar& bar, float top, float size, Float3 ink) {
  constexpr int kSteps = 96;
  const float line = canvas.line, right = canvas.width - 1.5F * line, left = right - 0.8F * line;
  const std::string title = canvas.fitted(bar.title, canvas.width / 2);
  float widest = 0;
  for (const std::string& label : bar.labels) widest = std::max(widest, canvas.width_of(label, Lettering::plain));
  if (!canvas.claim({left - line / 2 - widest, top - line / 2, right, top + size + line / 2})) return;
  const ColourMap map(bar.map);
  for (int i = 0; i < kSteps; ++i) {
    const auto edge = [&](int step) { return top + size * static_cast<float>(step) / kSteps; };
    canvas.rectangle({left, edge(i), right, edge(i + 1)}, map(1 - (i + 0.5) / kSteps), 1);
  }
  canvas.tag({right + line / 4 - canvas.half_tag(title).x, top - 1.4F * line}, title, ink, false);
  for (int i = 0; i < 3; ++i) {
    if (i != 1 || size >= 2 * line)
      canvas.text({left - line / 2, top + size * (1 - static_cast<float>(i) / 2)}, 1, bar.labels[i], ink,
                  Lettering::plain);
  }
}

/// One below the other, down the right side.
void draw_colour_bars(Canvas& canvas, const Scene& scene, const Contents& contents, Float3 ink) {
  std::vector<ColourBar> bars;
  for (const size_t i : drawn_layers(scene, contents)) {
    if (const std::optional<ColourBar> bar = colour_bar_of(scene, i, contents[i])) bars.push_back(*bar);
  }
  const float heading = 3.4F * canvas.line;
  const float each = (canvas.height - 4 * canvas.line) / static_cast<float>(std::max<size_t>(bars.size(), 1));
  const float size = std::max(std::min({12 * canvas.line, canvas.height / 2, each - heading}), 1.2F * canvas.line);
  for (size_t i = 0; i < bars.size(); ++i)
    draw_colour_bar(canvas, bars[i], heading + static_cast<float>(i) * (size + heading), size, ink);
}

void draw_orientation(Canvas& canvas, const RayCamera& camera, Space space) {
  const float line = canvas.line;
  const Point middle{3.2F * line, canvas.height - 3.2F * line};
  if (!canvas.claim(Rect::round(middle, Point{2.8F, 2.8F} * line))) return;
  std::array<int, 3> order{0, 1, 2};
  std::ranges::sort(order, [&](int a, int b) { return camera.forward[a] > camera.forward[b]; });
  const Float3 right = normalized(camera.right).as<float>(), up = normalized(camera.up).as<float>();
  const auto tip_of = [&](int axis) { return middle + Point{right[axis], -up[axis]} * (2.1F * line); };
  for (const int axis : order) canvas.segment(middle, tip_of(axis), 2 * canvas.thin(), kAxisInks[axis]);
  for (const int axis : order) {
    Double3 direction;
    direction[axis] = 1;
    canvas.disc(tip_of(axis), 0.6F * line, kAxisInks[axis]);
    canvas.text(tip_of(axis), 0.5F,
                space == Space::none ? std::string(1, "XYZ"[axis]) : direction_name(direction, space), kDarkInk,
                Lettering::plain);
  }
}

}  // namespace

double round_step_below(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}

std::string label_in(Range range, double value) {
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  const double lost = std::floor(std::log10(largest / (range.high - range.low)));
  const double digits = 3 + (lost > 0 ? std::min(lost, 14.0) : 0);
  // A number that fits in about as much room is written out in full.
  const double whole = largest >= 1 && largest < 1e7 ? std::floor(std::log10(largest)) + 1 : 0;
  return fmt::format("{:.{}g}", value, static_cast<int>(std::max(digits, whole)));
}

Float3 ink_for(const View& view, bool clear) {
  // Clear figures usually end up on white paper.
  return clear || dot(view.background, Float3{0.3F, 0.6F, 0.1F}) > 0.5F ? kDarkInk : kLightInk;
}

void draw_scale_bar(Canvas& canvas, double world_per_pixel, const std::string& unit, Float3 ink, bool on_chip) {
  const double bar = round_step_below(0.22 * canvas.width * world_per_pixel);
  const std::string words(trimmed(fmt::format("{:g} {}", bar, printable(unit))));
  const float line = canvas.line, pixels = static_cast<float>(bar / world_per_pixel);
  const Point half{std::max(pixels / 2 + line / 4, canvas.half_tag(words).x), 0.9F * line};
  const Point middle =
      Point{canvas.width, canvas.height} - (on_chip ? Point{0.3F, 0.3F} : Point{1.25F, 1}) * line - half;
  if (!canvas.claim(Rect::round(middle, half))) return;
  if (on_chip) canvas.rectangle(Rect::round(middle, half), {}, kChipOpacity);
  canvas.rectangle(Rect::round(middle + Point{0, 0.525F * line}, {pixels / 2, line / 8}), ink, 1);
  canvas.text(middle - Point{0, 0.35F * line}, 0.5F, words, ink, Lettering::plain);
}

void draw_measure(Canvas& canvas, const RayCamera& camera, const Measure& measure, const std::string& unit) {
  constexpr Float3 kColour{1, 0.84F, 0.25F};
  std::vector<Point> points;
  for (const Double3& point : measure.points) {
    const std::optional<Point> place = canvas.place_of(camera, point);
    if (!place) return;
    points.push_back(*place);
  }
  // A dark edge keeps it clear on any colour.
  for (const bool is_edge : {true, false}) {
    const float more = is_edge ? canvas.thin() : 0;
    for (size_t i = 0; i < points.size(); ++i) {
      if (i > 0) canvas.segment(points[i - 1], points[i], 1.6F * (canvas.thin() + more), is_edge ? kDarkInk : kColour);
      canvas.disc(points[i], 0.2F * canvas.line + more, is_edge ? kDarkInk : kColour);
    }
  }
  if (points.size() < 2) return;
  const std::string words = measure_text(measure, unit);
  const Point anchor = points.size() == 2 ? (points[0] + points[1]) * 0.5F : points[1];
  const Point step = canvas.half_tag(words) + Point{0.4F, 0.4F} * canvas.line;
  // First to the side that the lines leave free.
  const Point along = points[1] - points[0];
  const Point away =
      points.size() == 2 ? Point{along.y, -along.x} * (along.x < 0 ? -1 : 1) : along + points[1] - points[2];
  const Point first{away.x < 0 ? -step.x : step.x, away.y > 0 ? step.y : -step.y};
  for (const Point side : {Point{1, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 2.5F}, {-1, -2.5F}, {-1, 2.5F}, {1, -2.5F}}) {
    if (canvas.tag(anchor + Point{first.x * side.x, first.y * side.y}, words, kColour, true)) return;
  }
}

void annotate(Canvas& canvas, const Scene& scene, const Contents& contents, Float3 ink) {
  const View& view = scene.view;
  const Geometry& world = contents.lead().info.geometry;
  const RayCamera camera = view_of(scene, contents, canvas.width / canvas.height);
  if (view.scale_bar) {
    const double per_pixel = 2 * view.camera.radius / view.camera.zoom / std::min(canvas.width, canvas.height);
    draw_scale_bar(canvas, per_pixel, world.unit, ink, false);
  }
  draw_colour_bars(canvas, scene, contents, ink);
  if (view.captions.orientation) draw_orientation(canvas, camera, world.space);
  for (const Measure& measure : view.measures) draw_measure(canvas, camera, measure, world.unit);
  if (view.captions.axes) draw_axes(canvas, camera, corners_of(scene, contents, true), world, ink);
}

}  // namespace inkvis
