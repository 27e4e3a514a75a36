// Every setting of a scene, declared once for flags, scene files and panels.
#pragma once

#include <functional>
#include <span>

#include "scene/value_text.hpp"

namespace inkvis {

struct Setting {
  enum class Kind { flag, integer, number, choice, colour, text, list };
  enum class Group { data, surface, picture };
  /// What holds the value. A surface's setting is a list, with an entry for each of the layer's surfaces.
  enum class Scope { view, layer, surface };

  /// The flag, without its dashes, and the key in scene files.
  std::string_view name;
  std::string_view label;
  /// What stands for the value in help.
  std::string_view placeholder;
  std::string_view help;
  Group group = Group::data;
  Scope scope = Scope::layer;
  Kind kind = Kind::text;
  /// The first format of scene files that has it.
  int version = 1;
  /// For integers and numbers.
  Range range;
  std::vector<std::string> choices;
  /// Whether it is a text that lists labels, between commas.
  bool lists_labels = false;
  std::function<std::string(const Scene&, size_t layer)> to_text;
  std::function<void(Scene&, size_t layer, std::string_view)> from_text;

  /// Empty text means unset. Lists are separated by commas.
  std::string get(const Scene& scene, size_t layer = 0) const { return to_text(scene, layer); }
  /// Throws UsageError.
  void set(Scene& scene, std::string_view text, size_t layer = 0) const { from_text(scene, layer, text); }
};

/// In the order in which they must be applied.
std::span<const Setting> settings();

/// Null if there is none.
const Setting* find_setting(std::string_view name);
/// For a name in our own code, which must be one.
const Setting& setting_named(std::string_view name);

/// Adds the first surface's mirror image: the opposite level, with the other side inside.
void add_opposite_surface(Layer& layer);

}  // namespace inkvis
