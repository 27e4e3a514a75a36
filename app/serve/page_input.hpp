// Gives the page's pointer and keys to the workspace, as a window would.
#pragma once

#include "serve/messages.hpp"
#include "ui/workspace.hpp"

namespace inkvis::serve {

class PageInput {
 public:
  /// ImGui's context must be there.
  explicit PageInput(ui::Workspace& workspace) : workspace_(workspace) {}

  void operator()(const Moved& moved);
  void operator()(const PointerLeft& left);
  void operator()(const Clicked& clicked);
  void operator()(const Scrolled& scrolled);
  void operator()(const Modifiers& held);
  void operator()(const Pressed& pressed);
  void operator()(const Typed& typed);

  /// Lets go of all that a page held when it went.
  void release();
  /// Forgets the input that still waits.
  void discard();

 private:
  ui::Workspace& workspace_;
  Modifiers held_;
  std::array<bool, 3> is_down_{};
};

/// The CSS name of the cursor that the last frame asked for.
const char* cursor_name();

}  // namespace inkvis::serve
