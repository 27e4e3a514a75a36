// Times the compaction strategies against each other. Nothing is timed before its result has been verified.
#pragma once

#include "engine/volume.hpp"
#include "inkvis/lab/rivals.hpp"
#include "inkvis/lab/verify.hpp"
#include "inkvis/rays/renderer.hpp"
#include "scene/scene.hpp"
#include "session/workload.hpp"

namespace inkvis {

/// The rays' baseline, which compacts nothing.
inline constexpr StrategyInfo kSingleKernel{"single-kernel",
                                            "One thread follows each ray to its end; no lists are made."};

/// One strategy's result at one level.
struct StrategyResult {
  enum class Outcome { verified, wrong, does_not_fit };

  StrategyInfo strategy;
  Outcome outcome = Outcome::wrong;
  /// Why it does not fit.
  std::string note;
  /// Active cells, or rays that hit.
  uint64_t active = 0;
  /// Every timed run. For rays, all of the time stands under `select`.
  std::vector<StageTimes> runs;
  uint64_t scratch_bytes = 0;
  int launches = 0;
  int host_waits = 0;
  /// The least that any extractor must read and write; zero for rays.
  uint64_t floor_bytes = 0;
  std::vector<RayReport::Pass> passes;

  bool timed() const { return outcome == Outcome::verified && !runs.empty(); }
  /// Stage by stage.
  StageTimes median() const;
  double total(double share = 0.5) const;
};

/// All strategies at one level.
struct LevelResults {
  double level = 0;
  /// Of the cells, or of the rays.
  double active_share = 0;
  std::vector<StrategyResult> entries;
};

/// What a race is run on and with; needed to read its figures.
struct RaceResults {
  DeviceInfo device;
  /// Bytes read and written per millisecond.
  double copy_rate = 0;
  std::string file;
  Extent extent;
  SampleType type{};
  Workload workload = Workload::cells;
  /// The CUDA strategies that a CPU cannot run.
  std::vector<std::string> need_cuda;
  LevelResults at_level;
  std::vector<LevelResults> sweep;
};

class Race {
 public:
  /// Rays are traced for a picture of the given size.
  Race(Device& device, int width, int height) : device_(device), width_(width), height_(height) {}

  std::vector<StrategyInfo> entrants(Workload workload) const;
  RaceResults describe(const Volume& volume, Workload workload);

  /// Makes the reference for a resolved scene's first surface, and returns the level's results, with no entries yet.
  LevelResults prepare(SharedVolume volume, const Scene& scene, Workload workload);
  /// Runs a strategy untimed, which also allocates its memory, and checks the result.
  StrategyResult verify(const StrategyInfo& strategy);
  /// One more timed run of a verified entry.
  StageTimes time(const StrategyResult& entry);

  /// All of the above, with `repeats` timed runs for each strategy.
  LevelResults run(SharedVolume volume, const Scene& scene, Workload workload, int repeats, Progress& progress);
  /// The same at even steps through the bulk of the values.
  std::vector<LevelResults> sweep(const SharedVolume& volume, Scene scene, Workload workload, int steps, int repeats,
                                  Progress& progress);

 private:
  SurfaceReport extract(std::string_view strategy);
  RayReport trace(std::string_view strategy);
  std::vector<uint32_t> picture();

  Device& device_;
  int width_;
  int height_;
  double copy_rate_ = 0;
  SharedVolume volume_;
  Workload workload_ = Workload::cells;

  SurfaceRequest surface_;
  SurfaceExtractor extractor_{device_, lab::make_selector};
  MeshBuffers mesh_{device_.memory()};
  std::optional<ReferenceCells> reference_;
  std::optional<uint64_t> reference_mesh_;

  RayRequest rays_;
  RayRenderer renderer_{device_, lab::make_ray_lister};
  FilmBuffer film_buffer_{device_};
  Film film_;
  std::vector<uint32_t> reference_picture_;
  uint64_t hits_ = 0;
};

}  // namespace inkvis
