// The subcommands. Each prints its results, and throws Error or UsageError.
#pragma once

#include <set>

#include "engine/team.hpp"
#include "inkvis/compaction/array_recipe.hpp"
#include "session/figure_options.hpp"
#include "session/machine.hpp"
#include "session/workload.hpp"

namespace inkvis {

/// A parsed command line.
struct Invocation {
  Scene scene;
  /// Without FILE, the scene has a built-in field.
  bool has_file = true;
  /// Empty unless FILE was a scene.
  std::string scene_file;
  /// The names of the options on the command line, without their dashes.
  std::set<std::string> given;
  /// Those of them that belong to each layer.
  std::vector<std::set<std::string>> given_to;
  MachineOptions machine;
  /// Null unless several processes share the work.
  Team* team = nullptr;
  std::string output;
  std::string save_scene;
  bool json = false;

  /// extract, and the profile of render
  std::string table;

  /// render
  FigureOptions figure;
  bool size_given = false;
  std::optional<MovieOptions> movie;

  /// serve
  int port = 0;

  /// compare
  bool csv = false;
  bool sweep = false;
  Workload workload = Workload::cells;
  /// With a size of 0 unless one was given.
  ArrayRecipe array;
  int repeats = 11;

  /// Unset for the start screen. Options that say how to show something, but not what, are for the built-in field.
  std::optional<Scene> scene_to_show() const {
    return has_file || scene.layers.size() > 1 || !given_to[0].empty() ? std::optional(scene) : std::nullopt;
  }
};

inline constexpr const char* kNoOpenGl = "this build has no OpenGL; install EGL, libpng and glad 2, and build again";

void run_view(const Invocation& invocation);
void run_serve(const Invocation& invocation);
void run_info(const Invocation& invocation);
void run_extract(const Invocation& invocation);
void run_render(const Invocation& invocation);
void run_compare(const Invocation& invocation);
void run_devices(const Invocation& invocation);

/// Returns the exit status: 0 done, 1 bad input or a failure, 2 wrong usage. All ranks of a team call it.
int run_command_line(int argc, char** argv, Team* team = nullptr);

}  // namespace inkvis
