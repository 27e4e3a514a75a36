// What a window works on: the scene, its volumes, and the slow work that keeps them in step. No drawing.
#pragma once

#include <map>
#include "scene/history.hpp"
#include "session/export.hpp"
#include "session/layer_session.hpp"
#include "session/mask_refitter.hpp"
#include "session/time_keeper.hpp"

namespace inkvis {

/// For one thread. Panels edit `scene`; `update` starts whatever that has made stale.
class Session {
 public:
  using Activity = inkvis::Activity;
  /// A file that could not be opened, and what the user might do about it.
  struct Failure {
    enum class Remedy { none, raw_layout, locate_volume, resampling };

    std::string message;
    Remedy remedy = Remedy::none;
    /// The remedy is for that layer of it. It was to be added to the present one, if it `adds`.
    Scene scene;
    size_t layer = 0;
    bool adds = false;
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
  /// The same, but the layers join those that are there. If one of them cannot be loaded, none does.
  void add(const std::string& path);
  void add(const Scene& wanted);
  /// What dropping files on a window does. They are added, unless they are a scene, or replace a built-in field.
  /// Several are a layer each, or else the slices of their folder. A table names the labels, if there are any.
  void drop(std::vector<std::string> paths);

  /// Whether the current layer could become one for each of its channels, and doing so.
  bool can_split_channels() const;
  void split_channels();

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
  /// What the last opening replaced, with its scene file.
  std::optional<std::pair<Scene, std::string>> previous;

  /// The place of the layer that the panels are for: the one that was selected, or else the first that has a volume.
  size_t current() const;
  void select(size_t layer) { selected_ = scene.layers[layer].id; }
  Layer& layer() { return scene.layers[current()]; }
  const Layer& layer() const { return scene.layers[current()]; }
  /// Of any layer.
  const LayerSession& of_layer(size_t layer) const;

  /// Each layer's volume, as it is loaded.
  Contents contents() const;
  /// The scene to draw, with its defaults resolved, and what to draw it from. It needs a volume.
  std::pair<Scene, Contents> shown_layers() const;

  /// From here on, these are of the current layer; see LayerSession. The volume is null until the first has loaded.
  const SharedVolume& volume() const { return of_layer(current()).volume(); }
  std::pair<Scene, SharedVolume> shown() const;
  SharedSurfaceSet surface_set() const { return of_layer(current()).surface_set(layer()); }
  SharedSurfaceSet shown_surface_set() const { return of_layer(current()).shown_surface_set(layer()); }
  const std::string& finishing_problem() const { return of_layer(current()).finishing_problem(); }
  void set_level(size_t surface, Level level) { layers_.at(layer().id)->set_level(layer(), surface, level); }

  std::optional<Activity> activity() const;
  void cancel();

  /// Returns any warnings.
  using Writer = std::function<std::vector<std::string>(const SurfaceSet&, const Layer&, Progress&)>;
  /// Has `write` make the file at `path`: in the background, and at full resolution.
  void export_surfaces(const std::string& path, Measuring measuring, Writer write);
  /// The same for labels. `mean_of` names the layer that they have means of, which they have only `with_means`.
  using LabelWriter = std::function<std::vector<std::string>(Device&, const LabelSet&, const Look&,
                                                             const std::string& mean_of, Progress&)>;
  void export_labels(const std::string& path, bool with_means, LabelWriter write);
  /// A small file, also in the background, since the disk may be slow. It need not wait for an export.
  void write_text(const std::string& path, std::string text);
  bool is_exporting() const { return export_.is_running() || !texts_.empty(); }

  void undo() { history_.undo(scene); }
  void redo() { history_.redo(scene); }

 private:
  struct LoadedLayers {
    /// With what was chosen from other time steps, and the sentences that say so.
    Scene scene;
    Contents contents;
    std::vector<std::string> notes;
    /// For each layer: why it has no volume, or nothing.
    std::vector<std::string> problems;
  };

  /// Loads the layers that are not `held`. It throws what the first of them does, unless the others can do without it.
  static LoadedLayers load_layers(Device& device, const Scene& wanted, const Contents& held, Explain explain,
                                  Progress& progress);
  /// Unset, and with `failure` set, if the path is a scene file that cannot be read.
  std::optional<Scene> scene_for(const std::string& path);
  Failure failure_for(const std::exception& error, const Scene& about, size_t layer, Controls controls) const;
  /// For work on a layer that has failed.
  void report(const std::exception& error, size_t layer);
  /// As Async::poll, but what the job threw becomes the result. A DeviceError is thrown on.
  template <class Key, class Value>
  std::optional<Failure> poll(Async<Key, Value>& work, const Scene& about, Controls controls) const;
  void take_layers(const LoadedLayers& look, size_t first);
  void update_opening();
  void update_adding();
  void match_layers();
  void update_volumes(const LayerSession::Turn& turn);
  void update_playback(const LayerSession::Turn& turn);
  std::vector<SharedVolume> volumes() const;
  void start_export(const std::string& path, std::function<std::vector<std::string>(Device&, Progress&)> work);

  Explain explain_;
  LayerSession::Host host_;
  /// By id. Those of layers that have gone wait for their work to stop.
  std::map<uint64_t, std::unique_ptr<LayerSession>> layers_;
  /// Stands in for a layer that has none yet.
  LayerSession nothing_{host_};
  uint64_t selected_ = 0, next_id_ = 0;
  std::string opened_as_;
  std::chrono::steady_clock::time_point last_step_;
  History history_;
  TimeKeeper time_keeper_;
  int step_gone_back_to_ = 0;

  Async<Scene, LoadedLayers> opening_{host_.wake};
  /// Its key has only the new layers, and its result all.
  Async<Scene, LoadedLayers> adding_{host_.wake};
  size_t layers_before_adding_ = 0;
  MaskRefitter refitter_{host_.wake};
  Async<std::string, std::vector<std::string>> export_{host_.wake};
  /// Each gives its path.
  std::list<Job<std::string>> texts_;
};

}  // namespace inkvis
