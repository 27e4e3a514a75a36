#include "render/annotations.hpp"

#include <fmt/format.h>

#include <set>
#include "session/finer_data.hpp"

#include "scene/colours.hpp"
#include "scene/layers.hpp"
#include "session/piece_colours.hpp"

namespace inkvis {
namespace {

void draw_scale_bar(Canvas& canvas, const Camera& camera, const std::string& unit, Float3 ink) {
  const double world_per_pixel = 2 * camera.radius / camera.zoom / std::min(canvas.width, canvas.height);
  const double bar = round_step_below(0.22 * canvas.width * world_per_pixel);
  const auto pixels = static_cast<float>(bar / world_per_pixel);
  const float right = canvas.width - 1.5F * canvas.line;
  const float y = canvas.height - 1.5F * canvas.line;
  canvas.rectangle(right - pixels, y, right, y + canvas.line / 4, ink, 1);
  canvas.text(right - pixels / 2, y - 0.75F * canvas.line, 0.5F,
              fmt::format("{:g}{}{}", bar, unit.empty() ? "" : " ", unit), ink);
}

void draw_legend(Canvas& canvas, const ColourMap& map, const std::string& title,
                 const std::array<std::string, 3>& labels, Float3 ink) {
  constexpr int kSteps = 96;
  const float right = canvas.width - 1.5F * canvas.line;
  const float left = right - 0.8F * canvas.line;
  const float top = 3.4F * canvas.line;
  const float size = std::min(12 * canvas.line, canvas.height / 2);
  for (int i = 0; i < kSteps; ++i) {
    const auto edge = [&](int step) { return top + size * static_cast<float>(step) / kSteps; };
    canvas.rectangle(left, edge(i), right, edge(i + 1), map(1 - (i + 0.5) / kSteps), 1);
  }
  canvas.text(right, top - 1.4F * canvas.line, 1, title, ink);
  for (int i = 0; i < 3; ++i)
    canvas.text(left - canvas.line / 2, top + size * (1 - static_cast<float>(i) / 2), 1, labels[i], ink);
}

/// Returns whether the layer has one.
bool draw_legend_of(Canvas& canvas, const Scene& scene, size_t number, const LayerContents& contents, Float3 ink) {
  const Layer& layer = scene.layers[number];
  const Look& look = layer.look;
  const Volume& volume = *contents.volume;
  if (!look.shows_meshes() || volume.labels) return false;
  if (look.show_order) {
    draw_legend(canvas, ColourMap(look.colour_map), "Place in the list", {"first", "", "last"}, ink);
  } else if (look.piece_colours != PieceColours::off && contents.surfaces) {
    if (look.piece_colours == PieceColours::piece) return false;
    const Range range = piece_size_range(*contents.surfaces, layer);
    const auto label = [](double size) { return label_in({0, size}, size); };
    const bool is_area = look.piece_colours == PieceColours::area;
    const std::string& unit = volume.info.geometry.unit;
    draw_legend(canvas, ColourMap(look.colour_map),
                (is_area ? "Area" : "Volume") + (unit.empty() ? "" : fmt::format(" ({}{})", unit, is_area ? "²" : "³")),
                {label(range.low), label(std::sqrt(range.low * range.high)), label(range.high)}, ink);
  } else if (volume.colour) {
    const auto label = [&](double share) { return label_in(*look.colour_range, look.colour_range->at(share)); };
    const std::optional<size_t> source = colour_source_of(scene, number);
    draw_legend(canvas, ColourMap(look.colour_map), source ? name_of(scene.layers[*source]) : layer.input.colour_by,
                {label(0), label(0.5), label(1)}, ink);
  } else {
    return false;
  }
  return true;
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

void annotate_slice(Canvas& canvas, const SliceView& slice, const RayCamera& camera, const Scene& scene,
                    const Contents& contents) {
  const Double3 crosshair = scene.view.crosshair.value();
  const Space space = contents.lead().info.geometry.space;
  const Float3 seen = project(camera, crosshair).as<float>();
  const float x = std::floor((1 + seen.x) / 2 * canvas.width), y = std::floor((1 - seen.y) / 2 * canvas.height);
  const float gap = canvas.line / 2, stroke = std::max(1.0F, std::floor(canvas.line / 14));
  const auto line = [&](float left, float top, float right, float bottom) {
    canvas.rectangle(std::clamp(left, 0.0F, canvas.width), std::clamp(top, 0.0F, canvas.height),
                     std::clamp(right, 0.0F, canvas.width), std::clamp(bottom, 0.0F, canvas.height),
                     {0.37F, 0.81F, 0.6F}, 0.5F);
  };
  line(0, y, x - gap, y + stroke);
  line(x + stroke + gap, y, canvas.width, y + stroke);
  line(x, 0, x + stroke, y - gap);
  line(x, y + stroke + gap, x + stroke, canvas.height);
  for (const auto& [right, down] : {std::pair(1.0F, 0.0F), {-1, 0}, {0, 1}, {0, -1}}) {
    const float across = canvas.width / 2 + right * (canvas.width / 2 - 0.8F * canvas.line);
    const float along = canvas.height / 2 + down * (canvas.height / 2 - 0.7F * canvas.line);
    canvas.rectangle(across - 0.6F * canvas.line, along - gap, across + 0.6F * canvas.line, along + gap, {}, 0.67F);
    canvas.text(across, along, 0.5F, direction_name(slice.right * right - slice.up * down, space),
                {0.9F, 0.91F, 0.94F});
  }
  std::set<int> levels;
  for (const size_t i : drawn_layers(scene, contents)) {
    const VolumeInfo& info = volume_for_slice(contents[i], crosshair, camera.forward)->info;
    if (!info.resolutions.empty()) levels.insert(info.resolution);
  }
  const std::string name =
      levels.empty() ? std::string(slice.name) : fmt::format("{} · level {}", slice.name, fmt::join(levels, ", "));
  const float name_width = 0.5F * canvas.line * static_cast<float>(name.size());
  canvas.rectangle(gap / 2, 0.3F * canvas.line, 1.5F * gap + name_width, 1.3F * canvas.line, {}, 0.67F);
  canvas.text(gap, 0.8F * canvas.line, 0, name, {0.6F, 0.64F, 0.7F});
}

void annotate(Canvas& canvas, const Scene& scene, const Contents& contents, bool clear) {
  // Clear figures usually end up on white paper.
  const bool on_light = clear || dot(scene.view.background, Float3{0.3F, 0.6F, 0.1F}) > 0.5F;
  const Float3 ink = on_light ? Float3{0.1F, 0.11F, 0.13F} : Float3{0.9F, 0.91F, 0.94F};
  if (scene.view.scale_bar) draw_scale_bar(canvas, scene.view.camera, contents.lead().info.geometry.unit, ink);
  for (const size_t i : drawn_layers(scene, contents)) {
    if (draw_legend_of(canvas, scene, i, contents[i], ink)) return;
  }
}

}  // namespace inkvis
