#include "cli/terminal.hpp"

#if INKVIS_WITH_OPENGL
#include "render/headless_context.hpp"
#include "render/movie.hpp"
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
    for (TerminalProgress progress("Rendering"); movie.advance();) progress.report(movie.share());
    print(movie.description() + "\n");
  } else {
    Figure figure(renderer, scene, dataset, invocation.figure);
    for (TerminalProgress progress("Rendering"); figure.advance();) progress.report(figure.share());
    write_png(figure.image(), invocation.output);
    print(invocation.output + "\n");
  }
  if (!renderer.status().too_large.empty()) note(renderer.status().too_large + ", so it was traced with rays");
  if (!invocation.save_scene.empty()) write_scene(scene, invocation.save_scene);
}

}  // namespace inkvis
#else
void inkvis::run_render(const Invocation& /*invocation*/) { throw Error(kNoOpenGl); }
#endif
