// Says where each control is and what the window says, for programs that drive it. It costs nothing unless
// INKVIS_CONTROLS names a file to keep that in.
#pragma once

#include <string_view>

#include "ui/imgui_compat.hpp"

namespace inkvis::ui {

/// Names the last item, if all of it can be seen. A name that is taken gets " 2", " 3" and so on.
void named(std::string_view name);
void named(std::string_view name, ImRect area);
void said(std::string_view words);
/// Once a frame, with how long the window's thread worked on it.
void publish_controls(double milliseconds);

}  // namespace inkvis::ui
