// What a window works on: the scene, its volume, and the slow work that keeps them in step. No drawing.
#pragma once

#include <list>

#include "scene/job.hpp"
#include "scene/product.hpp"

namespace inkvis {

/// For one thread. Panels edit `scene`; `update` starts whatever that has made stale.
class Session {
 public:
  struct Activity {
    std::string label;
    double share;
  };

  /// A file that could not be opened, and what the user might do about it.
  struct Failure {
    enum class Remedy { none, raw_layout, locate_volume };

    std::string message;
    Remedy remedy = Remedy::none;
    Scene scene;
  };

  /// `wake` is called, on other threads, when work has finished.
  Session(Backend& backend, uint64_t memory_limit, std::function<void()> wake);

  /// A volume, a folder or a scene file. What is shown stays until it has loaded.
  void open(const std::string& path);
  void open(const Scene& wanted, const std::string& opened_as = "");

  /// Call before each frame. Nothing slow starts, and no undo step ends, while the user is `dragging`.
  void update(bool dragging);

  /// Settled whenever there is a dataset.
  Scene scene;
  bool playing = false;
  double steps_per_second = 10;
  /// Keeps `product` up to date even if the picture does not need it.
  bool wants_measurements = false;
  std::optional<Failure> failure;
  /// Good news and warnings, for the window to show and clear.
  std::vector<std::string> messages;
  /// Files that have opened, likewise.
  std::vector<std::string> opened;

  Backend& backend() const { return backend_; }
  /// Null until the first volume has loaded.
  const SharedDataset& dataset() const { return dataset_; }
  /// The scene and samples to draw: for an overview, its crop box at full resolution once that has loaded.
  std::pair<Scene, SharedDataset> shown() const;
  /// Null while it is stale.
  std::shared_ptr<const Product> product() const;

  std::optional<Activity> activity() const;
  void cancel();

  /// In the background, at full resolution. `write` returns what to tell the user.
  void export_product(std::function<std::vector<std::string>(const Product&, Progress&)> write);

  bool can_undo() const { return !undo_.empty(); }
  bool can_redo() const { return !redo_.empty(); }
  void undo() { step_history(undo_, redo_); }
  void redo() { step_history(redo_, undo_); }

 private:
  /// A job, and the scene that it is for.
  template <class Result>
  struct Task {
    Scene scene;
    std::unique_ptr<Job<Result>> job;

    bool done() const { return job && job->ready(); }
  };

  template <class Result>
  void start(Task<Result>& task, Scene wanted, std::function<Result(Backend&, Progress&)> work);
  /// Cancels without waiting.
  template <class Result>
  void retire(Task<Result>& task);
  /// Records any failure but a cancellation.
  template <class Result>
  std::optional<Result> collect(Task<Result>& task);

  void start_loading(Task<SharedDataset>& task, const Scene& wanted);
  void update_dataset(bool dragging);
  void update_playback();
  void update_detail(bool dragging);
  void update_product(bool dragging);
  void update_history();
  void step_history(std::vector<Scene>& from, std::vector<Scene>& to);
  std::optional<Source> detail_source() const;

  Backend& backend_;
  uint64_t memory_limit_;
  std::function<void()> wake_;
  SharedDataset dataset_;
  SharedDataset detail_;
  std::shared_ptr<const Product> product_;
  std::string opening_;
  std::chrono::steady_clock::time_point last_step_;
  std::vector<Scene> undo_;
  std::vector<Scene> redo_;
  Scene committed_;

  Task<SharedDataset> loading_;
  /// The next time step.
  Task<SharedDataset> ahead_;
  Task<SharedDataset> detailing_;
  Task<std::shared_ptr<const Product>> making_;
  Task<std::vector<std::string>> exporting_;
  /// Each returns whether its job has stopped.
  std::list<std::function<bool()>> retired_;
};

}  // namespace inkvis
