#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/terminal.hpp"

#if INKVIS_WITH_OPENGL
#include "render/gl/gl_interop.hpp"
#include "render/gl/headless_context.hpp"
#endif

namespace inkvis {
namespace {

/// Sets `renderer` if there is one. Returns why interop does not work, or nothing.
std::string try_interop([[maybe_unused]] const MachineOptions& machine, [[maybe_unused]] Json& renderer) {
#if INKVIS_WITH_OPENGL
  try {
    const HeadlessContext context;
    renderer = gl::renderer_name();
    const GlInterop interop(machine);
    return interop.fallback_reason().empty() ? interop.copy_reason() : interop.fallback_reason();
  } catch (const Error& error) {
    return error.what();
  }
#else
  return kNoOpenGl;
#endif
}

}  // namespace

void run_devices(const Invocation& invocation) {
  Json json{{"cpu", make_cpu_device(invocation.machine.threads)->info().name},
            {"gpus", Json::array()},
            {"cuda_problem", nullptr},
            {"opengl", nullptr},
            {"interop", false},
            {"interop_problem", nullptr}};
  std::string text = fmt::format("CPU      {}\n", json["cpu"].get<std::string>());
  try {
    for (const DeviceInfo& gpu : cuda_devices()) {
      json["gpus"].push_back({{"name", gpu.name},
                              {"memory_bytes", gpu.memory_bytes},
                              {"compute_capability", gpu.compute_capability},
                              {"driver", gpu.driver_version},
                              {"cuda", gpu.cuda_version},
                              {"cccl", gpu.cccl_version}});
      text +=
          fmt::format("GPU {:<5}{}, {}, sm_{}; driver {}; built with CUDA {}\n", gpu.ordinal, gpu.name,
                      describe_bytes(gpu.memory_bytes), gpu.compute_capability, gpu.driver_version, gpu.cuda_version);
    }
  } catch (const Error& error) {
    json["cuda_problem"] = error.what();
    text += fmt::format("GPU      none usable: {}\n", error.what());
  }

  const std::string problem = try_interop(invocation.machine, json["opengl"]);
  json["interop"] = problem.empty();
  if (!problem.empty()) json["interop_problem"] = problem;
  text +=
      fmt::format("OpenGL   {}\nInterop  {}\n", json["opengl"].is_null() ? "none" : json["opengl"].get<std::string>(),
                  problem.empty() ? "works" : "no: " + problem);
  print(invocation.json ? json_text(json) : text);
}

}  // namespace inkvis
