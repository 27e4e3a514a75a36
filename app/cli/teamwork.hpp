// What a command line means to one rank of several.
#pragma once

#include "cli/commands.hpp"

namespace inkvis {

/// Gives this rank its GPU, and its share of its host's cores and memory. Where the work cannot be shared, it takes the
/// team out of the invocation instead. Returns whether this rank has anything to do. Throws UsageError.
bool join_team(Invocation& invocation, std::string_view subcommand);

}  // namespace inkvis
