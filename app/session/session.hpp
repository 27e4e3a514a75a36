// What a window works on: the scene, its volume, and the slow work that keeps them in step. No drawing.
#pragma once

#include "base/async.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "scene/history.hpp"
#include "session/export.hpp"

namespace inkvis {

/// For one thread. Panels edit `scene`; `update` starts whatever that has made stale. It serves the first layer.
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

  /// What the user has at hand to change how the file in question is loaded.
  enum class Controls {
    /// It is not open, and any panels belong to another volume.
    none,
    /// The form of Failure::Remedy::raw_layout.
    raw_form,
    /// It is the volume that is shown.
    panels
  };

  /// Words an error for the user. Any thread may call it.
  using Explain = std::string (*)(const std::exception&, Controls);

  /// `wake` is called, on other threads, when work has finished.
  Session(
      Device& device, std::function<void()> wake,
      Explain explain = [](const std::exception& error, Controls) { return std::string(error.what()); });

  /// A volume, a folder or a scene file. What is shown stays until it has loaded.
  void open(const std::string& path);
  void open(const Scene& wanted, const std::string& opened_as = "");

  /// Call before each frame. Nothing slow starts, and no undo step ends, while the user is `dragging`.
  void update(bool dragging);

  /// Its defaults are resolved whenever there is a volume.
  Scene scene;
  bool playing = false;
  double steps_per_second = 10;
  /// Finishing follows a drag for as long as it takes less than this.
  double following_milliseconds = 150;
  /// Keeps `surface_set` up to date even if the picture does not need it.
  bool wants_measurements = false;
  std::optional<Failure> failure;
  /// Good news and warnings, for the window to show and clear.
  std::vector<std::string> messages;
  /// Files that have opened, likewise.
  std::vector<std::string> opened;

  /// The scene file that was opened last, if that was one.
  std::string scene_file;

  /// Null until the first volume has loaded.
  const SharedVolume& volume() const { return volume_; }
  /// The scene and samples to draw: for an overview, its crop box at full resolution once that has loaded.
  std::pair<Scene, SharedVolume> shown() const;
  /// Null while it is stale.
  SharedSurfaceSet surface_set() const;
  /// That, or else the last one while finishing is quick enough to follow edits. `shown` then has that one's levels.
  SharedSurfaceSet shown_surface_set() const;
  /// Why there will be none for this scene; empty otherwise.
  const std::string& finishing_problem() const { return finishing_problem_; }

  /// A percentile takes passes over the samples, so it is set later, unless the surface has been edited by then.
  void set_level(size_t surface, Level level);

  std::optional<Activity> activity() const;
  void cancel();

  /// Returns any warnings.
  using Writer = std::function<std::vector<std::string>(const SurfaceSet&, const Layer&, Progress&)>;
  /// Has `write` make the file at `path`: in the background, and at full resolution.
  void export_surfaces(const std::string& path, Measuring measuring, Writer write);
  bool is_exporting() const { return export_.is_running(); }

  void undo() { history_.undo(scene); }
  void redo() { history_.redo(scene); }

 private:
  struct FirstLook {
    SharedVolume volume;
    /// With what was chosen from other time steps, and the sentence that says so.
    Scene scene;
    std::string note;
  };

  struct LevelEdit {
    size_t surface;
    Level before;

    bool operator==(const LevelEdit&) const = default;
  };

  /// As Async::poll, but what the job threw becomes the result. A DeviceError is thrown on.
  template <class Key, class Value>
  std::optional<Failure> poll(Async<Key, Value>& work, const Scene& about, Controls controls = Controls::panels) const;
  void want_volume(Async<Input, SharedVolume>& work, const Input& input, int least_bin = 1);

  void update_opening();
  void update_volume(bool dragging);
  void accept(const SharedVolume& loaded);
  void show(SharedVolume volume);
  void update_playback();
  void update_level();
  void update_overview();
  void update_detail(bool dragging);
  void update_surface_set(bool dragging);
  std::optional<Input> detail_input() const;
  bool is_about_to_refine() const { return may_refine_ && !playing && replaced_.expired(); }
  bool is_current() const { return scene.first().input == volume_->input; }

  Device& device_;
  std::function<void()> wake_;
  Explain explain_;
  SharedVolume volume_;
  /// The volume before it, which may have left too little room for this one.
  std::weak_ptr<const Volume> replaced_;
  bool may_refine_ = false;
  std::string opened_as_;
  std::string finishing_problem_;
  /// The last set, if it was made quickly, and the time since the one that is under way was started.
  SharedSurfaceSet quick_set_;
  Stopwatch finishing_time_;
  std::chrono::steady_clock::time_point last_step_;
  History history_;

  Async<Scene, FirstLook> opening_{wake_};
  /// Another step, array or filter of the volume.
  Async<Input, SharedVolume> loading_{wake_};
  Async<Input, SharedVolume> next_step_{wake_};
  Async<Input, SharedVolume> finer_{wake_};
  Async<Input, SharedVolume> detail_{wake_};
  Async<LevelEdit, double> level_{wake_};
  Async<std::pair<Input, Extraction>, SharedSurfaceSet> surface_set_{wake_};
  Async<std::string, std::vector<std::string>> export_{wake_};
};

}  // namespace inkvis
