// The desktop's own file dialog, through org.freedesktop.portal.FileChooser.
#pragma once

#include "ui/screen.hpp"

namespace inkvis {

/// False without a session bus, and over SSH, where the dialog would open on another screen than the user's.
bool may_have_portal();

/// As Screen::ask_for_file. `parent` is the portal's name for the window that the dialog belongs to, or nothing.
std::optional<std::string> ask_portal(const ui::FileQuestion& request, const std::string& parent, Progress& progress);

}  // namespace inkvis
