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
  std::vector<std::string> open_sections;
  /// Newest first.
  std::vector<std::string> recent;

  /// Neither fails: a missing or damaged file gives the defaults.
  static Preferences load();
  void save() const;

  void add_recent(const std::string& file);
};

/// Made if need be.
std::string state_folder();

}  // namespace inkvis::ui
