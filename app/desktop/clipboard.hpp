// Pictures on the clipboard. GLFW knows only text, so wl-copy or xclip holds them, also after the window has closed.
#pragma once

#include <string>

namespace inkvis {

/// For any thread. Throws Error.
void copy_png(const std::string& bytes, bool on_wayland);

}  // namespace inkvis
