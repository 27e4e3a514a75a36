#include "cli/idle_options.hpp"
#include "cli/terminal.hpp"

#if INKVIS_WITH_OPENGL
#include "render/headless_context.hpp"
#include "render/movie.hpp"
#include "scene/scene_file.hpp"
#include "session/defaults.hpp"
#include "session/time_survey.hpp"

namespace inkvis {

void run_render(const Invocation& invocation) {
  check_output(invocation.output, invocation.movie ? movie_extensions() : std::vector<std::string>{".png"});
  check_output(invocation.save_scene, {".json"});
  if (!invocation.movie) check_clashes({invocation.output}, invocation, {invocation.scene.first().input.file});
  const HeadlessContext context;
  GlInterop interop(invocation.machine);
  Device& device = interop.device();
  note_fallbacks(invocation, device, interop.fallback_reason());
  if (device.on_gpu() && !interop.is_direct()) note("copying through the host: " + interop.copy_reason());

  Scene scene = invocation.scene;
  SharedVolume volume = load_with_notes(device, scene.first().input);
  check_clashes(
      invocation.movie ? Movie::outputs(invocation.output, *invocation.movie, *volume) : std::vector{invocation.output},
      invocation, volume->files());
  if (invocation.movie && invocation.movie->kind == MovieOptions::Kind::time) {
    const std::string said = [&] {
      TerminalProgress progress("Surveying the steps");
      return resolve_over_time(scene, device, *volume, progress);
    }();
    if (!said.empty()) note(said);
  }
  resolve_defaults(scene, device, *volume);
  if (volume->overview_bin > 1 && scene.first().finish != Finish{})
    note("--smooth and --triangles do not apply to an overview");
  Renderer renderer(interop);
  if (invocation.movie) {
    // The movie may need this step's memory for the next.
    Movie movie(renderer, scene, std::move(volume), invocation.figure, *invocation.movie, invocation.output);
    note_all(movie.take_notes());
    for (TerminalProgress progress("Rendering"); movie.advance();) progress.report(movie.share());
    note_all(movie.take_notes());
    print(movie.description() + "\n");
  } else {
    Figure figure(renderer, scene, volume, invocation.figure);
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
