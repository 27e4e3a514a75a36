// Everything that a menu item or a key can do, declared once for both, for the help and for the palette.
#pragma once

#include <span>

#include "ui/workspace.hpp"

namespace inkvis::ui {

struct Command {
  enum class Needs { volume, nothing, timings, previous_scene };

  std::string_view menu;
  const char* label;
  /// Empty for one that has no key.
  const char* shortcut;
  KeyPress key;
  void (*act)(Workspace&);
  Needs needs = Needs::volume;

  bool is_available(const Workspace& workspace) const {
    if (needs == Needs::previous_scene) return workspace.session.previous.has_value();
    return needs == Needs::nothing ||
           (workspace.session.volume() && (needs != Needs::timings || workspace.shows_timings()));
  }
};

std::span<const Command> commands();

}  // namespace inkvis::ui
