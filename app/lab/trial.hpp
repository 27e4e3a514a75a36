// One workload of the race: how a strategy is run on it, and how its result is checked.
#pragma once

#include "engine/volume.hpp"
#include "lab/results.hpp"
#include "scene/scene.hpp"

namespace inkvis {

/// What is raced on. Cells and rays need a volume, and a scene with its defaults resolved; its first surface counts.
struct RaceSubject {
  Workload workload = Workload::cells;
  Scene scene;
  SharedVolume volume;
  ArrayRecipe array;

  bool operator==(const RaceSubject&) const = default;
};

class Trial {
 public:
  virtual ~Trial() = default;

  virtual std::vector<StrategyInfo> entrants() const = 0;
  /// Makes the reference, and returns the level's results, with no entries yet.
  virtual LevelResults prepare(const RaceSubject& subject) = 0;
  /// Runs the entry's strategy untimed, which also allocates its memory, and fills in the entry's counts. Returns
  /// whether the result is right. Throws TooLarge.
  virtual bool verify(StrategyResult& entry) = 0;
  /// Runs the strategy that was verified last.
  virtual StageTimes time() = 0;
};

std::unique_ptr<Trial> make_cell_trial(Device& device);
/// Rays are traced for a picture of the given size.
std::unique_ptr<Trial> make_ray_trial(Device& device, int width, int height);
std::unique_ptr<Trial> make_array_trial(Device& device);

}  // namespace inkvis
