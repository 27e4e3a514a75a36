#include "scene/saved_views.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scene/value_text.hpp"

namespace inkvis {
namespace {

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

SavedView parse_saved_view(std::string_view entry) {
  if (const auto* side = std::ranges::find(kNamedViews, entry, &NamedView::name); side != std::end(kNamedViews))
    return {std::string(entry), {side->azimuth, side->elevation}};
  const size_t equals = entry.rfind('=');
  const std::vector<std::string_view> words = split(entry.substr(equals + 1), ',');
  const auto refuse = [&] {
    return UsageError(quote(entry) + " is not a side such as front, or a view such as jaw=30,-20 or jaw=30,-20,0,2");
  };
  if (equals == std::string_view::npos || equals == 0 || (words.size() != 2 && words.size() != 4 && words.size() != 8))
    throw refuse();
  const auto number = [&](size_t i, double usual) { return i < words.size() ? parse<double>(words[i]) : usual; };
  Camera camera{.azimuth = number(0, 0),
                .elevation = number(1, 0),
                .radius = number(4, 0),
                .zoom = number(3, 1),
                .roll = number(2, 0)};
  if (words.size() == 8) camera.focus = {number(5, 0), number(6, 0), number(7, 0)};
  if (std::abs(camera.azimuth) > 360 || std::abs(camera.elevation) > 180 || std::abs(camera.roll) > 180 ||
      camera.zoom < 0.01 || camera.zoom > 10000 || camera.radius < 0)
    throw UsageError(quote(entry) + " has an angle, a zoom or a radius that the camera cannot have");
  return {replaced(replaced(std::string(trimmed(entry.substr(0, equals))), "%3B", ";"), "%25", "%"), camera};
}

}  // namespace

std::vector<SavedView> parse_saved_views(std::string_view text) {
  std::vector<SavedView> views;
  for (const std::string_view entry : split(text, ';')) {
    if (!entry.empty()) views.push_back(parse_saved_view(entry));
  }
  return views;
}

std::string saved_views_text(const std::vector<SavedView>& views) {
  std::vector<std::string> entries;
  entries.reserve(views.size());
  for (const auto& [name, camera] : views) {
    entries.push_back(fmt::format("{}={},{},{},{}{}", replaced(replaced(name, "%", "%25"), ";", "%3B"), camera.azimuth,
                                  camera.elevation, camera.roll, camera.zoom,
                                  camera.focus ? fmt::format(",{},{}", camera.radius, to_text(*camera.focus)) : ""));
  }
  return join(entries, ";");
}

Camera camera_of(const SavedView& saved, const Camera& present) {
  Camera camera = saved.camera;
  camera.orthographic = present.orthographic;
  camera.fit = present.fit;
  if (!camera.focus) camera.focus = present.focus;
  if (camera.radius == 0) camera.radius = present.radius;
  return camera;
}

void look_from(View& view, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(view.views.size() + std::size(kNamedViews));
  for (const SavedView& saved : view.views) names.push_back(saved.name);
  for (const NamedView& side : kNamedViews) names.emplace_back(side.name);
  const size_t chosen = choose(names, name);
  if (chosen < view.views.size()) {
    view.camera = camera_of(view.views[chosen], view.camera);
    return;
  }
  view.camera.azimuth = kNamedViews[chosen - view.views.size()].azimuth;
  view.camera.elevation = kNamedViews[chosen - view.views.size()].elevation;
  view.camera.roll = 0;
}

Camera camera_between(std::span<const SavedView> views, const Camera& present, double share) {
  const double place = share * static_cast<double>(views.size() - 1);
  const size_t leg = std::min(static_cast<size_t>(place), views.size() - 2);
  const double along = place - static_cast<double>(leg), eased = along * along * (3 - 2 * along);
  Camera camera = camera_of(views[leg], present);
  const Camera next = camera_of(views[leg + 1], present);
  for (const auto angle : {&Camera::azimuth, &Camera::elevation, &Camera::roll})
    camera.*angle += eased * std::remainder(next.*angle - camera.*angle, 360);
  for (const auto size : {&Camera::radius, &Camera::zoom}) camera.*size *= std::pow(next.*size / camera.*size, eased);
  camera.focus = camera.focus.value() + (next.focus.value() - camera.focus.value()) * eased;
  return camera;
}

}  // namespace inkvis
