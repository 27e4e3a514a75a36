// The table of a surface's pieces: its order, and which of them are selected there or in the picture.
#pragma once

#include <set>

#include "engine/surface_set.hpp"

namespace inkvis::ui {

class PieceTable {
 public:
  bool is_open = false;

  /// Once a frame. Another set, or none, ends the selection.
  void follow(const SharedSurfaceSet& set);
  /// Null while there is nothing measured to show.
  SharedSurfaceSet set() const { return set_.lock(); }

  /// Entries of the set's measurements.
  const std::set<size_t>& selected() const { return selected_; }
  /// A click in the picture: selects the piece at that world position, or lets it go, and scrolls to it.
  void toggle_at(Double3 point);

  /// Draws the rows into the current window, leaving so much room below.
  void draw(float room_below);
  /// Draws the buttons that act on the selection.
  void draw_actions(PieceFilter& filter);

 private:
  void sort(const SurfaceSet& set, int column, bool rises);
  void draw_row(const SurfaceSet& set, size_t entry);

  std::weak_ptr<const SurfaceSet> set_;
  /// Entries, from the top. Empty until they are sorted.
  std::vector<size_t> rows_;
  std::set<size_t> selected_;
  std::optional<size_t> scroll_to_;
};

}  // namespace inkvis::ui
