#include "render/captions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "render/annotations.hpp"
#include "scene/colours.hpp"
#include "scene/layers.hpp"
#include "session/piece_colours.hpp"

namespace inkvis {
namespace {

/// Broken between words. The last line is cut short if more would be needed.
std::vector<std::string> wrapped(const Canvas& canvas, const std::string& title, float room, size_t most_lines) {
  std::vector<std::string> lines;
  for (const std::string_view paragraph : words_of(title, "\r\n")) {
    bool is_first = true;
    for (const std::string_view word : words_of(paragraph)) {
      const std::string longer = lines.empty() ? "" : lines.back() + " " + printable(word);
      if (lines.size() == most_lines || (!is_first && canvas.width_of(longer, Lettering::title) <= room)) {
        lines.back() = longer;
      } else {
        lines.push_back(printable(word));
      }
      is_first = false;
    }
  }
  for (std::string& line : lines) line = canvas.fitted(line, room, Lettering::title);
  return lines;
}

/// A movie does not load a hidden layer's steps, but only the colours that it gives to another.
int step_seen(const Scene& scene, const Contents& contents, size_t layer) {
  for (size_t i = 0; i < scene.layers.size() && !scene.layers[layer].visible; ++i) {
    const SharedVolume& other = contents[i].volume;
    if (scene.layers[i].visible && other && !other->input.colour_source.empty() && colour_source_of(scene, i) == layer)
      return other->input.colour_source[0].load.time;
  }
  return contents[layer].volume->input.load.time;
}

/// Returns the height that they take.
float draw_heading(Canvas& canvas, const Scene& scene, const Contents& contents, Float3 ink) {
  const Captions& captions = scene.view.captions;
  const float margin = 0.6F * canvas.line, room = canvas.width - 2 * margin, row = 1.15F * kTitleSize * canvas.line;
  const auto rows = static_cast<size_t>(std::max((canvas.height / 3 - margin) / row, 0.0F));
  const std::vector<std::string> lines =
      rows > 0 ? wrapped(canvas, captions.title, room, std::min<size_t>(rows, 4)) : std::vector<std::string>();
  float bottom = margin;
  for (const std::string& line : lines) {
    canvas.text({canvas.width / 2, bottom + row / 2}, 0.5F, line, ink, Lettering::title);
    bottom += row;
  }
  if (captions.time_stamp && rows > 0) {
    const auto steps_of = [](const LayerContents& own) { return own.volume ? own.volume->info.times.size() : 0; };
    const size_t layer = std::ranges::max_element(contents, {}, steps_of) - contents.begin();
    const Volume& timed = *contents[layer].volume;
    canvas.text({canvas.width / 2, bottom + 0.65F * canvas.line}, 0.5F,
                canvas.fitted(time_stamp(timed.info, step_seen(scene, contents, layer)), room), ink, Lettering::plain);
    bottom += 1.3F * canvas.line;
  }
  return bottom > margin ? std::ceil(bottom + margin / 2) : 0;
}

std::vector<Float3> ramp_of(const std::vector<TransferPoint>& points) {
  constexpr int kSteps = 12;
  std::vector<Float3> colours(kSteps);
  const Range range{points.front().value, points.back().value};
  for (int i = 0; i < kSteps; ++i) colours[i] = transfer_at(points, range.at((i + 0.5) / kSteps)).colour;
  return colours;
}

}  // namespace

std::string time_stamp(const VolumeInfo& info, int step) {
  const std::vector<double>& times = info.times;
  double interval = INFINITY;
  bool are_steps = info.time_unit.empty();
  for (size_t i = 0; i < times.size(); ++i) {
    are_steps = are_steps && times[i] == static_cast<double>(i);
    if (i > 0 && times[i] != times[i - 1]) interval = std::min(interval, std::abs(times[i] - times[i - 1]));
  }
  if (are_steps) return fmt::format("step {}", step);
  std::string number = fmt::format("{:.6g}", times[step]);
  for (int decimals = 6; decimals >= 0 && std::isfinite(interval); --decimals) {
    const auto is_kept = [&](double time) {
      return std::abs(std::remainder(time, std::pow(10, -decimals))) < interval / 200 && std::abs(time) < 1e12;
    };
    if (std::ranges::all_of(times, is_kept)) number = fmt::format("{:.{}f}", times[step], decimals);
  }
  return std::string(trimmed("t = " + number + " " + info.time_unit));
}

size_t Captioner::list_entries(const Scene& scene, const Contents& contents, std::vector<LegendEntry>& entries) {
  constexpr size_t kMost = 200;
  size_t unlisted = 0;
  for (const size_t i : drawn_layers(scene, contents)) {
    const Layer& layer = scene.layers[i];
    const Volume& volume = *contents[i].volume;
    if (volume.labels) {
      looks_[i].follow(volume.labels, layer.look);
      const LabelLooks& looks = *looks_[i];
      const LabelSet* set =
          contents[i].labels && contents[i].labels->table == volume.labels ? contents[i].labels.get() : nullptr;
      for (uint32_t number = 1; number <= volume.labels->highest(); ++number) {
        if (looks.shown[number] == 0 || (set != nullptr && set->voxels[number] == 0)) continue;
        if (entries.size() < kMost) {
          entries.push_back({{looks.colours[number]}, title_of((*volume.labels)[number])});
        } else {
          ++unlisted;
        }
      }
      continue;
    }
    const auto add = [&](std::vector<Float3> colours, const std::string& values) {
      entries.push_back(
          {std::move(colours), name_of(layer), std::string(trimmed(", " + values + " " + volume.info.value_unit))});
    };
    const bool is_alone = !scene.view.slice.alone.empty();
    if (is_alone || layer.look.mode == Mode::volume || layer.look.mode == Mode::mip) {
      const auto points =
          !is_alone && layer.look.mode == Mode::volume ? transfer_points(layer, volume) : window_points(layer);
      const Range range{points.front().value, points.back().value};
      add(ramp_of(points), label_in(range, range.low) + " to " + label_in(range, range.high));
    }
    const bool shows_levels = is_alone ? layer.look.slice_outlines && scene.view.slice.slab == 0
                                       : layer.shows_meshes() || layer.look.mode == Mode::rays;
    for (size_t k = 0; k < layer.surfaces.size() && shows_levels; ++k) {
      if (layer.opacity_of(k) == 0) continue;
      const bool has_pieces = layer.look.piece_colours != PieceColours::off;
      const bool is_mapped =
          !is_alone && layer.shows_meshes() && (volume.colour || layer.look.show_order || has_pieces);
      const std::string map(drawn_colour_map(layer.look, has_pieces));
      add(is_mapped ? ramp_of(window_points({.look = {.window = Range{}, .window_map = map}}))
                    : std::vector<Float3>{layer.colour_of(k)},
          to_four_digits(layer.surfaces[k].level.amount));
    }
  }
  return entries.size() + unlisted;
}

Rect Captioner::draw(Canvas& canvas, Canvas& small, const Scene& scene, const Contents& contents, Float3 ink) {
  Rect rest{0, draw_heading(canvas, scene, contents, ink), canvas.width, canvas.height};
  if (!scene.view.captions.legend) return rest;
  std::vector<LegendEntry> entries;
  const size_t count = list_entries(scene, contents, entries);
  // Labels may come and go.
  const bool may_change = is_steady_ && std::ranges::any_of(scene.layers, &Layer::has_labels);
  if (!may_change && count <= kMostInRows) {
    rest.bottom -= draw_legend_below(canvas, rest, entries, ink);
  } else {
    rest.right -= draw_legend_beside(small, rest, entries, count, is_steady_, ink);
  }
  return rest;
}

}  // namespace inkvis
