// Times the compaction strategies against each other. Nothing is timed before its result has been verified.
#pragma once

#include "lab/trial.hpp"

namespace inkvis {

class Race {
 public:
  /// Rays are traced for a picture of the given size.
  Race(Device& device, int width, int height) : device_(device), width_(width), height_(height) {}

  RaceResults describe(const RaceSubject& subject);

  /// Verifies each strategy, and times it for as long as `again(its runs so far)` holds.
  LevelResults run(const RaceSubject& subject, const std::function<bool(int)>& again, Progress& progress);
  LevelResults run(const RaceSubject& subject, int repeats, Progress& progress);
  /// The same at even steps through the bulk of the values, or through the share of an array that is kept.
  std::vector<LevelResults> sweep(RaceSubject subject, int repeats, Progress& progress);

 private:
  /// Only one workload's memory is kept.
  Trial& trial_for(Workload workload);

  Device& device_;
  int width_;
  int height_;
  double copy_rate_ = 0;
  Workload workload_ = Workload::cells;
  std::unique_ptr<Trial> trial_;
};

}  // namespace inkvis
