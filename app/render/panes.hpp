// Where the 3D view and the slices lie, in the window and in a saved picture.
#pragma once

#include "render/canvas.hpp"
#include "scene/slices.hpp"

namespace inkvis {

/// In whole pixels, with a gap of one between neighbours.
struct Panes {
  /// Unset while a slice is shown alone.
  std::optional<Rect> view;
  std::vector<std::pair<SliceView, Rect>> slices;
};

/// The band that slices take beside the 3D view.
struct SliceBand {
  float thickness;
  /// Under the view, and not to its right.
  bool is_below = false;
};

Panes arrange_panes(const View& view, Space space, Rect area, SliceBand band);

/// What slices lie on, and what parts them.
Float3 slice_backdrop(Style style);
Float3 pane_rule(Style style);

}  // namespace inkvis
