#include "cli/terminal.hpp"

#if INKVIS_WITH_LAB
#include <algorithm>

#include "lab/race.hpp"
#include "lab/race_report.hpp"
#include "session/defaults.hpp"

namespace inkvis {

void run_compare(const Invocation& invocation) {
  const auto [device, reason] = choose_device(invocation.machine);
  note_fallbacks(invocation, *device, reason);
  RaceSubject subject{invocation.workload, invocation.scene, nullptr, invocation.array};
  if (subject.workload != Workload::array) {
    subject.volume = load_with_notes(*device, subject.scene.first().input);
    resolve_defaults(subject.scene, *device, *subject.volume);
  } else if (subject.array.size == 0) {
    subject.array.size = ArrayRecipe::usual_size(device->on_gpu());
  }

  const bool small = !invocation.size_given && !device->on_gpu();
  Race race(*device, small ? 480 : invocation.figure.width, small ? 360 : invocation.figure.height);
  RaceResults results = race.describe(subject);
  {
    TerminalProgress progress("Racing");
    results.at_level = race.run(subject, invocation.repeats, progress);
    if (invocation.sweep) results.sweep = race.sweep(subject, std::min(invocation.repeats, 3), progress);
  }
  print(invocation.json  ? race_json(results)
        : invocation.csv ? race_csv(results)
                         : printable(race_table(results), "\n"));

  results.sweep.push_back(results.at_level);
  for (const LevelResults& at_level : results.sweep) {
    const auto wrong = std::ranges::find(at_level.entries, StrategyResult::Outcome::wrong, &StrategyResult::outcome);
    if (wrong != at_level.entries.end())
      throw Error("strategy '" + std::string(wrong->strategy.name) + "' gave a wrong result; please report this");
  }
}

}  // namespace inkvis
#else
void inkvis::run_compare(const Invocation& /*invocation*/) {
  throw Error("this build has no strategy lab; build again with -DINKVIS_LAB=ON");
}
#endif
