#include "session/time_keeper.hpp"

#include <algorithm>
#include <utility>

namespace inkvis {

bool TimeKeeper::update(Scene& scene, const Contents& contents) {
  const auto steps_of = [&](size_t i) { return static_cast<int>(contents[i].volume->info.times.size()); };
  std::vector<size_t> behind;
  std::optional<int> present;
  bool has_moved = false;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    const int step = layer.input.load.time;
    Seen& seen = seen_.try_emplace(layer.id, Seen{step, 0, moves_}).first->second;
    if (!contents[i].volume) continue;
    const int steps_before = std::exchange(seen.steps, steps_of(i));
    // One that could not be opened still has its wish for the others' step.
    const bool has_wish = std::exchange(layer.wishes.time, std::nullopt).has_value();
    if (seen.moves < moves_ || has_wish || (steps_before != 0 && steps_before != seen.steps)) {
      behind.push_back(i);
    } else if (seen.steps > 1) {
      present = std::max(present.value_or(0), step);
      has_moved = has_moved || seen.step != step;
    }
  }
  if (has_moved) ++moves_;

  bool has_changed = false;
  for (const size_t i : behind) {
    int& step = scene.layers[i].input.load.time;
    const int wanted = std::min(present.value_or(step), steps_of(i) - 1);
    has_changed = std::exchange(step, wanted) != wanted || has_changed;
  }
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (contents[i].volume) seen_[scene.layers[i].id] = {scene.layers[i].input.load.time, steps_of(i), moves_};
  }
  return has_changed;
}

}  // namespace inkvis
