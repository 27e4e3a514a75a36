// The control for a setting, made from its entry in the table.
#pragma once

#include "ui/widgets.hpp"

namespace inkvis::ui {

/// With its label and help. Returns whether it changed.
bool setting(Scene& scene, std::string_view name);
/// The same for a setting whose scope lies within that part.
bool setting(Layer& layer, std::string_view name);
bool setting(View& view, std::string_view name);

template <class Part>
void settings(Part& part, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) setting(part, name);
}

/// Goes to the right half of the row that the last check box is in.
void second_column();

/// Sets it from text, or reports the mistake at the last item. Returns whether it was set.
bool try_set(Scene& scene, std::string_view name, const std::string& value, size_t layer = 0);

}  // namespace inkvis::ui
