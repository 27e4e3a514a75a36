// What a window works on: the scene, its volume, and the slow work that keeps them in step. No drawing.
#pragma once

#include <list>

#include "base/job.hpp"
#include "scene/history.hpp"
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

  /// The scene file that was opened last, if that was one.
  std::string scene_file;

  Backend& backend() const { return backend_; }
  /// Null until the first volume has loaded.
  const SharedDataset& dataset() const { return dataset_; }
  /// The scene and samples to draw: for an overview, its crop box at full resolution once that has loaded.
  std::pair<Scene, SharedDataset> shown() const;
  /// Null while it is stale.
  SharedProduct product() const;
  /// Why there will be none for this scene; empty otherwise.
  const std::string& product_problem() const { return product_problem_; }

  std::optional<Activity> activity() const;
  void cancel();

  /// Returns any warnings.
  using Writer = std::function<std::vector<std::string>(const Product&, Progress&)>;
  /// Has `write` make the file at `path`: in the background, and at full resolution.
  void export_product(const std::string& path, Measuring measuring, Writer write);
  bool is_exporting() const { return exporting_.job != nullptr; }

  bool can_undo() const { return history_.can_undo(); }
  void undo() { history_.undo(scene); }
  void redo() { history_.redo(scene); }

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
  /// Also lets the same work be started again.
  template <class Result>
  void forget(Task<Result>& task);
  /// Records any failure but a cancellation.
  template <class Result>
  std::optional<Result> collect(Task<Result>& task);

  void start_loading(Task<SharedDataset>& task, const Scene& wanted, int least_bin = 1);
  void start_opening(const Scene& wanted);
  void update_dataset(bool dragging);
  void show(SharedDataset dataset);
  void update_playback();
  void update_overview();
  void update_detail(bool dragging);
  void update_product(bool dragging);
  std::optional<Source> detail_source() const;

  Backend& backend_;
  uint64_t memory_limit_;
  std::function<void()> wake_;
  SharedDataset dataset_;
  std::weak_ptr<const Dataset> replaced_;
  bool may_refine_ = false;
  SharedDataset detail_;
  SharedProduct product_;
  std::string product_problem_;
  std::string opening_;
  /// Written by the job that opens a file, and read once that is done.
  struct Survey {
    Scene scene;
    std::string note;
  };
  std::shared_ptr<Survey> survey_;
  std::chrono::steady_clock::time_point last_step_;
  History history_;

  Task<SharedDataset> loading_;
  /// The next time step.
  Task<SharedDataset> ahead_;
  Task<SharedDataset> refining_;
  Task<SharedDataset> detailing_;
  Task<SharedProduct> making_;
  Task<std::vector<std::string>> exporting_;
  /// Each returns whether its job has stopped.
  std::list<std::function<bool()>> retired_;
};

}  // namespace inkvis
