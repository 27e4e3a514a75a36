#include <algorithm>

#include "cli/terminal.hpp"
#include "scene/race_report.hpp"
#include "scene/requests.hpp"

namespace inkvis {

void run_compare(const Invocation& invocation) {
  constexpr int kSweepLevels = 16;
  const auto [backend, reason] = choose_backend(invocation.machine);
  note_fallbacks(invocation, *backend, reason);
  Scene scene = invocation.scene;
  const SharedDataset dataset = load_to_show(*backend, scene.source, invocation.machine.memory_limit);
  settle(scene, *backend, *dataset);

  const bool small = !invocation.size_given && !backend->on_gpu();
  Race race(*backend, small ? 480 : invocation.figure.width, small ? 360 : invocation.figure.height);
  RaceResults results = race.describe(*dataset, invocation.workload);
  {
    TerminalProgress progress("Racing");
    results.heat = race.run(dataset, scene, invocation.workload, invocation.repeats, progress);
    if (invocation.sweep)
      results.sweep =
          race.sweep(dataset, scene, invocation.workload, kSweepLevels, std::min(invocation.repeats, 3), progress);
  }
  print(invocation.json  ? race_json(results)
        : invocation.csv ? race_csv(results)
                         : printable(race_table(results), "\n"));

  results.sweep.push_back(results.heat);
  for (const Heat& heat : results.sweep) {
    const auto wrong = std::ranges::find(heat.laps, Lap::Outcome::wrong, &Lap::outcome);
    if (wrong != heat.laps.end())
      throw Error("strategy '" + std::string(wrong->strategy.name) + "' gave a wrong result; please report this");
  }
}

}  // namespace inkvis
