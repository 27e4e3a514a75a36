#include "render/legend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace inkvis {
namespace {

/// In heights of text. The frame is all of an entry's width but its words.
constexpr float kRow = 1.3F, kSwatch = 0.8F, kFrame = 2, kLeastName = 2;

float width_of(const Canvas& canvas, const LegendEntry& entry) {
  return kFrame * canvas.line + canvas.width_of(printable(entry.name + entry.values), Lettering::plain);
}

void draw_entry(Canvas& canvas, const LegendEntry& entry, Point at, float width, Float3 ink) {
  const float swatch = kSwatch * canvas.line,
              part = swatch / static_cast<float>(std::max<size_t>(entry.colours.size(), 1));
  if (!entry.colours.empty())
    canvas.rectangle(Rect::round(at + Point{swatch / 2, 0}, Point{1, 1} * (swatch / 2 + canvas.thin())), ink, 0.5F);
  for (size_t k = 0; k < entry.colours.size(); ++k) {
    const float left = at.x + part * static_cast<float>(k);
    canvas.rectangle({left, at.y - swatch / 2, left + part, at.y + swatch / 2}, entry.colours[k], 1);
  }
  const float room = width - kFrame * canvas.line + 1;
  const float left = room - canvas.width_of(entry.values, Lettering::plain);
  // The values give way before a name is cut to nothing.
  const bool has_values = left >= std::min(kLeastName * canvas.line, canvas.width_of(entry.name, Lettering::plain));
  const std::string words =
      has_values || entry.name.empty() ? canvas.fitted(entry.name, left) + entry.values : entry.name;
  canvas.text(at + Point{swatch + canvas.line / 2, 0}, 0, canvas.fitted(words, room), ink, Lettering::plain);
}

}  // namespace

float draw_legend_below(Canvas& canvas, Rect area, const std::vector<LegendEntry>& entries, Float3 ink) {
  if (entries.empty()) return 0;
  const float line = canvas.line, room = area.width() - line;
  const size_t rows = divide_up(entries.size(), static_cast<size_t>(std::max(room / (14 * line), 1.0F)));
  const size_t columns = divide_up(entries.size(), rows);
  const float height = std::ceil((kRow * static_cast<float>(rows) + 0.8F) * line);
  if (height > area.height() / 2 || room < (kFrame + 2) * line) return 0;
  float column = 0;
  for (const LegendEntry& entry : entries) column = std::max(column, width_of(canvas, entry));
  column = std::min(column, room / static_cast<float>(columns));
  const Point corner{area.left + (area.width() - column * static_cast<float>(columns) + 0.7F * line) / 2,
                     area.bottom - height + line};
  for (size_t i = 0; i < entries.size(); ++i) {
    const size_t down = i / columns;
    draw_entry(canvas, entries[i],
               corner + Point{column * static_cast<float>(i % columns), kRow * line * static_cast<float>(down)}, column,
               ink);
  }
  return height;
}

float draw_legend_beside(Canvas& canvas, Rect area, std::vector<LegendEntry> entries, size_t count, bool is_steady,
                         Float3 ink) {
  const float line = canvas.line, row = kRow * line, room = (is_steady ? 0.25F : 0.36F) * area.width();
  const auto most_rows = static_cast<size_t>(std::max((area.height() - line) / row, 0.0F));
  if (most_rows == 0 || room < (kFrame + 2) * line) return 0;
  if (count == 0) return is_steady ? std::ceil(room + line / 2) : 0;
  float widest = 0;
  for (const LegendEntry& entry : entries) widest = std::max(widest, width_of(canvas, entry));
  // Names are cut short to make room for more columns, but not to less than can be read.
  const auto fitting = static_cast<size_t>(std::max(room / std::min(widest, (kFrame + 8) * line), 1.0F));
  const size_t columns = std::min(divide_up(entries.size(), most_rows), fitting);
  if (const size_t places = std::min(columns * most_rows, entries.size()); places < count) {
    entries.resize(places);
    entries.back() = {{}, fmt::format("and {} more", grouped(count - places + 1))};
    widest = std::max(widest, width_of(canvas, entries.back()));
  }
  const size_t rows = divide_up(entries.size(), columns);
  const float column = std::min(widest, room / static_cast<float>(columns));
  const float width = std::ceil((is_steady ? room : column * static_cast<float>(columns)) + line / 2);
  const Point corner{area.right - width + line / 2,
                     area.top + (area.height() - row * static_cast<float>(rows - 1)) / 2};
  for (size_t i = 0; i < entries.size(); ++i) {
    const size_t across = i / rows;
    draw_entry(canvas, entries[i],
               corner + Point{column * static_cast<float>(across), row * static_cast<float>(i % rows)}, column, ink);
  }
  return width;
}

}  // namespace inkvis
