// GLFW's window and its events.
#include "desktop/window.hpp"

#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "desktop/clipboard.hpp"
#include "desktop/portal.hpp"
#include "scene/value_text.hpp"
#include "ui/application.hpp"
#include "ui/workspace.hpp"

namespace inkvis {
namespace {

using namespace ui;

/// Whether anything has happened that may change the picture. On Wayland, waiting also ends with the compositor's
/// replies to the last frame, and to draw again for those would never stop.
std::atomic<bool> stirred = false;

constexpr auto kStir = [](GLFWwindow* /*window*/, auto... /*event*/) { stirred = true; };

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

/// The portal's name for the window, or nothing.
std::string portal_name_of(GLFWwindow* window) {
  // Only a GLFW that is built for X11 has this.
  const auto x11_window = reinterpret_cast<unsigned long (*)(GLFWwindow*)>(dlsym(RTLD_DEFAULT, "glfwGetX11Window"));
  return on_wayland() || x11_window == nullptr ? "" : fmt::format("x11:{:x}", x11_window(window));
}

class Window final : public Screen {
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
    portal_name_ = portal_name_of(window_);
    gl::load(glfwGetProcAddress);
  }
  ~Window() override { glfwTerminate(); }

  void hold_second_context(bool is_held) override { glfwMakeContextCurrent(is_held ? hidden_ : nullptr); }
  void wake() override {
    stirred = true;
    glfwPostEmptyEvent();
  }

  /// Our own callbacks go first, so that ImGui's pass events on to them.
  void attach(Workspace& workspace) override {
    preferences_ = &workspace.preferences;
    glfwSetWindowUserPointer(window_, &workspace);
    glfwSetCursorEnterCallback(window_, kStir);
    glfwSetCursorPosCallback(window_, [](GLFWwindow* source, double x, double y) {
      of(source).events.move_to({static_cast<float>(x), static_cast<float>(y)});
    });
    glfwSetFramebufferSizeCallback(window_, kStir);
    glfwSetWindowContentScaleCallback(window_, kStir);
    glfwSetWindowFocusCallback(window_, kStir);
    glfwSetWindowIconifyCallback(window_, kStir);
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* source) { of(source).frames_to_present = 2; });
    glfwSetKeyCallback(window_, [](GLFWwindow* source, int key, int scancode, int action, int modifiers) {
      stirred = true;
      // Shortcuts go by the letter on the key, whatever the layout.
      const char* name = key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? glfwGetKeyName(key, scancode) : nullptr;
      if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') key = GLFW_KEY_A + name[0] - 'a';
      if (action != GLFW_RELEASE)
        of(source).keys.push_back({key, (modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0});
    });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* source) { of(source).quitting = true; });
    glfwSetDropCallback(window_, [](GLFWwindow* source, int count, const char** paths) {
      if (count > 0) of(source).session.drop({paths, paths + count});
    });
    ImGui_ImplGlfw_InitForOpenGL(window_, true);
    // These take the place of ImGui's, and the queue passes their events on in its own time.
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* source, int button, int action, int /*modifiers*/) {
      of(source).events.add_button(button, action == GLFW_PRESS);
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* source, int key, int scancode, int action, int modifiers) {
      of(source).events.add_key(key, action, modifiers,
                                [=] { ImGui_ImplGlfw_KeyCallback(source, key, scancode, action, modifiers); });
    });
    glfwSetCharCallback(window_, [](GLFWwindow* source, unsigned code) {
      of(source).events.add_character([=] { ImGui_ImplGlfw_CharCallback(source, code); });
    });
    glfwSetScrollCallback(window_, [](GLFWwindow* source, double x, double y) {
      of(source).events.add_wheel([=] { ImGui_ImplGlfw_ScrollCallback(source, x, y); });
    });
  }
  void detach() override { ImGui_ImplGlfw_Shutdown(); }

  Shape shape() override {
    Shape now{.is_minimised = glfwGetWindowAttrib(window_, GLFW_ICONIFIED) != 0};
    glfwGetFramebufferSize(window_, &now.width, &now.height);
    if (now.width == 0 || now.height == 0) return now;
    glfwGetWindowSize(window_, &preferences_->width, &preferences_->height);
    now.density = static_cast<float>(now.width) / static_cast<float>(std::max(preferences_->width, 1));
    now.scale = content_scale(window_) / now.density;
    return now;
  }
  void begin_frame() override { ImGui_ImplGlfw_NewFrame(); }
  void bind(int width, int height) override {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, width, height);
  }
  void swap() override { glfwSwapBuffers(window_); }
  void set_title(const std::string& title) override { glfwSetWindowTitle(window_, title.c_str()); }
  void poll() override { glfwPollEvents(); }
  bool sleep(std::optional<double> most_seconds) override {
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

  bool is_local() const override { return true; }
  void copy_png(std::string bytes) override { inkvis::copy_png(bytes, on_wayland()); }
  bool may_have_file_dialog() const override { return may_have_portal(); }
  std::optional<std::string> ask_for_file(const FileQuestion& question, Progress& progress) override {
    return ask_portal(question, portal_name_, progress);
  }

 private:
  /// For an event's callback, which is about to change it.
  static Workspace& of(GLFWwindow* window) {
    stirred = true;
    return *static_cast<Workspace*>(glfwGetWindowUserPointer(window));
  }

  GLFWwindow* window_;
  GLFWwindow* hidden_;
  std::string portal_name_;
  Preferences* preferences_ = nullptr;
};

}  // namespace

void run_window(const std::optional<Scene>& scene, const std::string& scene_file, const MachineOptions& machine,
                int width, int height) {
  const Preferences remembered = Preferences::load();
  Window window(width > 0 ? width : remembered.width, width > 0 ? height : remembered.height);
  run_application(window, scene, scene_file, machine);
}

}  // namespace inkvis
