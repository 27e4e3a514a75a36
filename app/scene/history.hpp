// Undo and redo. Moving the camera or the time is looking, not editing, so neither is recorded or undone. A roll is.
#pragma once

#include <utility>

#include <algorithm>
#include "scene/scene.hpp"

namespace inkvis {

class History {
 public:
  explicit History(Scene first = {}) : current_(std::move(first)) {}

  /// Ends a step, if the scene has been edited.
  void record(const Scene& scene) {
    current_ = with_viewpoint(current_, scene);
    if (scene == current_) return;
    // The wheel zooms in many notches, which make one step.
    Scene zoomed = current_;
    zoomed.view.slice.zoom = scene.view.slice.zoom;
    zoomed.view.slice.focus = scene.view.slice.focus;
    const bool zooms = zoomed == scene && scene.view.slice.zoom != current_.view.slice.zoom;
    if (!std::exchange(has_zoomed_, zooms) || !zooms) {
      if (undo_.size() == kSteps) undo_.erase(undo_.begin());
      undo_.push_back(current_);
    }
    current_ = scene;
    redo_.clear();
  }

  void undo(Scene& scene) { step(scene, undo_, redo_); }
  void redo(Scene& scene) { step(scene, redo_, undo_); }
  bool has_edits() const { return !undo_.empty(); }
  /// Whether it differs from the one that was last recorded or restored.
  bool is_edited(const Scene& scene) const { return scene != with_viewpoint(current_, scene); }

 private:
  static constexpr size_t kSteps = 200;

  static Scene with_viewpoint(Scene scene, const Scene& from) {
    const double roll = scene.view.camera.roll;
    scene.view.camera = from.view.camera;
    scene.view.camera.roll = roll;
    for (Layer& layer : scene.layers) {
      const auto same = std::ranges::find(from.layers, layer.id, &Layer::id);
      if (same == from.layers.end()) continue;
      layer.input.load.time = same->input.load.time;
      // What follows from other layers is no edit of this one.
      layer.input.frame = same->input.frame;
      layer.input.colour_source = same->input.colour_source;
    }
    scene.view.crosshair = from.view.crosshair;
    return scene;
  }

  void step(Scene& scene, std::vector<Scene>& from, std::vector<Scene>& to) {
    if (from.empty()) return;
    has_zoomed_ = false;
    to.push_back(scene);
    current_ = scene = with_viewpoint(from.back(), scene);
    from.pop_back();
  }

  Scene current_;
  std::vector<Scene> undo_;
  std::vector<Scene> redo_;
  bool has_zoomed_ = false;
};

}  // namespace inkvis
