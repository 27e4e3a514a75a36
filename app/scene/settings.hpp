// Every setting of a scene, declared once for flags, scene files and panels.
#pragma once

#include <functional>
#include <span>

#include "scene/spelling.hpp"

namespace inkvis {

struct Setting {
  enum class Kind { flag, integer, number, choice, colour, text, list };
  enum class Group { data, surface, picture };

  /// The flag, without its dashes, and the key in scene files.
  std::string_view name;
  std::string_view label;
  /// What stands for the value in help.
  std::string_view placeholder;
  std::string_view help;
  Group group = Group::data;
  Kind kind = Kind::text;
  /// For integers and numbers.
  Range range;
  std::vector<std::string> choices;
  /// Empty text means unset. Lists are separated by commas.
  std::function<std::string(const Scene&)> get;
  /// Throws UsageError.
  std::function<void(Scene&, std::string_view)> set;
};

/// In the order in which they must be applied.
std::span<const Setting> settings();

/// Null if there is none.
const Setting* find_setting(std::string_view name);

/// Adds the first surface's mirror image: the opposite level, with the other side inside.
void add_opposite_surface(Shape& shape);

}  // namespace inkvis
