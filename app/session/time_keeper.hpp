// Keeps a session's layers at one time step.
#pragma once

#include <map>
#include "session/contents.hpp"

namespace inkvis {

/// Moving the time changes only the layers that have steps then. One that was removed, missing or without steps
/// meanwhile would come back at its old step, beside the others' new one.
class TimeKeeper {
 public:
  /// Call whenever the scene or its volumes may have changed. Returns whether it has changed a layer's step.
  bool update(Scene& scene, const Contents& contents);

 private:
  struct Seen {
    /// The second is 0 until it has had a volume.
    int step, steps;
    /// How many of the moves it has followed.
    uint64_t moves;
  };

  /// By the layers' ids.
  std::map<uint64_t, Seen> seen_;
  uint64_t moves_ = 0;
};

}  // namespace inkvis
