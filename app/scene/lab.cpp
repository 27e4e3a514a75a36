#include "scene/lab.hpp"

namespace inkvis {
namespace {

constexpr int kRuns = 11;
constexpr size_t kHistory = 120;
constexpr int kSweepLevels = 16;

/// Only what the race depends on, so that turning the camera does not restart a race of cells.
Scene relevant(Scene scene, Workload workload) {
  scene.shape.strategy = kDefaultStrategy;
  if (workload == Workload::cells) return {scene.source, scene.shape};
  return scene;
}

}  // namespace

Lab::Lab(const Backend& backend, std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this, &backend] { work(backend); }) {}

Lab::~Lab() {
  {
    const std::lock_guard lock(mutex_);
    progress_.cancel();
  }
  changed_.notify_one();
  thread_.join();
}

void Lab::follow(const Scene& scene, const SharedDataset& dataset, Workload workload) {
  const Subject subject{relevant(scene, workload), dataset, workload};
  const std::lock_guard lock(mutex_);
  if (subject == subject_) return;
  if (dataset != subject_.dataset || workload != subject_.workload) snapshot_ = {};
  subject_ = subject;
  snapshot_.error.clear();
  stale_ = snapshot_.provisional = true;
  changed_.notify_one();
}

void Lab::start_sweep() {
  const std::lock_guard lock(mutex_);
  snapshot_.sweep_share = 0;
  changed_.notify_one();
}

Lab::Snapshot Lab::snapshot() const {
  const std::lock_guard lock(mutex_);
  if (device_error_) throw DeviceError(*device_error_);
  Snapshot snapshot = snapshot_;
  if (snapshot.sweep_share) snapshot.sweep_share = progress_.share();
  return snapshot;
}

bool Lab::superseded(const Subject& subject) const {
  return subject.dataset != subject_.dataset || subject.workload != subject_.workload;
}

void Lab::work(const Backend& parent) {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock,
                  [&] { return progress_.cancelled() || (subject_.dataset && (stale_ || snapshot_.sweep_share)); });
    if (progress_.cancelled() || device_error_) break;
    const Subject subject = subject_;
    const bool sweeping = !std::exchange(stale_, false);
    lock.unlock();
    const bool final = attempt(parent, subject, sweeping);
    if (!progress_.cancelled()) wake_();
    lock.lock();
    stale_ = stale_ || !final;
    // Pausing between rounds leaves the device to the drag.
    if (!final) changed_.wait_for(lock, std::chrono::milliseconds(40), [&] { return progress_.cancelled(); });
  }
  race_.reset();
  backend_.reset();
}

bool Lab::attempt(const Backend& parent, const Subject& subject, bool sweeping) try {
  progress_.report(0);
  if (!backend_) backend_ = parent.sibling();
  if (!race_) race_.emplace(*backend_, backend_->on_gpu() ? 1280 : 320, backend_->on_gpu() ? 960 : 240);
  if (!sweeping) return measure(*race_, subject);
  sweep(*race_, subject);
  return true;
} catch (const std::exception& error) {
  // Its memory may be what the window, or the next attempt, needs.
  race_.reset();
  backend_.reset();
  const std::lock_guard lock(mutex_);
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) device_error_ = error.what();
  if (subject == subject_) snapshot_.error = error.what();
  snapshot_.sweep_share.reset();
  return true;
}

bool Lab::measure(Race& race, const Subject& subject) {
  bool quiet = !disturbed_;
  RaceResults results = race.describe(*subject.dataset, subject.workload);
  results.heat = race.prepare(subject.dataset, subject.scene, subject.workload);
  for (const StrategyInfo& strategy : race.entrants(subject.workload)) {
    progress_.report(0);
    Lap& lap = results.heat.laps.emplace_back(race.verify(strategy));
    for (int run = 0; lap.outcome == Lap::Outcome::verified && run < (quiet ? kRuns : 1); ++run) {
      lap.runs.push_back(race.time(lap));
      quiet = quiet && !disturbed_ && !progress_.cancelled();
    }
  }
  const std::lock_guard lock(mutex_);
  if (superseded(subject)) return true;
  for (const Lap& lap : results.heat.laps) {
    std::deque<float>& history = snapshot_.history[lap.strategy.name];
    if (lap.timed()) history.push_back(static_cast<float>(lap.total()));
    if (history.size() > kHistory) history.pop_front();
  }
  results.sweep = std::move(snapshot_.results.sweep);
  snapshot_.results = std::move(results);
  snapshot_.provisional = !quiet || stale_;
  return quiet;
}

void Lab::sweep(Race& race, const Subject& subject) {
  std::vector<Heat> heats = race.sweep(subject.dataset, subject.scene, subject.workload, kSweepLevels, 3, progress_);
  const std::lock_guard lock(mutex_);
  if (!superseded(subject)) snapshot_.results.sweep = std::move(heats);
  snapshot_.sweep_share.reset();
}

}  // namespace inkvis
