// What the window does between frames: the session's work, and any picture or movie that is being saved.
#include "base/text.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

constexpr double kToastSeconds = 4;
/// Of saving, between two frames.
constexpr double kSavingMilliseconds = 50;

void advance_saving(Workspace& workspace) {
  bool more = false;
  attempt(workspace, [&] {
    const Stopwatch stopwatch;
    while (!more && workspace.saving->advance()) more = stopwatch.milliseconds() > kSavingMilliseconds;
  });
  if (!more) workspace.saving.reset();
}

}  // namespace

void attempt(Workspace& workspace, const std::function<void()>& action) {
  try {
    action();
  } catch (const DeviceError&) {
    throw;
  } catch (const std::exception& error) {
    workspace.session.failure = {with_controls_to_try(error, Session::Controls::panels)};
  }
}

void advance_work(Workspace& workspace) {
  Session& session = workspace.session;
  const bool was_writing = workspace.is_writing();
  session.update(ImGui::IsAnyItemActive());
  if (workspace.saving) advance_saving(workspace);
  // A write that failed on the way out must be seen.
  if (was_writing && !workspace.is_writing() && session.failure) workspace.quitting = false;
  for (const std::string& file : std::exchange(session.opened, {})) {
    workspace.preferences.add_recent(file);
    workspace.ruler.clear();
  }
  if (!session.messages.empty()) {
    workspace.toast = join(std::exchange(session.messages, {}), "\n");
    workspace.toast_until = ImGui::GetTime() + kToastSeconds;
  }
}

}  // namespace inkvis::ui
