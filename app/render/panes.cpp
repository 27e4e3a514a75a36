#include "render/panes.hpp"

namespace inkvis {

Panes arrange_panes(const View& view, Space space, Rect area, SliceBand band) {
  constexpr float kLeastSide = 12;
  if (!view.slice.alone.empty()) return {std::nullopt, {{lone_slice(view.slice, space), area}}};
  if (!view.slices || std::min(area.width(), area.height()) < kLeastSide) return {area};
  const std::array<SliceView, 3> views = slice_views(space, view.slice.turn);
  const auto [left, top, right, bottom] = area;
  if (view.slice.layout == SliceLayout::four_up) {
    const float x = left + std::floor((area.width() - 1) / 2), y = top + std::floor(area.height() / 2);
    return {Rect{x + 1, top, right, y},
            {{views[0], {left, top, x, y}},
             {views[1], {left, y + 1, x, bottom}},
             {views[2], {x + 1, y + 1, right, bottom}}}};
  }
  const float edge = (band.is_below ? bottom : right) - std::floor(band.thickness);
  Panes panes{band.is_below ? Rect{left, top, right, edge} : Rect{left, top, edge, bottom}};
  const auto third = [&](int number) {
    return std::floor(static_cast<float>(number) * ((band.is_below ? area.width() : area.height()) + 1) / 3);
  };
  for (const SliceView& slice : views) {
    const float from = third(slice.number), to = third(slice.number + 1) - 1;
    panes.slices.emplace_back(slice, band.is_below ? Rect{left + from, edge + 1, left + to, bottom}
                                                   : Rect{edge + 1, top + from, right, top + to});
  }
  return panes;
}

Float3 slice_backdrop(Style style) { return style == Style::white ? Float3{1, 1, 1} : Float3{11, 12, 15} / 255; }
Float3 pane_rule(Style style) { return (style == Style::white ? Float3{200, 203, 209} : Float3{46, 50, 58}) / 255; }

}  // namespace inkvis
