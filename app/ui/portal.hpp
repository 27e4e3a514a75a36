// The desktop's own file dialog, through org.freedesktop.portal.FileChooser.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inkvis/core/progress.hpp"

namespace inkvis::ui {

struct PortalRequest {
  std::string title;
  /// Such as ".nii.gz".
  std::vector<std::string> extensions;
  /// Empty to open.
  std::string suggested_name;
  std::string folder;
  bool wants_folder = false;
  /// The portal's name for the window that it belongs to, or nothing.
  std::string parent;
};

/// False without a session bus, and over SSH, where the dialog would open on another screen than the user's.
bool may_have_portal();

/// Waits for the user. The path is empty if they cancelled, and unset if the desktop has no such dialog. Throws
/// Cancelled.
std::optional<std::string> ask_portal(const PortalRequest& request, Progress& progress);

}  // namespace inkvis::ui
