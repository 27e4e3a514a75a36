#include <algorithm>
#include "base/output_file.hpp"
#include "base/usage_error.hpp"
#include "cli/idle_options.hpp"
#include "cli/terminal.hpp"

#if INKVIS_WITH_OPENGL
#include "render/gl/gl_painter.hpp"
#include "render/gl/headless_context.hpp"
#endif

#if INKVIS_WITH_RENDER
#include "render/compute_painter.hpp"
#include "render/movie.hpp"
#include "scene/layers.hpp"
#include "scene/scene_file.hpp"
#include "session/defaults.hpp"
#include "session/finer_data.hpp"
#include "session/measuring.hpp"
#include "session/time_survey.hpp"
#include "session/wording.hpp"

namespace inkvis {
namespace {

/// Settles what must hold through a time movie.
void survey_steps(Scene& scene, Device& device, const Contents& contents) {
  for (const size_t i : drawn_layers(scene, contents)) {
    if (contents[i].volume->labels) continue;
    Scene own = scene.only(i);
    const std::string said = [&] {
      TerminalProgress progress("Surveying the steps");
      return resolve_over_time(own, device, *contents[i].volume, progress, flag_for);
    }();
    scene.layers[i] = own.first();
    if (!said.empty()) note(said);
  }
}

/// The colours of a level sweep cannot go by one surface.
void span_all_colours(Scene& scene, const Contents& contents) {
  for (const size_t i : drawn_layers(scene, contents)) {
    std::optional<Range>& range = scene.layers[i].look.colour_range;
    if (!range && contents[i].volume->colour) range = contents[i].volume->colour->bulk;
  }
}

/// Says which level of each multiscale store the picture has.
Scene with_finer_data(Scene scene, Device& device, Contents& contents, bool with_sections) {
  std::vector<Input> inputs(scene.layers.size());
  std::ranges::transform(scene.layers, inputs.begin(), &Layer::input);
  {
    TerminalProgress progress("Loading finer data");
    load_finer_data(device, scene, contents, with_sections, progress);
  }
  for (const size_t i : drawn_layers(scene, contents)) {
    if (const std::string level = level_text(contents[i].volume->info); !level.empty())
      note(name_of(scene.layers[i]) + ": the picture is of resolution " + level +
           (scene.layers[i].input != inputs[i] ? ", since it needs only the box" : ""));
  }
  return scene;
}

void render_with(Painter& painter, const Invocation& invocation) {
  Device& device = painter.store().device();
  Scene scene = invocation.scene;
  Contents contents = load_layers_with_notes(device, scene);
  check_clashes(invocation.movie ? Movie::outputs(invocation.output, *invocation.movie, scene, contents)
                                 : std::vector{invocation.output},
                invocation, contents.files());
  const bool plays_steps = invocation.movie && invocation.movie->kind == MovieOptions::Kind::time;
  if (plays_steps) survey_steps(scene, device, contents);
  // An object whose level is swept needs all of its box, and one that is seen from all sides more room than from one.
  if (Camera::Fit& fit = scene.view.camera.fit; invocation.movie && !plays_steps && fit != Camera::Fit::box)
    fit = invocation.movie->kind == MovieOptions::Kind::level ? Camera::Fit::box : Camera::Fit::orbit;
  if (invocation.movie && invocation.movie->kind == MovieOptions::Kind::level) span_all_colours(scene, contents);
  resolve_defaults(scene, device, contents);
  if (std::ranges::any_of(drawn_layers(scene, contents), [&](size_t i) {
        return contents[i].volume->overview && scene.layers[i].is_drawn_finished();
      }))
    note("--smooth, --triangles, --tolerance and --colour-pieces do not apply to an overview");
  const Scene shown = with_finer_data(scene, device, contents, !plays_steps);
  if (!invocation.table.empty() && (invocation.team == nullptr || invocation.team->is_first())) {
    check_clashes({invocation.table}, invocation, contents.files());
    write_text_file(invocation.table, profile_csv(profile_along(device, shown, contents, *last_length(shown.view))));
  }
  Renderer renderer(painter);
  if (invocation.movie) {
    // The movie may need this step's memory for the next.
    Movie movie(renderer, shown, std::move(contents), invocation.figure, *invocation.movie, invocation.output,
                invocation.team);
    note_all(movie.take_notes());
    for (TerminalProgress progress("Rendering"); movie.advance();) progress.report(movie.share());
    note_all(movie.take_notes());
    print(movie.description() + "\n");
  } else {
    Figure figure(renderer, shown, contents, invocation.figure);
    for (TerminalProgress progress("Rendering"); figure.advance();) progress.report(figure.share());
    write_png(figure.image(), invocation.output);
    print(invocation.output + "\n");
  }
  if (!renderer.status().too_large.empty()) {
    note(renderer.status().too_large + ", so it was traced with rays");
    if (const std::vector<std::string> idle = mesh_options_in_use(scene); !idle.empty())
      note(idle_sentence(idle, "rays have no triangles"));
  }
  if (!invocation.save_scene.empty() && (invocation.team == nullptr || invocation.team->is_first()))
    write_scene(scene, invocation.save_scene);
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
  check_output(invocation.table, {".csv"});
  if (!invocation.table.empty() && last_length(invocation.scene.view) == nullptr)
    throw UsageError("--profile needs a line; give its ends, as in --measure 0,0,0/4,5,6");
  if (!invocation.movie) check_clashes({invocation.output}, invocation, files_named_in(invocation.scene));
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
