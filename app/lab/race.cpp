#include "lab/race.hpp"

#include "inkvis/film/compositor.hpp"
#include "inkvis/lab/copy_rate.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

template <class Get>
std::vector<double> column(const std::vector<StageTimes>& runs, Get get) {
  std::vector<double> values(runs.size());
  std::transform(runs.begin(), runs.end(), values.begin(), std::mem_fn(get));
  return values;
}

}  // namespace

StageTimes StrategyResult::median() const {
  const auto of = [&](double StageTimes::* stage) { return inkvis::median(column(runs, stage)); };
  return {of(&StageTimes::classify), of(&StageTimes::select), of(&StageTimes::emit)};
}

double StrategyResult::total(double share) const { return quantile(column(runs, &StageTimes::total), share); }

std::vector<StrategyInfo> Race::entrants(Workload workload) const {
  std::vector<StrategyInfo> strategies = strategies_on(device_);
  if (workload == Workload::rays) strategies.insert(strategies.begin(), kSingleKernel);
  return strategies;
}

RaceResults Race::describe(const Volume& volume, Workload workload) {
  if (copy_rate_ == 0) copy_rate_ = measure_copy_rate(device_);
  RaceResults results{device_.info(), copy_rate_, volume.input.file, volume.info.extent, volume.info.type, workload};
  for (const cuda::Strategy& strategy : cuda::strategies()) {
    if (strategy_on(device_, strategy.info.name).name != strategy.info.name)
      results.need_cuda.emplace_back(strategy.info.name);
  }
  return results;
}

SurfaceReport Race::extract(std::string_view strategy) {
  surface_.strategy = strategy;
  return extractor_.extract(volume_->view(), surface_, mesh_);
}

RayReport Race::trace(std::string_view strategy) {
  rays_.strategy = strategy == kSingleKernel.name ? "" : strategy;
  film_ = film_buffer_.reserve(width_, height_, {});
  const auto render = [&](int sample) {
    rays_.sample = sample;
    film_.exposures = sample + 1;
    return renderer_.render(volume_->view(), volume_->index(device_), volume_->info.geometry, rays_, film_);
  };
  // Shadow and occlusion rays start with the second sample of a picture.
  const RayReport first = render(0);
  return rays_.shadows || rays_.occlusion ? render(1) : first;
}

std::vector<uint32_t> Race::picture() { return develop(device_, film_); }

LevelResults Race::prepare(SharedVolume volume, const Scene& scene, Workload workload) {
  volume_ = std::move(volume);
  workload_ = workload;
  LevelResults at_level{scene.first().surfaces[0].level.amount};
  if (workload == Workload::rays) {
    rays_ = ray_request(scene, RayMode::surfaces, device_, *volume_);
    rays_.width = width_;
    rays_.height = height_;
    rays_.camera = view_of(scene, *volume_, static_cast<double>(width_) / height_);
    trace(kSingleKernel.name);
    reference_picture_ = picture();
    hits_ = reference_picture_.size() - std::count(reference_picture_.begin(), reference_picture_.end(), 0);
    at_level.active_share = static_cast<double>(hits_) / static_cast<double>(reference_picture_.size());
    return at_level;
  }
  // Cold, so that the bandwidth means something: the index would only shorten the stage that all share.
  surface_ = surface_request(scene, 0, device_, *volume_);
  surface_.index = nullptr;
  reference_.emplace(device_, volume_->view(), surface_);
  reference_mesh_.reset();
  if (surface_.crop->has_cells()) {
    at_level.active_share = static_cast<double>(reference_->count()) /
                            static_cast<double>(sample_count(surface_.crop->extent() - Int3{1, 1, 1}));
  }
  return at_level;
}

StrategyResult Race::verify(const StrategyInfo& strategy) {
  StrategyResult entry{strategy};
  bool right = false;
  try {
    if (workload_ == Workload::rays) {
      device_.fill(film_.colours, 0x55, film_.pixels() * sizeof(Colour));
      const RayReport report = trace(strategy.name);
      // Kernels may round differently, which moves a few grazing rays to the other side of an edge.
      right = differing_pixels(picture(), reference_picture_) <= reference_picture_.size() / 2000;
      entry.active = hits_;
      entry.scratch_bytes = report.queue_bytes;
      entry.launches = report.launches;
      entry.host_waits = report.host_waits;
      entry.passes = report.passes;
    } else {
      if (!reference_mesh_) reference_mesh_ = fingerprint(device_, mesh_.span(extract(kOrderedStrategy).size));
      // Wiped, so that what the last strategy wrote cannot pass for this one's.
      const MeshSpan room = mesh_.room();
      device_.fill(room.indices, 0xff, room.size.triangles * 3 * sizeof(uint32_t));
      device_.fill(room.vertices, 0xff, room.size.vertices * sizeof(Vertex));
      const SurfaceReport report = extract(strategy.name);
      right = reference_->matches(device_, report, strategy.ordering) &&
              fingerprint(device_, mesh_.span(report.size)) == reference_mesh_;
      entry.active = report.active_cells;
      entry.scratch_bytes = report.scratch_bytes;
      entry.launches = report.launches;
      entry.host_waits = report.host_waits;
      entry.floor_bytes = volume_->view().bytes() + report.size.bytes();
    }
    entry.outcome = right ? StrategyResult::Outcome::verified : StrategyResult::Outcome::wrong;
  } catch (const TooLarge& error) {
    entry.outcome = StrategyResult::Outcome::does_not_fit;
    entry.note = error.what();
  }
  return entry;
}

StageTimes Race::time(const StrategyResult& entry) {
  if (workload_ == Workload::rays) return {.select = trace(entry.strategy.name).milliseconds};
  return extract(entry.strategy.name).milliseconds;
}

LevelResults Race::run(SharedVolume volume, const Scene& scene, Workload workload, int repeats, Progress& progress) {
  LevelResults at_level = prepare(std::move(volume), scene, workload);
  const std::vector<StrategyInfo> strategies = entrants(workload);
  for (const StrategyInfo& strategy : strategies) {
    progress.report(static_cast<double>(at_level.entries.size()) / static_cast<double>(strategies.size()));
    StrategyResult& entry = at_level.entries.emplace_back(verify(strategy));
    for (int i = 0; i < repeats && entry.outcome == StrategyResult::Outcome::verified; ++i)
      entry.runs.push_back(time(entry));
  }
  return at_level;
}

std::vector<LevelResults> Race::sweep(const SharedVolume& volume, Scene scene, Workload workload, int steps,
                                      int repeats, Progress& progress) {
  std::vector<LevelResults> levels_raced;
  for (int step = 0; step < steps; ++step) {
    progress.report(static_cast<double>(step) / steps);
    scene.first().surfaces[0].level = Level::of(volume->survey().bulk.at((step + 0.5) / steps));
    Progress within;
    levels_raced.push_back(run(volume, scene, workload, repeats, within));
  }
  return levels_raced;
}

}  // namespace inkvis
