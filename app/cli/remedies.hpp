// The next step after an error, in the command line's words.
#pragma once

#include <exception>
#include <string>

namespace inkvis {

/// The error's message, followed by the flags that would help where it leaves that to the front.
std::string with_flags_to_try(const std::exception& error, bool has_memory_limit);

}  // namespace inkvis
