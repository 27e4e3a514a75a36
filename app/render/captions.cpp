#include "render/captions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "render/annotations.hpp"
#include "scene/colours.hpp"
#include "scene/layers.hpp"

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

/// Returns the height that they take.
float draw_heading(Canvas& canvas, const Captions& captions, const Contents& contents, Float3 ink) {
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
    const Volume& timed = *std::ranges::max_element(contents, {}, steps_of)->volume;
    canvas.text({canvas.width / 2, bottom + 0.65F * canvas.line}, 0.5F,
                canvas.fitted(time_stamp(timed.info, timed.input.load.time), room), ink, Lettering::plain);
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

size_t Captioner::list_entries(const Scene& scene, const Contents& contents, std::vector<Entry>& entries) {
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
          {std::move(colours), std::string(trimmed(name_of(layer) + ", " + values + " " + volume.info.value_unit))});
    };
    const bool is_alone = !scene.view.slice.alone.empty();
    if (is_alone || layer.look.mode == Mode::volume || layer.look.mode == Mode::mip) {
      const auto points =
          !is_alone && layer.look.mode == Mode::volume ? transfer_points(layer, volume) : window_points(layer);
      const Range range{points.front().value, points.back().value};
      add(ramp_of(points), label_in(range, range.low) + " to " + label_in(range, range.high));
    }
    const bool shows_levels =
        is_alone ? layer.look.slice_outlines : layer.shows_meshes() || layer.look.mode == Mode::rays;
    for (size_t k = 0; k < layer.surfaces.size() && shows_levels; ++k) {
      if (layer.opacity_of(k) == 0) continue;
      const bool is_mapped = !is_alone && layer.shows_meshes() && volume.colour;
      add(is_mapped ? ramp_of(window_points({.look = {.window = Range{}, .window_map = layer.look.colour_map}}))
                    : std::vector<Float3>{layer.colour_of(k)},
          fmt::format("{:.4g}", layer.surfaces[k].level.amount));
    }
  }
  return entries.size() + unlisted;
}

float Captioner::draw_legend(Canvas& canvas, Rect area, const Scene& scene, const Contents& contents, Float3 ink) {
  const float line = canvas.line, row = 1.3F * line, swatch = 0.8F * line, frame = swatch + 1.2F * line;
  const float room = 0.42F * area.width();
  const auto most_rows = static_cast<size_t>(std::max((area.height() - line) / row, 0.0F));
  std::vector<Entry> entries;
  const size_t count = list_entries(scene, contents, entries);
  if (count == 0 || most_rows == 0 || room < frame + 2 * line) return 0;
  float widest = 0;
  for (const Entry& entry : entries)
    widest = std::max(widest, canvas.width_of(printable(entry.words), Lettering::plain));
  // Names are cut short to make room for more columns, but not to less than can be read.
  const auto fitting = static_cast<size_t>(std::max(room / (frame + std::min(widest, 8 * line)), 1.0F));
  const size_t columns = std::min(divide_up(entries.size(), most_rows), fitting);
  if (const size_t places = std::min(columns * most_rows, entries.size()); places < count) {
    entries.resize(places);
    entries.back() = {{}, fmt::format("and {} more", grouped(count - places + 1))};
    widest = std::max(widest, canvas.width_of(entries.back().words, Lettering::plain));
  }
  const size_t rows = divide_up(entries.size(), columns);
  const float column = std::min(frame + widest, room / static_cast<float>(columns));
  const float width = std::ceil(column * static_cast<float>(columns) + line / 2);
  const Point corner{area.right - width + line / 2,
                     area.top + (area.height() - row * static_cast<float>(rows - 1)) / 2};
  for (size_t i = 0; i < entries.size(); ++i) {
    const size_t across = i / rows;
    const Point at = corner + Point{column * static_cast<float>(across), row * static_cast<float>(i % rows)};
    const std::vector<Float3>& colours = entries[i].colours;
    const float part = swatch / static_cast<float>(colours.size());
    if (!colours.empty())
      canvas.rectangle(Rect::round(at + Point{swatch / 2, 0}, Point{1, 1} * (swatch / 2 + canvas.thin())), ink, 0.5F);
    for (size_t k = 0; k < colours.size(); ++k) {
      const float left = at.x + part * static_cast<float>(k);
      canvas.rectangle({left, at.y - swatch / 2, left + part, at.y + swatch / 2}, colours[k], 1);
    }
    canvas.text(at + Point{swatch + line / 2, 0}, 0, canvas.fitted(entries[i].words, column - frame + 0.5F), ink,
                Lettering::plain);
  }
  return width;
}

Rect Captioner::draw(Canvas& canvas, const Scene& scene, const Contents& contents, Float3 ink) {
  Rect rest{0, draw_heading(canvas, scene.view.captions, contents, ink), canvas.width, canvas.height};
  if (scene.view.captions.legend) rest.right -= draw_legend(canvas, rest, scene, contents, ink);
  return rest;
}

}  // namespace inkvis
