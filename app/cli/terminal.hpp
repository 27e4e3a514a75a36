// What subcommands say and show while they work.
#pragma once

#include <thread>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "session/layer_opener.hpp"

namespace inkvis {

/// While it is set, nothing here writes to the terminal. All ranks of a team but one do so.
void keep_silent(bool silent);

/// To stdout. Throws Error if it cannot be written.
void print(std::string_view text);

/// One line to stderr.
void note(std::string_view text);
void note_all(const std::vector<std::string>& lines);

/// Says so where the back end or strategy is not the one wanted.
void note_fallbacks(const Invocation& invocation, const Device& device, const std::string& reason);

/// While it lives, slow work shows its share done on a terminal.
class TerminalProgress : public Progress {
 public:
  explicit TerminalProgress(std::string label);

 private:
  std::jthread painter_;
};

void check_extension(const std::string& path, const std::vector<std::string>& extensions);
/// Fails before any slow work if `path` has none of the extensions, or cannot be written. It may be empty.
void check_output(const std::string& path, const std::vector<std::string>& extensions);

/// Fails if `outputs` and the saved scene would replace each other, the scene being read, or `volume_files`. Only the
/// saved scene may replace the one that was read.
void check_clashes(std::vector<std::string> outputs, const Invocation& invocation,
                   const std::vector<std::string>& volume_files);

/// Loads the scene's volume, and tells of its notes.
SharedVolume load_with_notes(Device& device, const Input& input);

/// Settles the scene's layers, loads those that a picture needs, and tells of their notes.
Contents load_layers_with_notes(Device& device, Scene& scene);

/// Tells of a volume's notes, and that it could be labels. Among several layers, each note has its layer's name.
void note_volume(const Scene& scene, size_t layer, const VolumeInfo& info);

/// The files that the layers name.
std::vector<std::string> files_named_in(const Scene& scene);

}  // namespace inkvis
