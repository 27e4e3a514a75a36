// GLFW's window, its events, and the loop that sleeps while nothing happens.
#include "ui/window.hpp"

#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "scene/scene_file.hpp"
#include "scene/value_text.hpp"
#include "ui/alarm.hpp"
#include "ui/shown_frame.hpp"
#include "ui/workspace.hpp"

namespace inkvis {
namespace {

using namespace ui;

/// ImGui takes a few frames to settle after an event.
constexpr int kFramesPerEvent = 3;

/// Whether anything has happened that may change the picture. On Wayland, waiting also ends with the compositor's
/// replies to the last frame, and to draw again for those would never stop.
std::atomic<bool> stirred = false;

constexpr auto kStir = [](GLFWwindow* /*window*/, auto... /*event*/) { stirred = true; };

/// From any thread.
void wake() {
  stirred = true;
  glfwPostEmptyEvent();
}

/// Framebuffer pixels per design unit. INKVIS_SCALE overrides what the desktop says.
float content_scale(GLFWwindow* window) {
  if (const char* given = std::getenv("INKVIS_SCALE")) return std::clamp(parse<float>(given), 0.5F, 4.0F);
  float scale = 1;
  glfwGetWindowContentScale(window, &scale, nullptr);
  return std::clamp(scale, 0.5F, 4.0F);
}

bool on_wayland() {
#ifdef GLFW_PLATFORM_WAYLAND
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
  // Before GLFW 3.4, a build serves only one platform.
  return std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#endif
}

/// Most of the screen, in the units of window sizes. Zero if there is no monitor to go by.
std::pair<int, int> first_size() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode == nullptr) return {};
  // Wayland gives the mode in pixels, and sizes windows in scaled units.
  float scale = 1;
  if (on_wayland()) glfwGetMonitorContentScale(monitor, &scale, nullptr);
  const auto most_of = [&](int pixels, int least) {
    const auto side = static_cast<int>(static_cast<float>(pixels) / std::max(scale, 1.0F));
    return std::max(side * 5 / 6, std::min(side, least));
  };
  return {most_of(mode->width, 1280), most_of(mode->height, 720)};
}

class Window {
 public:
  Window(int width, int height) {
    if (glfwInit() == GLFW_FALSE) throw NoDisplay();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "inkvis");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "inkvis");
#ifdef GLFW_WAYLAND_APP_ID
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "inkvis");
#endif
    if (width <= 0) std::tie(width, height) = first_size();
    window_ = glfwCreateWindow(width > 0 ? width : 1280, height > 0 ? height : 720, "inkvis", nullptr, nullptr);
    if (window_ == nullptr) {
      const char* reason = nullptr;
      glfwGetError(&reason);
      const std::string cause = reason != nullptr ? reason : "no reason given";
      glfwTerminate();
      throw Error("the window needs OpenGL 4.5, which this display does not offer (" + cause +
                  "); start with LIBGL_ALWAYS_SOFTWARE=1 to draw with Mesa on the CPU, as WSL2 may need, update the "
                  "graphics driver, or use `inkvis render`");
    }
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    hidden_ = glfwCreateWindow(1, 1, "", nullptr, window_);
    if (hidden_ == nullptr) {
      glfwTerminate();
      throw Error("this display gives no second OpenGL context; update the graphics driver, or use `inkvis render`");
    }
    glfwMakeContextCurrent(window_);
    // Wayland does not say that a window is minimised, and a swap that waits for such a window's frame never returns.
    glfwSwapInterval(on_wayland() ? 0 : 1);
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { glfwTerminate(); }

  operator GLFWwindow*() const { return window_; }
  /// For another thread: a context that shares this one's objects.
  void hold_second_context(bool is_held) const { glfwMakeContextCurrent(is_held ? hidden_ : nullptr); }

  Desktop desktop() const {
    // Only a GLFW that is built for X11 has this.
    const auto x11_window = reinterpret_cast<unsigned long (*)(GLFWwindow*)>(dlsym(RTLD_DEFAULT, "glfwGetX11Window"));
    return {on_wayland(), on_wayland() || x11_window == nullptr ? "" : fmt::format("x11:{:x}", x11_window(window_))};
  }

 private:
  GLFWwindow* window_;
  GLFWwindow* hidden_;
};

