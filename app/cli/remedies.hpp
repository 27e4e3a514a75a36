// The next step after an error or a note, in the command line's words.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "volume/advice.hpp"

namespace inkvis {

/// How an option is written, given its name. Python's keywords are the flags, spelled another way.
using Spelling = std::string (*)(std::string_view name);

/// The step that a reader advises, as a Wording gives it.
std::string advice_in(Spelling spell, const Advice& advice);

/// The error's message, followed by the flags that would help where it leaves that to the front.
std::string with_flags_to_try(const std::exception& error, bool has_memory_limit);
/// A sentence for each note, with the flags that it points to.
std::vector<std::string> with_flags_to_try(const std::vector<Note>& notes);

}  // namespace inkvis
