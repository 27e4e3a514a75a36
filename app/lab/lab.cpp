#include "lab/lab.hpp"

namespace inkvis {
namespace {

constexpr int kRuns = 11;
constexpr size_t kHistory = 120;

/// Only what the race depends on, so that turning the camera does not restart a race of cells.
RaceSubject relevant(const RaceSubject& subject) {
  if (subject.workload == Workload::array) return {.workload = subject.workload, .array = subject.array};
  Scene scene = subject.scene;
  scene.view.strategy = kDefaultStrategy;
  if (subject.workload == Workload::cells) {
    const Layer& layer = subject.scene.first();
    scene = scene_of(layer.input);
    scene.first().surfaces = {{layer.surfaces[0].level, layer.surfaces[0].inside}};
    scene.first().cap = layer.cap;
    scene.first().box = layer.box;
  }
  return {subject.workload, scene, subject.volume};
}

/// Whether the results for one are worth showing until those for the other come.
bool same_race(const RaceSubject& a, const RaceSubject& b) { return a.volume == b.volume && a.workload == b.workload; }

bool same_sweep(const RaceSubject& a, RaceSubject b) {
  b.array.share = a.array.share;
  return same_race(a, b) && a.array == b.array;
}

}  // namespace

Lab::Lab(const Device& device, std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this, &device] { work(device); }) {}

Lab::~Lab() {
  {
    const std::lock_guard lock(mutex_);
    progress_.cancel();
  }
  changed_.notify_one();
  thread_.join();
}

void Lab::follow(const RaceSubject& wanted) {
  const RaceSubject subject = relevant(wanted);
  const std::lock_guard lock(mutex_);
  if (subject == subject_) return;
  if (subject_ && !same_race(subject, *subject_)) snapshot_ = {};
  if (subject_ && !same_sweep(subject, *subject_)) snapshot_.results.sweep.clear();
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

bool Lab::can_race() const { return subject_ && (subject_->volume || subject_->workload == Workload::array); }

void Lab::work(const Device& parent) {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [&] { return progress_.cancelled() || (can_race() && (stale_ || snapshot_.sweep_share)); });
    if (progress_.cancelled() || device_error_) break;
    const RaceSubject subject = *subject_;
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
  device_.reset();
}

bool Lab::attempt(const Device& parent, const RaceSubject& subject, bool sweeping) try {
  progress_.report(0);
  if (!device_) device_ = parent.sibling();
  if (!race_) race_.emplace(*device_, device_->on_gpu() ? 1280 : 320, device_->on_gpu() ? 960 : 240);
  if (!sweeping) return measure(*race_, subject);
  sweep(*race_, subject);
  return true;
} catch (const std::exception& error) {
  // Its memory may be what the window, or the next attempt, needs.
  race_.reset();
  device_.reset();
  const std::lock_guard lock(mutex_);
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) device_error_ = error.what();
  if (subject == subject_) snapshot_.error = error.what();
  snapshot_.sweep_share.reset();
  return true;
}

bool Lab::measure(Race& race, const RaceSubject& subject) {
  bool quiet = !disturbed_;
  RaceResults results = race.describe(subject);
  const auto again = [&](int runs) {
    quiet = quiet && !disturbed_ && !progress_.cancelled();
    return runs < (quiet ? kRuns : 1);
  };
  results.at_level = race.run(subject, again, progress_);
  const std::lock_guard lock(mutex_);
  if (!same_race(subject, *subject_)) return true;
  for (const StrategyResult& entry : results.at_level.entries) {
    std::deque<StageTimes>& history = snapshot_.history[entry.strategy.name];
    history.push_back(entry.median());
    if (history.size() > kHistory) history.pop_front();
  }
  results.sweep = std::move(snapshot_.results.sweep);
  snapshot_.results = std::move(results);
  snapshot_.provisional = !quiet || stale_;
  return quiet;
}

void Lab::sweep(Race& race, const RaceSubject& subject) {
  std::vector<LevelResults> levels_raced = race.sweep(subject, 3, progress_);
  const std::lock_guard lock(mutex_);
  if (same_sweep(subject, *subject_)) snapshot_.results.sweep = std::move(levels_raced);
  snapshot_.sweep_share.reset();
}

}  // namespace inkvis
