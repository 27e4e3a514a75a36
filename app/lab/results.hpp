// What a race measures.
#pragma once

#include "inkvis/compaction/array_recipe.hpp"
#include "inkvis/rays/renderer.hpp"
#include "inkvis/surface/request.hpp"
#include "session/workload.hpp"

namespace inkvis {

/// The rays' baseline, which compacts nothing.
inline constexpr StrategyInfo kSingleKernel{.name = "single-kernel",
                                            .summary = "One thread follows each ray to its end; no lists are made.",
                                            .cost = "idles beside its longest rays"};

/// The spread of a time lies between these shares of its runs.
inline constexpr double kLowSpread = 0.1;
inline constexpr double kHighSpread = 0.9;

/// Which part of a run is compared. For rays and arrays the two are the same.
enum class Timed { whole, select };

/// One strategy's result at one level.
struct StrategyResult {
  enum class Outcome { verified, wrong, does_not_fit };

  StrategyInfo strategy;
  Outcome outcome = Outcome::wrong;
  /// Why it does not fit.
  std::string note;
  /// Active cells, rays that hit, or elements kept.
  uint64_t active = 0;
  /// Every timed run. For rays and arrays, all of the time stands under `select`.
  std::vector<StageTimes> runs;
  uint64_t scratch_bytes = 0;
  int launches = 0;
  int host_waits = 0;
  /// The least that any strategy must read and write; zero for rays.
  uint64_t floor_bytes = 0;
  std::vector<RayReport::Pass> passes;

  bool timed() const { return outcome == Outcome::verified && !runs.empty(); }
  /// Stage by stage.
  StageTimes median() const;
  double time(Timed part, double share = 0.5) const;
  double total(double share = 0.5) const { return time(Timed::whole, share); }
};

/// All strategies at one level.
struct LevelResults {
  /// For an array, the share that was asked for.
  double level = 0;
  /// Of the cells, the rays or the elements.
  double active_share = 0;
  std::vector<StrategyResult> entries;

  /// The product's ordered strategy, whose counts stand for all.
  const StrategyResult& reference() const;
  /// Each tuned form follows its textbook form.
  std::vector<const StrategyResult*> listed() const;
};

/// What a race is run on and with; needed to read its figures.
struct RaceResults {
  DeviceInfo device;
  /// Bytes read and written per millisecond.
  double copy_rate = 0;
  Workload workload = Workload::cells;
  /// Either these three, or the array.
  std::string file;
  Extent extent;
  SampleType type{};
  ArrayRecipe array;
  /// The input fits in the device's last cache, and so repeated runs need not read it from memory.
  bool in_cache = false;
  /// The CUDA strategies that a CPU cannot run.
  std::vector<std::string> need_cuda;
  LevelResults at_level;
  std::vector<LevelResults> sweep;
};

}  // namespace inkvis
