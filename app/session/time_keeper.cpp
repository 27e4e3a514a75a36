#include "session/time_keeper.hpp"

#include <algorithm>
#include <utility>

namespace inkvis {

bool TimeKeeper::update(Scene& scene, const Contents& contents) {
  const uint64_t moves_before = moves_;
  int latest = 0;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const int step = scene.layers[i].input.load.time;
    const Seen& seen = seen_.try_emplace(scene.layers[i].id, Seen{step, moves_before}).first->second;
    if (!contents[i].volume || seen.moves < moves_before) continue;
    latest = std::max(latest, step);
    if (seen.step != step) moves_ = moves_before + 1;
  }
  if (moves_ != moves_before) step_ = latest;

  bool has_changed = false;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (!contents[i].volume) continue;
    int& step = scene.layers[i].input.load.time;
    Seen& seen = seen_.at(scene.layers[i].id);
    if (seen.moves < moves_before) {
      const int wanted = std::min(step_, static_cast<int>(contents[i].volume->info.times.size()) - 1);
      has_changed = std::exchange(step, wanted) != wanted || has_changed;
    }
    seen = {step, moves_};
  }
  return has_changed;
}

}  // namespace inkvis
