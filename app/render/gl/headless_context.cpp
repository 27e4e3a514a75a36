#include "render/gl/headless_context.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "inkvis/core/error.hpp"
#include "render/gl/objects.hpp"

namespace inkvis {
namespace {

/// EGL is loaded on first use, so that everything else runs on a machine without it.
void* egl_function(const char* name) {
  static void* const kLibrary = dlopen("libEGL.so.1", RTLD_LAZY);
  return kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
}
#define INKVIS_EGL(name) reinterpret_cast<decltype(&(name))>(egl_function(#name))

constexpr EGLint kAttributes[] = {
    EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
    EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};

/// Best first.
std::vector<EGLDisplay> candidate_displays(int cuda_ordinal) {
  const auto query_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(INKVIS_EGL(eglGetProcAddress)("eglQueryDevicesEXT"));
  const auto query_string =
      reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(INKVIS_EGL(eglGetProcAddress)("eglQueryDeviceStringEXT"));
  const auto query_attribute =
      reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(INKVIS_EGL(eglGetProcAddress)("eglQueryDeviceAttribEXT"));
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (query_devices != nullptr && query_string != nullptr && query_attribute != nullptr)
    query_devices(devices.size(), devices.data(), &count);
  const auto rank = [&](EGLDeviceEXT device) {
    const char* text = query_string(device, EGL_EXTENSIONS);
    const std::string_view extensions = text != nullptr ? text : "";
    if (extensions.find("EGL_NV_device_cuda") == std::string_view::npos)
      return extensions.find("EGL_MESA_device_software") == std::string_view::npos ? 2 : 3;
    // EGL lists the cards that CUDA_VISIBLE_DEVICES hides too, but has no ordinal for them.
    EGLAttrib ordinal = -1;
    return query_attribute(device, EGL_CUDA_DEVICE_NV, &ordinal) == EGL_TRUE && ordinal == cuda_ordinal ? 0 : 1;
  };
  std::stable_sort(devices.begin(), devices.begin() + count,
                   [&](EGLDeviceEXT a, EGLDeviceEXT b) { return rank(a) < rank(b); });
  std::vector<EGLDisplay> displays(count);
  for (EGLint i = 0; i < count; ++i)
    displays[i] = INKVIS_EGL(eglGetPlatformDisplay)(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
  displays.push_back(INKVIS_EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return displays;
}

}  // namespace

HeadlessContext::HeadlessContext(int cuda_ordinal) {
  setenv("EGL_LOG_LEVEL", "fatal", 0);  // Mesa otherwise warns of each device that it passes over.
#ifdef INKVIS_EGL_DRIVERS
  setenv("__EGL_VENDOR_LIBRARY_DIRS", "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d:" INKVIS_EGL_DRIVERS, 0);
#endif
  // It is the newest of the functions that are used.
  if (egl_function("eglGetPlatformDisplay") == nullptr)
    throw Error("OpenGL needs EGL 1.5, which is not installed; install libegl1");
  for (EGLDisplay display : candidate_displays(cuda_ordinal)) {
    if (display == EGL_NO_DISPLAY || INKVIS_EGL(eglInitialize)(display, nullptr, nullptr) == EGL_FALSE) continue;
    INKVIS_EGL(eglBindAPI)(EGL_OPENGL_API);
    EGLContext context = INKVIS_EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kAttributes);
    if (context != EGL_NO_CONTEXT &&
        INKVIS_EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE) {
      display_ = display;
      context_ = context;
      gl::load(INKVIS_EGL(eglGetProcAddress));
      return;
    }
    INKVIS_EGL(eglTerminate)(display);
  }
  throw Error(
      "no device offers OpenGL 4.5 through EGL; update the graphics driver, or install Mesa (libegl-mesa0 and "
      "libgl1-mesa-dri)");
}

void HeadlessContext::hold_second(bool is_held) {
  INKVIS_EGL(eglBindAPI)(EGL_OPENGL_API);
  if (is_held) second_ = INKVIS_EGL(eglCreateContext)(display_, EGL_NO_CONFIG_KHR, context_, kAttributes);
  INKVIS_EGL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, is_held ? second_ : EGL_NO_CONTEXT);
  if (!is_held) INKVIS_EGL(eglDestroyContext)(display_, second_);
}

HeadlessContext::~HeadlessContext() {
  INKVIS_EGL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  INKVIS_EGL(eglDestroyContext)(display_, context_);
  INKVIS_EGL(eglTerminate)(display_);
}

}  // namespace inkvis
