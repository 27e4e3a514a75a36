#include "cli/idle_options.hpp"
#include "cli/terminal.hpp"

#if INKVIS_WITH_OPENGL
#include "render/gl/gl_painter.hpp"
#include "render/gl/headless_context.hpp"
#endif

#if INKVIS_WITH_RENDER
#include "render/compute_painter.hpp"
#include "render/movie.hpp"
#include "scene/scene_file.hpp"
#include "session/defaults.hpp"
#include "session/time_survey.hpp"
#include "session/wording.hpp"

namespace inkvis {
namespace {

void render_with(Painter& painter, const Invocation& invocation) {
  Device& device = painter.store().device();
  Scene scene = invocation.scene;
  SharedVolume volume = load_with_notes(device, scene.first().input);
  check_clashes(
      invocation.movie ? Movie::outputs(invocation.output, *invocation.movie, *volume) : std::vector{invocation.output},
      invocation, volume->files());
  if (invocation.movie && invocation.movie->kind == MovieOptions::Kind::time) {
    const std::string said = [&] {
      TerminalProgress progress("Surveying the steps");
      return resolve_over_time(scene, device, *volume, progress, flag_for);
    }();
    if (!said.empty()) note(said);
  }
  resolve_defaults(scene, device, *volume);
  if (volume->overview_bin > 1 && scene.first().is_drawn_finished())
    note("--smooth, --triangles, --tolerance and --colour-pieces do not apply to an overview");
  Renderer renderer(painter);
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

void render_with_opengl([[maybe_unused]] const Invocation& invocation) {
#if INKVIS_WITH_OPENGL
  const HeadlessContext context(invocation.machine.device.value_or(0));
  GlInterop interop(invocation.machine);
  note_fallbacks(invocation, interop.device(), interop.fallback_reason());
  if (interop.device().on_gpu() && !interop.is_direct()) note("copying through the host: " + interop.copy_reason());
  GlPainter painter(interop);
  render_with(painter, invocation);
#else
  throw Error(std::string(kNoOpenGl) + ", or leave out --raster gl");
#endif
}

}  // namespace

void run_render(const Invocation& invocation) {
  check_output(invocation.output, invocation.movie ? movie_extensions() : std::vector<std::string>{".png"});
  check_output(invocation.save_scene, {".json"});
  if (!invocation.movie) check_clashes({invocation.output}, invocation, {invocation.scene.first().input.file});
  // Starting OpenGL would take longer than it could save, so it draws only if it is asked for.
  if (invocation.machine.raster == Raster::gl) return render_with_opengl(invocation);
  const ChosenDevice chosen = choose_device(invocation.machine);
  note_fallbacks(invocation, *chosen.device, chosen.fallback_reason);
  if (invocation.machine.host_copy) note("--host-copy does not apply, since only --raster gl uses OpenGL here");
  ComputePainter painter(*chosen.device);
  render_with(painter, invocation);
}

}  // namespace inkvis
#else
void inkvis::run_render(const Invocation& /*invocation*/) {
  throw Error("this build cannot write pictures; install libpng, and build again");
}
#endif
