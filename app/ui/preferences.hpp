// What the window remembers between runs, under the XDG state directory.
#pragma once

#include <string>
#include <vector>

namespace inkvis::ui {

struct Preferences {
  /// Zero until the window has been closed once.
  int width = 0;
  int height = 0;
  bool show_lab = false;
  /// The side panel shows the last.
  std::vector<std::string> open_sections;
  /// Newest first.
  std::vector<std::string> recent;
  bool show_timings = false;
  /// The sizes of panes, in heights of text.
  float side_width = 19, lab_width = 22, table_height = 12;
  /// The thickness of the slices' band, as a share of the views' shorter side.
  float slice_share = 0.38F;

  /// Neither fails: a missing or damaged file gives the defaults.
  static Preferences load();
  void save() const;

  void add_recent(const std::string& file);
};

/// Made if need be.
std::string state_folder();

}  // namespace inkvis::ui
