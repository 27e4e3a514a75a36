// Python's keywords are the command line's flags. This turns them into settings, and words errors with them.
#pragma once

#include "cli/scene_words.hpp"

namespace inkvis::python {

/// The settings' names, and their values as text.
using Keywords = std::map<std::string, std::string>;
/// Sentences for the user, to which each step adds its own.
using Notes = std::vector<std::string>;

/// These two throw UsageError, or Error if a scene file cannot be read. Beside settings, a layer's keywords may be
/// "pair" and "channels", and the first's also "view".
Scene scene_from(const std::vector<std::pair<std::string, Keywords>>& files);
Layer layer_from(const std::string& file, const Keywords& keywords);

/// With the next step, where the error leaves that to the front.
std::string message_of(const std::exception& error);
void add_notes(const VolumeInfo& info, Notes& notes);

}  // namespace inkvis::python
