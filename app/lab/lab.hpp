// The race, kept running on a thread of its own while the window's level moves.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "lab/race.hpp"

namespace inkvis {

class Lab {
 public:
  struct Snapshot {
    RaceResults results;
    /// Each strategy's latest median times, oldest first, whatever their level.
    std::map<std::string_view, std::deque<StageTimes>> history;
    /// The times were taken while the window also used the device, and will be replaced.
    bool provisional = true;
    /// From 0 to 1 while a sweep runs.
    std::optional<double> sweep_share;
    /// Why there are no results for the present volume and level; the next change tries again.
    std::string error;
  };

  /// `wake` is called, on the lab's thread, when there is something new to show.
  Lab(const Device& device, std::function<void()> wake);
  ~Lab();

  /// Races on this from now on, and rests once the figures are steady.
  void follow(const RaceSubject& wanted);
  void start_sweep();
  /// While this is set, the window's own work disturbs the timings.
  void set_disturbed(bool disturbed) { disturbed_ = disturbed; }

  /// Throws DeviceError if the lab's thread met one, since the device is then lost to the window too.
  Snapshot snapshot() const;

 private:
  bool can_race() const;
  void work(const Device& parent);
  /// Measures or sweeps once, and returns whether there is no more to do for this subject.
  bool attempt(const Device& parent, const RaceSubject& subject, bool sweeping);
  /// Returns whether the figures are final.
  bool measure(Race& race, const RaceSubject& subject);
  void sweep(Race& race, const RaceSubject& subject);

  std::function<void()> wake_;
  std::atomic<bool> disturbed_ = false;
  Progress progress_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<RaceSubject> subject_;
  bool stale_ = false;
  Snapshot snapshot_;
  std::optional<std::string> device_error_;
  /// These two belong to the lab's thread, which makes them anew after a failure.
  std::unique_ptr<Device> device_;
  std::optional<Race> race_;
  std::thread thread_;
};

}  // namespace inkvis
