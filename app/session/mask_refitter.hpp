// Keeps the masks of an open scene on their images, as those are added or given another spacing.
#pragma once

#include "base/async.hpp"
#include "session/contents.hpp"

namespace inkvis {

class MaskRefitter {
 public:
  explicit MaskRefitter(std::function<void()> wake) : fitting_(std::move(wake)) {}

  /// Call it often. Returns whether it has changed an input of the scene.
  bool update(Scene& scene, const Contents& contents);
  bool is_running() const { return fitting_.is_running(); }

 private:
  /// Of each layer: what its grid depends on, whether it is loaded, and the layer of its means.
  using Grids = std::vector<std::tuple<Input, bool, std::optional<size_t>>>;

  Async<Grids, Scene> fitting_;
};

}  // namespace inkvis
