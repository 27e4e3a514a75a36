// A file that the window wants the user to name, and the state of the dialog that asks.
#pragma once

#include <filesystem>

#include "base/async.hpp"

namespace inkvis::ui {

struct FileRequest {
  std::string title;
  /// Those to list; when saving, also those allowed.
  std::vector<std::string> extensions;
  /// Empty to open a file or folder.
  std::string suggested_name;
  /// May throw Error.
  std::function<void(const std::string&)> then;
  /// Draws more controls.
  std::function<void()> options;
  /// The first file that saving under a name would write, where that is another. It runs on another thread.
  std::function<std::string(const std::string&)> written;
  /// The desktop's dialog chooses either files or folders. Ours does both.
  bool wants_folder = false;

  /// The desktop's dialog has no room for the options, so they come before it.
  enum class Stage { start, options, desktop, own, checking, confirming } stage = Stage::start;
  std::filesystem::path folder;
  std::string typed;
  bool wants_focus = true;
  /// Whether the user has agreed to replace the file of the typed name.
  bool is_confirmed = false;
};

/// Each name, after whether it is a file's.
using FolderListing = std::vector<std::pair<bool, std::string>>;

/// What a file dialog waits for.
struct FileDialogWork {
  explicit FileDialogWork(const std::function<void()>& wake) : listing(wake), desktop(wake), replaced(wake) {}

  Async<std::filesystem::path, FolderListing> listing;
  Async<bool, std::optional<std::string>> desktop;
  /// A file that saving under a name would replace, or nothing.
  Async<std::string, std::string> replaced;
  /// Set once the desktop has turned out to have none.
  bool uses_own = false;
};

}  // namespace inkvis::ui
