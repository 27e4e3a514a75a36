// What a command line says about its scene, layer by layer, and the scene that this makes.
#pragma once

#include <map>
#include <string>

#include "cli/commands.hpp"
#include "cli/remedies.hpp"
#include "session/wording.hpp"

namespace inkvis {

/// FILE or one `--layer`, with the options that follow it.
struct LayerWords {
  std::string file;
  /// By the settings' names.
  std::map<std::string, std::string> settings;
  bool pair = false;
  std::string channels;
  /// "box" or "object", for the whole view.
  std::string fit;
};

/// Sets the invocation's scene, its file, and what was given to each layer. `view` may be empty. The window's
/// subcommand has no name. Throws Error or UsageError.
void build_scene(Invocation& invocation, const std::vector<LayerWords>& layers, const std::string& view,
                 std::string_view subcommand, Spelling spell = as_flag);

}  // namespace inkvis
