// Every option is accepted everywhere, so those that will have no effect say so.
#pragma once

#include "cli/commands.hpp"

namespace inkvis {

/// One sentence for each group of options that `subcommand` will make no use of. The window's has no name.
std::vector<std::string> idle_options(const Invocation& invocation, std::string_view subcommand);

/// The names of those that the scene sets and that only triangles can show.
std::vector<std::string> mesh_options_in_use(const Scene& scene);

/// "--a, --b do not apply: REASON"
std::string idle_sentence(const std::vector<std::string>& names, std::string_view reason);

}  // namespace inkvis