class ImGuiSession {
 public:
  /// Our own callbacks go first, so that ImGui's pass events on to them.
  ImGuiSession(GLFWwindow* window, Workspace& workspace) {
    glfwSetWindowUserPointer(window, &workspace);
    glfwSetCursorEnterCallback(window, kStir);
    glfwSetCursorPosCallback(window, [](GLFWwindow* source, double x, double y) {
      of(source).events.move_to({static_cast<float>(x), static_cast<float>(y)});
    });
    glfwSetFramebufferSizeCallback(window, kStir);
    glfwSetWindowContentScaleCallback(window, kStir);
    glfwSetWindowFocusCallback(window, kStir);
    glfwSetWindowIconifyCallback(window, kStir);
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* source) { of(source).frames_to_present = 2; });
    glfwSetKeyCallback(window, [](GLFWwindow* source, int key, int scancode, int action, int modifiers) {
      stirred = true;
      // Shortcuts go by the letter on the key, whatever the layout.
      const char* name = key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? glfwGetKeyName(key, scancode) : nullptr;
      if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') key = GLFW_KEY_A + name[0] - 'a';
      if (action != GLFW_RELEASE)
        of(source).keys.push_back({key, (modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0});
    });
    glfwSetWindowCloseCallback(window, [](GLFWwindow* source) { of(source).quitting = true; });
    glfwSetDropCallback(window, [](GLFWwindow* source, int count, const char** paths) {
      if (count > 0) of(source).session.drop({paths, paths + count});
    });
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    take_input_at_once();
    // These take the place of ImGui's, and the queue passes their events on in its own time.
    glfwSetMouseButtonCallback(window, [](GLFWwindow* source, int button, int action, int /*modifiers*/) {
      of(source).events.add_button(button, action == GLFW_PRESS);
    });
    glfwSetKeyCallback(window, [](GLFWwindow* source, int key, int scancode, int action, int modifiers) {
      of(source).events.add_key(key, action, modifiers,
                                [=] { ImGui_ImplGlfw_KeyCallback(source, key, scancode, action, modifiers); });
    });
    glfwSetCharCallback(window, [](GLFWwindow* source, unsigned code) {
      of(source).events.add_character([=] { ImGui_ImplGlfw_CharCallback(source, code); });
    });
    glfwSetScrollCallback(window, [](GLFWwindow* source, double x, double y) {
      of(source).events.add_wheel([=] { ImGui_ImplGlfw_ScrollCallback(source, x, y); });
    });
    ImGui_ImplOpenGL3_Init("#version 450 core");
  }
  ImGuiSession(const ImGuiSession&) = delete;
  ImGuiSession& operator=(const ImGuiSession&) = delete;
  ~ImGuiSession() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }

 private:
  /// For an event's callback, which is about to change it.
  static Workspace& of(GLFWwindow* window) {
    stirred = true;
    return *static_cast<Workspace*>(glfwGetWindowUserPointer(window));
  }
};

void present(GLFWwindow* window, int width, int height) {
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glViewport(0, 0, width, height);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window);
}

/// Returns false if the time ran out first.
bool sleep_until_stirred(std::optional<double> most_seconds) {
  const double start = glfwGetTime();
  while (!stirred.exchange(false)) {
    if (!most_seconds) {
      glfwWaitEvents();
    } else if (const double left = start + *most_seconds - glfwGetTime(); left > 0) {
      glfwWaitEventsTimeout(left);
    } else {
      return false;
    }
  }
  return true;
}

