#include "lab/lab.hpp"

namespace inkvis {
namespace {

constexpr int kRuns = 11;
constexpr size_t kHistory = 120;
constexpr int kSweepLevels = 16;

/// Only what the race depends on, so that turning the camera does not restart a race of cells.
Scene relevant(Scene scene, Workload workload) {
  scene.view.strategy = kDefaultStrategy;
  if (workload == Workload::cells) {
    Scene cells = scene_of(scene.first().input);
    const Layer& layer = scene.first();
    cells.first().surfaces = {{layer.surfaces[0].level, layer.surfaces[0].inside}};
    cells.first().cap = layer.cap;
    cells.first().box = layer.box;
    return cells;
  }
  return scene;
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

void Lab::follow(const Scene& scene, const SharedVolume& volume, Workload workload) {
  const Subject subject{relevant(scene, workload), volume, workload};
  const std::lock_guard lock(mutex_);
  if (subject == subject_) return;
  if (volume != subject_.volume || workload != subject_.workload) snapshot_ = {};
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
  return subject.volume != subject_.volume || subject.workload != subject_.workload;
}

void Lab::work(const Device& parent) {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock,
                  [&] { return progress_.cancelled() || (subject_.volume && (stale_ || snapshot_.sweep_share)); });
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
  device_.reset();
}

bool Lab::attempt(const Device& parent, const Subject& subject, bool sweeping) try {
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

bool Lab::measure(Race& race, const Subject& subject) {
  bool quiet = !disturbed_;
  RaceResults results = race.describe(*subject.volume, subject.workload);
  results.at_level = race.prepare(subject.volume, subject.scene, subject.workload);
  for (const StrategyInfo& strategy : race.entrants(subject.workload)) {
    progress_.report(0);
    StrategyResult& entry = results.at_level.entries.emplace_back(race.verify(strategy));
    for (int run = 0; entry.outcome == StrategyResult::Outcome::verified && run < (quiet ? kRuns : 1); ++run) {
      entry.runs.push_back(race.time(entry));
      quiet = quiet && !disturbed_ && !progress_.cancelled();
    }
  }
  const std::lock_guard lock(mutex_);
  if (superseded(subject)) return true;
  for (const StrategyResult& entry : results.at_level.entries) {
    std::deque<float>& history = snapshot_.history[entry.strategy.name];
    if (entry.timed()) history.push_back(static_cast<float>(entry.total()));
    if (history.size() > kHistory) history.pop_front();
  }
  results.sweep = std::move(snapshot_.results.sweep);
  snapshot_.results = std::move(results);
  snapshot_.provisional = !quiet || stale_;
  return quiet;
}

void Lab::sweep(Race& race, const Subject& subject) {
  std::vector<LevelResults> levels_raced =
      race.sweep(subject.volume, subject.scene, subject.workload, kSweepLevels, 3, progress_);
  const std::lock_guard lock(mutex_);
  if (!superseded(subject)) snapshot_.results.sweep = std::move(levels_raced);
  snapshot_.sweep_share.reset();
}

}  // namespace inkvis
