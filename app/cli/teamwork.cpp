#include "cli/teamwork.hpp"

#include <algorithm>
#include <thread>

#include "base/usage_error.hpp"
#include "cli/terminal.hpp"
#include "volume/io/parallel.hpp"

namespace inkvis {
namespace {

/// Empty if the work can be shared.
std::string reason_to_work_alone(const Invocation& invocation, std::string_view subcommand) {
  if (subcommand == "render") return invocation.movie ? "" : "a single picture cannot be shared";
  if (subcommand != "extract") return "only extract and render --movie can be shared";
  for (const Layer& layer : invocation.scene.layers) {
    const char* flag = layer.has_labels()                    ? "--labels"
                       : layer.input.derive != Derived::none ? "--derive"
                       : !layer.input.colour_by.empty()      ? "--colour-by"
                                                             : nullptr;
    if (layer.visible && flag != nullptr) return std::string(flag) + " needs the whole volume and mesh on one rank";
  }
  return "";
}

}  // namespace

bool join_team(Invocation& invocation, std::string_view subcommand) {
  if (subcommand.empty()) throw UsageError("inkvis-mpi has no window; give it extract, or render with --movie");
  Team& team = *invocation.team;
  if (const std::string reason = reason_to_work_alone(invocation, subcommand); !reason.empty()) {
    if (team.size() > 1) note(reason + ", so the first rank works alone");
    invocation.team = nullptr;
    return team.is_first();
  }
  MachineOptions& machine = invocation.machine;
  const auto [place, count] = team.on_this_host();
  machine.turn = place;
  if (machine.threads == 0 && count > 1)
    machine.threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / count, 1,
                                 static_cast<int>(io::usable_cores()));
  if (machine.memory_limit == kNoLimit && count > 1) machine.memory_limit = available_host_bytes() / count;
  return true;
}

}  // namespace inkvis
