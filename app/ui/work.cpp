// What the window does between frames: the session's work, and any picture or movie that is being saved.
#include "base/text.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

constexpr double kToastSeconds = 4;

void collect_saving(Workspace& workspace) {
  if (!workspace.saving || workspace.saving->result.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  std::future<std::string> result = std::move(workspace.saving->result);
  workspace.saving.reset();
  attempt(workspace, [&] {
    try {
      workspace.session.messages.push_back(result.get());
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the user knows.
    }
  });
}

/// A folder that was opened without a choice may hold series that the user would rather see.
bool offers_series(Workspace& workspace) {
  const Input& input = workspace.layer().input;
  std::error_code error;
  return workspace.volume().info.series.size() > 1 && workspace.volume().info.format == "DICOM" &&
         input.load.series.empty() && workspace.session.scene_file.empty() &&
         std::filesystem::is_directory(input.file, error);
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
  collect_saving(workspace);
  workspace.view.poll();
  // A write that failed on the way out must be seen.
  if (was_writing && !workspace.is_writing() && session.failure) workspace.quitting = false;
  for (const std::string& file : std::exchange(session.opened, {})) {
    workspace.preferences.add_recent(file);
    workspace.remembering.emplace([now = workspace.preferences](Progress& /*progress*/) { return now.save(), true; });
    choose_tool(workspace, Tool::none);
    workspace.transfer = {};
    workspace.thumbnails.clear();
    open_dialog(workspace, offers_series(workspace) ? Dialog::series : Dialog::none);
  }
  if (!session.messages.empty()) {
    workspace.toast = join(std::exchange(session.messages, {}), "\n");
    workspace.toast_until = ImGui::GetTime() + kToastSeconds;
  }
}

}  // namespace inkvis::ui
