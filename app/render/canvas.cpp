#include "render/canvas.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "scene/camera.hpp"

namespace inkvis {

std::optional<std::array<Point, 2>> cut_to(Rect area, Double3 from, Double3 to) {
  const Double3 along = to - from;
  double first = 0, last = 1;
  for (const auto& [axis, least, most] : {std::tuple(0, area.left, area.right), {1, area.top, area.bottom}}) {
    const double low = least - from[axis], high = most - from[axis];
    if (along[axis] == 0 && (low > 0 || high < 0)) return std::nullopt;
    if (along[axis] == 0) continue;
    first = std::max(first, std::min(low / along[axis], high / along[axis]));
    last = std::min(last, std::max(low / along[axis], high / along[axis]));
  }
  if (first > last || !std::isfinite(along.x + along.y)) return std::nullopt;
  const Float3 a = (from + along * first).as<float>(), b = (from + along * last).as<float>();
  return std::array{Point{a.x, a.y}, Point{b.x, b.y}};
}

void Canvas::segment(Point from, Point to, float thickness, Float3 colour, float opacity) {
  const Rect area{-thickness, -thickness, width + thickness, height + thickness};
  if (const auto ends = cut_to(area, {from.x, from.y, 0}, {to.x, to.y, 0}))
    stroke((*ends)[0], (*ends)[1], thickness, colour, opacity);
}

bool Canvas::claim(Rect area) {
  const bool is_free = area.left >= 0 && area.top >= 0 && area.right <= width && area.bottom <= height &&
                       std::ranges::none_of(taken_, [&](const Rect& other) { return area.overlaps(other); });
  if (is_free) taken_.push_back(area);
  return is_free;
}

Point Canvas::half_tag(const std::string& words) const {
  return {width_of(words, Lettering::plain) / 2 + 0.25F * line, 0.55F * line};
}

bool Canvas::tag(Point middle, const std::string& words, Float3 colour, bool on_chip) {
  const Rect area = Rect::round(middle, half_tag(words));
  if (!claim(area)) return false;
  if (on_chip) rectangle(area, {}, kChipOpacity);
  text(middle, 0.5F, words, colour, Lettering::plain);
  return true;
}

std::string Canvas::fitted(const std::string& words, float room, Lettering lettering) const {
  const std::u32string letters = letters_of(words);
  const auto first = [&](size_t count) {
    return text_of_letters(letters.substr(0, count)) + (count < letters.size() ? "…" : "");
  };
  const auto fits = [&](size_t count) { return width_of(first(count), lettering) <= room; };
  if (fits(letters.size())) return first(letters.size());
  const size_t too_many = *std::ranges::partition_point(std::views::iota(size_t{0}, letters.size()), fits);
  return too_many > 0 ? first(too_many - 1) : "";
}

std::optional<Point> Canvas::place_of(const RayCamera& camera, Double3 world) const {
  const Double3 seen = project(camera, world);
  if (!camera.orthographic && seen.z <= 0) return std::nullopt;
  return Point{static_cast<float>((1 + seen.x) / 2 * width), static_cast<float>((1 - seen.y) / 2 * height)};
}

}  // namespace inkvis
