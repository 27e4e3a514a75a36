#include "cli/idle_options.hpp"
#include "cli/terminal.hpp"

#if INKVIS_WITH_OPENGL
#include "render/headless_context.hpp"
#include "render/movie.hpp"
#include "scene/requests.hpp"
#include "scene/scene_file.hpp"
#include "scene/time_survey.hpp"

namespace inkvis {

void run_render(const Invocation& invocation) {
  check_output(invocation.output, invocation.movie ? movie_extensions() : std::vector<std::string>{".png"});
  check_output(invocation.save_scene, {".json"});
  if (!invocation.movie) check_clashes({invocation.output}, invocation, {invocation.scene.source.file});
  const HeadlessContext context;
  Bridge bridge(invocation.machine);
  Backend& backend = bridge.backend();
  note_fallbacks(invocation, backend, bridge.fallback_reason());
  if (backend.on_gpu() && !bridge.interop()) note("copying through the host: " + bridge.copy_reason());

  Scene scene = invocation.scene;
  const uint64_t memory_limit = invocation.machine.memory_limit;
  SharedDataset dataset = load_to_show(backend, scene.source, memory_limit);
  check_clashes(invocation.movie ? Movie::outputs(invocation.output, *invocation.movie, *dataset)
                                 : std::vector{invocation.output},
                invocation, dataset->info.files);
  if (invocation.movie && invocation.movie->kind == MovieOptions::Kind::time) {
    const std::string said = [&] {
      TerminalProgress progress("Surveying the steps");
      return settle_over_time(scene, backend, *dataset, memory_limit, progress);
    }();
    if (!said.empty()) note(said);
  }
  settle(scene, backend, *dataset);
  if (dataset->overview_bin > 1 && scene.shape.finish != Finish{})
    note("--smooth and --triangles do not apply to an overview");
  Renderer renderer(bridge);
  if (invocation.movie) {
    // The movie may need this step's memory for the next.
    Movie movie(renderer, scene, std::move(dataset), invocation.figure, *invocation.movie, invocation.output);
    note_all(movie.notes());
    for (TerminalProgress progress("Rendering"); movie.advance();) progress.report(movie.share());
    print(movie.description() + "\n");
  } else {
    Figure figure(renderer, scene, dataset, invocation.figure);
    for (TerminalProgress progress("Rendering"); figure.advance();) progress.report(figure.share());
    write_png(figure.image(), invocation.output);
    print(invocation.output + "\n");
  }
  if (!renderer.status().too_large.empty()) {
    note(renderer.status().too_large + ", so it was traced with rays");
    if (const std::vector<std::string> idle = mesh_options_in_use(scene); !idle.empty())
      note(idle_sentence(idle, "rays have no triangles"));
  }
  if (!invocation.save_scene.empty()) write_scene(scene, invocation.save_scene);
}

}  // namespace inkvis
#else
void inkvis::run_render(const Invocation& /*invocation*/) { throw Error(kNoOpenGl); }
#endif
