// What subcommands say and show while they work.
#pragma once

#include <thread>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "engine/volume.hpp"

namespace inkvis {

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

/// Fails before any slow work if `path` has none of the extensions, or cannot be written. It may be empty.
void check_output(const std::string& path, const std::vector<std::string>& extensions);

/// Fails if `outputs` and the saved scene would replace each other, the scene being read, or `volume_files`. Only the
/// saved scene may replace the one that was read.
void check_clashes(std::vector<std::string> outputs, const Invocation& invocation,
                   const std::vector<std::string>& volume_files);

/// Loads the scene's volume, and tells of its notes.
SharedVolume load_with_notes(Device& device, const Input& input);

}  // namespace inkvis