void run_loop(GLFWwindow* window, Workspace& workspace) {
  std::pair<float, float> themed_for;
  std::string title;
  ShownFrame shown;
  uint64_t picture = 0;
  for (int frames_due = kFramesPerEvent; !workspace.quitting || workspace.is_writing();) {
    const auto started = InputQueue::Clock::now();
    int width = 0, height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    const bool is_minimised = glfwGetWindowAttrib(window, GLFW_ICONIFIED) != 0;
    // What was asked for just before minimising still takes frames to begin, although they are not shown.
    const bool has_orders = !workspace.events.is_empty() ||
                            (workspace.file_request && workspace.file_request->stage == FileRequest::Stage::checking);
    const bool hidden = width == 0 || height == 0 || (is_minimised && !has_orders);
    if (hidden) {
      advance_work(workspace);
      workspace.frames_to_present = 2;
    } else {
      glfwGetWindowSize(window, &workspace.preferences.width, &workspace.preferences.height);
      const float density = static_cast<float>(width) / static_cast<float>(std::max(workspace.preferences.width, 1));
      if (const std::pair wanted(content_scale(window) / density, density);
          wanted != std::exchange(themed_for, wanted)) {
        apply_theme(wanted.first, density);
      }
      ImGui_ImplOpenGL3_NewFrame();
      const Stopwatch stopwatch;
      ImGui_ImplGlfw_NewFrame();
      workspace.events.feed();
      ImGui::NewFrame();
      draw_frame(workspace);
      ImGui::Render();
      publish_controls(stopwatch.milliseconds());
      if (const uint64_t number = workspace.view.shown().number; number != std::exchange(picture, number))
        workspace.frames_to_present = std::max(workspace.frames_to_present, 1);
      if (!is_minimised && (shown.replace(*ImGui::GetDrawData()) || workspace.frames_to_present > 0))
        present(window, width, height);
      workspace.frames_to_present = std::max(workspace.frames_to_present - 1, 0);
      const std::string named = workspace.session.volume() ? workspace.volume().name() + " - inkvis" : "inkvis";
      if (named != std::exchange(title, named)) glfwSetWindowTitle(window, title.c_str());
    }

    const std::optional<double> alarm = Alarm::take();
    workspace.events.catch_up(started, glfwPollEvents);
    const bool goes_on = workspace.quitting || (!hidden && (workspace.animating || --frames_due > 0));
    // Where the swap does not wait for the screen, the timeout keeps animation from spinning.
    if (sleep_until_stirred(goes_on ? 0.004 : alarm) || !goes_on || workspace.animating) frames_due = kFramesPerEvent;
  }
}

/// Returns the end of a message, which says what became of the scene.
std::string rescue(const Scene& scene) {
  std::string problem;
  for (const std::string& folder : {state_folder(), std::string(".")}) {
    try {
      const std::string path = std::filesystem::absolute(folder + "/rescued-scene.json").lexically_normal();
      write_scene(scene, path);
      return ". The scene was saved as " + path;
    } catch (const std::exception& error) {
      problem = error.what();
    }
  }
  return ". The scene could not be saved: " + problem;
}

}  // namespace

void run_window(const std::optional<Scene>& scene, const std::string& scene_file, const MachineOptions& machine,
                int width, int height) {
  const Preferences remembered = Preferences::load();
  const Window window(width > 0 ? width : remembered.width, width > 0 ? height : remembered.height);
  gl::load(glfwGetProcAddress);
  ViewThread view([&](bool is_held) { window.hold_second_context(is_held); }, machine, wake);
  if (!view.fallback_reason().empty())
    std::fprintf(stderr, "inkvis: using the CPU back end: %s\n", view.fallback_reason().c_str());
  Workspace workspace(view, wake, window.desktop());
  if (scene) workspace.session.open(*scene, scene_file);
  const ImGuiSession imgui(window, workspace);
  try {
    run_loop(window, workspace);
  } catch (const std::exception& error) {
    if (!workspace.session.volume()) throw;
    const char* remedy =
        dynamic_cast<const DeviceError*>(&error) != nullptr ? "; start again, or use --backend cpu" : "";
    throw Error(with_controls_to_try(error, Session::Controls::none) + remedy + rescue(workspace.scene()));
  }
  workspace.remembering.reset();
  workspace.preferences.save();
}

}  // namespace inkvis
