// The loop of frames, which sleeps while nothing happens.
#include "ui/application.hpp"

#include <algorithm>
#include <cstdio>

#include "scene/scene_file.hpp"
#include "ui/alarm.hpp"
#include "ui/shown_frame.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

/// ImGui takes a few frames to settle after an event.
constexpr int kFramesPerEvent = 3;

class ImGuiSession {
 public:
  explicit ImGuiSession(Workspace& workspace) : screen_(workspace.screen) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    take_input_at_once();
    if (!ImGui_ImplOpenGL3_Init("#version 450 core"))
      throw Error("the controls are drawn through libGL.so.1, which cannot be loaded; install libgl1");
    screen_.attach(workspace);
  }
  ImGuiSession(const ImGuiSession&) = delete;
  ImGuiSession& operator=(const ImGuiSession&) = delete;
  ~ImGuiSession() {
    ImGui_ImplOpenGL3_Shutdown();
    screen_.detach();
    ImGui::DestroyContext();
  }

 private:
  Screen& screen_;
};

void lay_out(Workspace& workspace) {
  ImGui_ImplOpenGL3_NewFrame();
  const Stopwatch stopwatch;
  workspace.screen.begin_frame();
  workspace.events.feed();
  ImGui::NewFrame();
  draw_frame(workspace);
  ImGui::Render();
  publish_controls(stopwatch.milliseconds());
}

void present(Screen& screen, const Screen::Shape& shape) {
  screen.bind(shape.width, shape.height);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  screen.swap();
}

void run_loop(Workspace& workspace) {
  Screen& screen = workspace.screen;
  std::pair<float, float> themed_for;
  std::string title;
  ShownFrame shown;
  uint64_t picture = 0;
  for (int frames_due = kFramesPerEvent; !workspace.quitting || workspace.is_writing();) {
    const auto started = InputQueue::Clock::now();
    const Screen::Shape shape = screen.shape();
    // What was asked for just before minimising still takes frames to begin, although they are not shown.
    const bool has_orders = !workspace.events.is_empty() ||
                            (workspace.file_request && workspace.file_request->stage == FileRequest::Stage::checking);
    const bool hidden = shape.width == 0 || shape.height == 0 || (shape.is_minimised && !has_orders);
    if (hidden) {
      advance_work(workspace);
      workspace.frames_to_present = 2;
    } else {
      if (const std::pair wanted(shape.scale, shape.density); wanted != std::exchange(themed_for, wanted))
        apply_theme(shape.scale, shape.density);
      lay_out(workspace);
      if (const uint64_t number = workspace.view.shown().number; number != std::exchange(picture, number))
        workspace.frames_to_present = std::max(workspace.frames_to_present, 1);
      if (!shape.is_minimised && (shown.replace(*ImGui::GetDrawData()) || workspace.frames_to_present > 0))
        present(screen, shape);
      workspace.frames_to_present = std::max(workspace.frames_to_present - 1, 0);
      const std::string named = workspace.session.volume() ? workspace.volume().name() + " - inkvis" : "inkvis";
      if (named != std::exchange(title, named)) screen.set_title(title);
    }

    const std::optional<double> alarm = Alarm::take();
    workspace.events.catch_up(started, [&] { screen.poll(); });
    const bool goes_on = workspace.quitting || (!hidden && (workspace.animating || --frames_due > 0));
    // Where the swap does not wait for the screen, the timeout keeps animation from spinning.
    if (screen.sleep(goes_on ? 0.004 : alarm) || !goes_on || workspace.animating) frames_due = kFramesPerEvent;
  }
}

}  // namespace

std::string keep_scene(const Scene& scene, const std::string& name, const std::string& wanted) {
  std::string problems;
  for (const std::string& path : {wanted, state_folder() + "/" + name, name}) {
    if (path.empty()) continue;
    try {
      write_scene(scene, path);
      return problems.append("the scene was saved as ").append(path);
    } catch (const std::exception& error) {
      problems += std::string(error.what()) + "; ";
    }
  }
  return problems + "the scene could not be saved";
}

void run_application(Screen& screen, const std::optional<Scene>& scene, const std::string& scene_file,
                     const MachineOptions& machine) {
  ViewThread view([&](bool is_held) { screen.hold_second_context(is_held); }, machine, [&] { screen.wake(); });
  if (!view.fallback_reason().empty())
    std::fprintf(stderr, "inkvis: using the CPU back end: %s\n", view.fallback_reason().c_str());
  Workspace workspace(screen, view);
  if (scene) workspace.session.open(*scene, scene_file);
  const ImGuiSession imgui(workspace);
  try {
    run_loop(workspace);
  } catch (const std::exception& error) {
    if (!workspace.session.volume()) throw;
    const char* remedy =
        dynamic_cast<const DeviceError*>(&error) != nullptr ? "; start again, or use --backend cpu" : "";
    throw Error(with_controls_to_try(error, Session::Controls::none) + remedy + "; " +
                keep_scene(workspace.scene(), "rescued-scene.json"));
  }
  workspace.remembering.reset();
  workspace.preferences.save();
}

}  // namespace inkvis::ui
