// One layer's share of a session: its volume, and the slow work that keeps that and its results in step with the layer.
#pragma once

#include "base/async.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "session/finer_data.hpp"

namespace inkvis {

struct Activity {
  std::string label;
  double share;
};

/// For one thread. Its members take the scene and the layer's place in that, which may change from call to call.
class LayerSession {
 public:
  /// What all layers of a session share.
  struct Host {
    Device& device;
    std::function<void()> wake;
    /// Tells the user of work on that layer that failed.
    std::function<void(const std::exception&, size_t layer)> report;
    std::function<std::string(const std::exception&)> explain;
    const bool& playing;
  };
  /// What holds for one update.
  struct Turn {
    /// Nothing slow starts meanwhile.
    bool dragging;
    /// Whether another scene is on its way, or its cancelled work still holds memory.
    bool is_opening, is_stopping;
    bool wants_measurements;
    double following_milliseconds;
  };

  explicit LayerSession(const Host& host) : host_(host) {}

  /// With a newly opened layer's volume, or with why it has none.
  void start(const Input& input, SharedVolume volume, std::string problem);
  /// Follows the layer's input, sharing samples with `volumes` where it can. `is_edit` says that the choices for the
  /// old volume go, as they do not in an undo.
  void update_volume(Scene& scene, size_t layer, const Turn& turn, const std::vector<SharedVolume>& volumes,
                     bool is_edit);
  /// Follows the rest. `values` is what its labels are to list the means of, or null.
  void update_results(Scene& scene, size_t layer, const Turn& turn, const SharedVolume& values);

  /// Starts loading a step that will be wanted next. Returns whether it is there, or has failed.
  bool fetch_ahead(const Input& next, const std::vector<SharedVolume>& volumes);
  /// A percentile takes passes over the samples, so it is set later, unless the surface has been edited by then.
  void set_level(Layer& layer, size_t surface, Level level);
  /// Stops what the user could be waiting for. `layer` goes back to what is loaded.
  void cancel(Layer& layer);
  void stop_loading() { loading_.forget(); }
  /// Lets go of all, and returns whether its work has stopped, so that it can be destroyed without a wait.
  bool retire();

  /// Null until it has loaded, or if that failed.
  const SharedVolume& volume() const { return volume_; }
  /// Why there is none.
  const std::string& problem() const { return problem_; }
  bool is_current(const Layer& layer) const { return volume_ && layer.input == volume_->input; }
  bool is_loading() const { return loading_.is_running(); }
  bool is_making_labels() const { return labels_.is_running(); }
  std::optional<Activity> activity(const Layer& layer) const;

  /// Changes `layer` to what can be drawn now, and returns what that is drawn from: for an overview, its crop box at
  /// full resolution once that has loaded.
  LayerContents shown(Layer& layer) const;
  /// Null while it is stale.
  SharedSurfaceSet surface_set(const Layer& layer) const;
  /// That, or else the last one while finishing is quick enough to follow edits.
  SharedSurfaceSet shown_surface_set(const Layer& layer) const;
  /// The last that was made on this grid. Its means are null until they are there.
  const SharedLabelSet& label_set() const { return last_labels_; }
  const LabelMeans* label_means() const;
  /// Why there will be no set for this layer; empty otherwise.
  const std::string& finishing_problem() const { return finishing_problem_; }

 private:
  struct LevelEdit {
    size_t surface;
    Level before;
    bool operator==(const LevelEdit&) const = default;
  };

  /// As Async::poll, but it hands what the job threw to `fail`. A DeviceError is thrown on.
  template <class Key, class Value, class Fail>
  void poll(Async<Key, Value>& work, Fail fail);
  template <class Key, class Value>
  void poll_and_report(Async<Key, Value>& work, size_t layer);
  void want_volume(Async<Input, SharedVolume>& work, const Input& input, const std::vector<SharedVolume>& volumes,
                   int least = 1);
  void show(SharedVolume volume);
  void update_level(Layer& layer, size_t number);
  void update_overview(const Turn& turn);
  void update_surface_set(const Scene& scene, size_t number, const Turn& turn);
  void update_labels(const Layer& layer, const Turn& turn, const SharedVolume& values);
  void update_sections(const Scene& scene, size_t number, const Turn& turn);
  bool is_about_to_refine() const { return may_refine_ && !host_.playing && replaced_.expired(); }

  const Host& host_;
  SharedVolume volume_;
  /// Without a volume: what has been tried, and why that failed.
  Input tried_;
  std::string problem_;
  /// An input that has failed, and that the other layers would bring back at once.
  std::optional<Input> refused_;
  /// The volume before it, which may have left too little room for this one.
  std::weak_ptr<const Volume> replaced_;
  bool may_refine_ = false;
  std::string finishing_problem_;
  /// The last set, if it was made quickly, and the time since the one that is under way was started.
  SharedSurfaceSet quick_set_;
  Stopwatch finishing_time_;
  SharedLabelSet last_labels_;

  /// Another step, array or filter of the volume.
  Async<Input, SharedVolume> loading_{host_.wake};
  Async<Input, SharedVolume> next_step_{host_.wake};
  Async<Input, SharedVolume> finer_{host_.wake};
  Async<Input, SharedVolume> detail_{host_.wake};
  std::array<Async<Section, SharedVolume>, 3> sections_{Async<Section, SharedVolume>{host_.wake},
                                                        Async<Section, SharedVolume>{host_.wake},
                                                        Async<Section, SharedVolume>{host_.wake}};
  Async<LevelEdit, double> level_{host_.wake};
  Async<std::pair<Input, Extraction>, SharedSurfaceSet> surface_set_{host_.wake};
  Async<LabelExtraction, SharedLabelSet> labels_{host_.wake};
  /// By the box, and the input of the values.
  Async<std::pair<std::optional<Box>, Input>, LabelMeans> means_{host_.wake};
};

}  // namespace inkvis
