#include "lab/race.hpp"

#include "inkvis/lab/copy_rate.hpp"
#include "inkvis/lab/rivals.hpp"
#include "scene/strategies.hpp"

namespace inkvis {

RaceResults Race::describe(const RaceSubject& subject) {
  if (copy_rate_ == 0) copy_rate_ = measure_copy_rate(device_);
  RaceResults results{device_.info(), copy_rate_, subject.workload};
  uint64_t input_bytes = subject.array.size * subject.array.width;
  if (subject.workload == Workload::array) {
    results.array = subject.array;
  } else {
    results.file = subject.volume->input.file;
    results.extent = subject.volume->info.extent;
    results.type = subject.volume->info.type;
    input_bytes = subject.volume->view().bytes();
  }
  results.in_cache = input_bytes <= device_.info().cache_bytes;
  for (const StrategyInfo& strategy : lab::strategies(true)) {
    if (strategy_on(device_, strategy.name).name != strategy.name) results.need_cuda.emplace_back(strategy.name);
  }
  return results;
}

Trial& Race::trial_for(Workload workload) {
  if (std::exchange(workload_, workload) != workload) trial_.reset();
  if (!trial_) {
    trial_ = workload == Workload::cells  ? make_cell_trial(device_)
             : workload == Workload::rays ? make_ray_trial(device_, width_, height_)
                                          : make_array_trial(device_);
  }
  return *trial_;
}

LevelResults Race::run(const RaceSubject& subject, const std::function<bool(int)>& again, Progress& progress) {
  Trial& trial = trial_for(subject.workload);
  LevelResults at_level = trial.prepare(subject);
  const std::vector<StrategyInfo> strategies = trial.entrants();
  for (const StrategyInfo& strategy : strategies) {
    progress.report(static_cast<double>(at_level.entries.size()) / static_cast<double>(strategies.size()));
    StrategyResult& entry = at_level.entries.emplace_back(StrategyResult{strategy});
    try {
      if (!trial.verify(entry)) continue;
    } catch (const TooLarge& error) {
      entry.outcome = StrategyResult::Outcome::does_not_fit;
      entry.note = error.what();
      continue;
    }
    entry.outcome = StrategyResult::Outcome::verified;
    while (again(static_cast<int>(entry.runs.size()))) entry.runs.push_back(trial.time());
  }
  return at_level;
}

LevelResults Race::run(const RaceSubject& subject, int repeats, Progress& progress) {
  return run(subject, [repeats](int runs) { return runs < repeats; }, progress);
}

std::vector<LevelResults> Race::sweep(RaceSubject subject, int repeats, Progress& progress) {
  constexpr int kSteps = 16;
  std::vector<LevelResults> levels_raced;
  for (int step = 0; step < kSteps; ++step) {
    progress.report(static_cast<double>(step) / kSteps);
    if (subject.workload == Workload::array) {
      subject.array.share = step / (kSteps - 1.0);
    } else {
      subject.scene.first().surfaces[0].level = Level::of(subject.volume->survey().bulk.at((step + 0.5) / kSteps));
    }
    Progress within;
    levels_raced.push_back(run(subject, repeats, within));
  }
  return levels_raced;
}

}  // namespace inkvis
