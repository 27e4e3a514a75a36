// Where the application is shown, and where its input comes from: a desktop's window, or a browser.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inkvis/core/progress.hpp"

namespace inkvis::ui {

struct Workspace;

/// What a desktop's own file dialog is asked.
struct FileQuestion {
  std::string title;
  /// Such as ".nii.gz".
  std::vector<std::string> extensions;
  /// Empty to open.
  std::string suggested_name;
  std::string folder;
  bool wants_folder = false;
};

/// Its OpenGL context is loaded and current on the thread that made it. Calls come from that thread, unless they say
/// otherwise.
class Screen {
 public:
  struct Shape {
    /// In pixels. Zero while there is nothing to draw on.
    int width = 0, height = 0;
    /// ImGui's units for each unit of the design, and pixels for each of ImGui's.
    float scale = 1, density = 1;
    bool is_minimised = false;
  };

  Screen() = default;
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  virtual ~Screen() = default;

  /// For another thread: a context that shares the first one's objects.
  virtual void hold_second_context(bool is_held) = 0;
  /// From any thread. It ends the present or the next sleep.
  virtual void wake() = 0;

  /// Input goes to the workspace and to ImGui's context from the first until the second.
  virtual void attach(Workspace& workspace) = 0;
  virtual void detach() = 0;

  virtual Shape shape() = 0;
  /// Tells ImGui the size and the time, before its own NewFrame.
  virtual void begin_frame() = 0;
  /// Binds the framebuffer that the frame is drawn into, and shows it afterwards.
  virtual void bind(int width, int height) = 0;
  virtual void swap() = 0;
  virtual void set_title(const std::string& title) = 0;
  /// Takes in the input that has come since the frame began.
  virtual void poll() = 0;
  /// Waits for input or `wake`. Returns false if the time ran out first.
  virtual bool sleep(std::optional<double> most_seconds) = 0;

  /// Whether the user's own files are those that we can open, so that they can be dropped.
  virtual bool is_local() const = 0;
  /// From any thread. Throws Error.
  virtual void copy_png(std::string bytes) = 0;
  virtual bool may_have_file_dialog() const { return false; }
  /// From any thread. Waits for the user. The path is empty if they cancelled, and unset if there is no such dialog.
  /// Throws Cancelled.
  virtual std::optional<std::string> ask_for_file(const FileQuestion& /*question*/, Progress& /*progress*/) {
    return std::nullopt;
  }
};

}  // namespace inkvis::ui
