#include "cli/terminal.hpp"
#include "render/headless_context.hpp"
#include "scene/scene_file.hpp"

namespace inkvis {

void run_render(const Invocation& invocation) {
  check_output(invocation.output, invocation.movie ? movie_extensions() : std::vector<std::string>{".png"}, invocation);
  check_output(invocation.save_scene, {".json"}, invocation);
  const HeadlessContext context;
  Bridge bridge(invocation.machine);
  Backend& backend = bridge.backend();
  note_fallbacks(invocation, backend, bridge.fallback_reason());
  if (backend.on_gpu() && !bridge.interop()) note("copying through the host: " + bridge.copy_reason());

  Scene scene = invocation.scene;
  const SharedDataset dataset = load_and_settle(backend, scene, invocation.machine.memory_limit);
  Renderer renderer(bridge);
  if (invocation.movie) {
    Movie movie(renderer, scene, dataset, invocation.figure, *invocation.movie, invocation.output);
    for (TerminalProgress progress("Rendering"); movie.write_frame();) progress.report(movie.share());
    print(movie.description() + "\n");
  } else {
    write_png(draw_figure(renderer, scene, dataset, invocation.figure), invocation.output);
    print(invocation.output + "\n");
  }
  if (!renderer.status().too_large.empty()) note(renderer.status().too_large + ", so it was traced with rays");
  if (!invocation.save_scene.empty()) write_scene(scene, invocation.save_scene);
}

}  // namespace inkvis
