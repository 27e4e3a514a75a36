#include "scene/race.hpp"

#include "inkvis/lab/copy_rate.hpp"
#include "scene/requests.hpp"

namespace inkvis {
namespace {

template <class Get>
std::vector<double> column(const std::vector<StageTimes>& runs, Get get) {
  std::vector<double> values(runs.size());
  std::transform(runs.begin(), runs.end(), values.begin(), std::mem_fn(get));
  return values;
}

}  // namespace

StageTimes Lap::median() const {
  const auto of = [&](double StageTimes::* stage) { return inkvis::median(column(runs, stage)); };
  return {of(&StageTimes::classify), of(&StageTimes::select), of(&StageTimes::emit)};
}

double Lap::total(double share) const { return quantile(column(runs, &StageTimes::total), share); }

std::vector<StrategyInfo> Race::entrants(Workload workload) const {
  std::vector<StrategyInfo> strategies = backend_.strategies();
  if (workload == Workload::rays) strategies.insert(strategies.begin(), kSingleKernel);
  return strategies;
}

RaceResults Race::describe(const Dataset& dataset, Workload workload) {
  if (copy_rate_ == 0) copy_rate_ = measure_copy_rate(backend_);
  RaceResults results{backend_.device(),   copy_rate_,        dataset.source.file,
                      dataset.info.extent, dataset.info.type, workload};
  for (const cuda::Strategy& strategy : cuda::strategies()) {
    if (strategy_on(backend_, strategy.info.name) != strategy.info.name)
      results.need_cuda.emplace_back(strategy.info.name);
  }
  return results;
}

SurfaceReport Race::extract(std::string_view strategy) {
  surface_.strategy = strategy;
  return backend_.extract(dataset_->view(), surface_, mesh_);
}

RayReport Race::trace(std::string_view strategy) {
  rays_.strategy = strategy == kSingleKernel.name ? "" : strategy;
  const size_t pixels = static_cast<size_t>(width_) * height_;
  auto* colours = image_.reserve_for<uint32_t>(2 * pixels);
  const auto render = [&](int sample) {
    rays_.sample = sample;
    return renderer_.render(dataset_->view(), *dataset_->index, dataset_->info.geometry, rays_,
                            {colours, image_.as<float>() + pixels});
  };
  // Shadow and occlusion rays start with the second sample of a picture.
  const RayReport first = render(0);
  return rays_.shadows || rays_.occlusion ? render(1) : first;
}

std::vector<uint32_t> Race::picture() {
  return backend_.download(image_.as<uint32_t>(), static_cast<size_t>(width_) * height_);
}

Heat Race::prepare(SharedDataset dataset, const Scene& scene, Workload workload) {
  dataset_ = std::move(dataset);
  workload_ = workload;
  Heat heat{scene.shape.surfaces[0].level.amount};
  if (workload == Workload::rays) {
    rays_ = ray_request(scene, RayMode::surfaces, backend_, *dataset_);
    rays_.width = width_;
    rays_.height = height_;
    rays_.camera = view_of(scene, *dataset_, static_cast<double>(width_) / height_);
    trace(kSingleKernel.name);
    reference_picture_ = picture();
    hits_ = reference_picture_.size() - std::count(reference_picture_.begin(), reference_picture_.end(), 0);
    heat.active_share = static_cast<double>(hits_) / static_cast<double>(reference_picture_.size());
    return heat;
  }
  // Cold, so that the bandwidth means something: the index would only shorten the stage that all share.
  surface_ = surface_request(scene.shape, 0, backend_, *dataset_);
  surface_.index = nullptr;
  reference_.emplace(backend_, dataset_->view(), surface_);
  reference_mesh_.reset();
  if (surface_.crop->has_cells()) {
    heat.active_share = static_cast<double>(reference_->count()) /
                        static_cast<double>(sample_count(surface_.crop->extent() - Int3{1, 1, 1}));
  }
  return heat;
}

Lap Race::verify(const StrategyInfo& strategy) {
  Lap lap{strategy};
  bool right = false;
  try {
    if (workload_ == Workload::rays) {
      backend_.fill(image_.data(), 0x55, image_.size());
      const RayReport report = trace(strategy.name);
      // Kernels may round differently, which moves a few grazing rays to the other side of an edge.
      right = differing_pixels(picture(), reference_picture_) <= reference_picture_.size() / 2000;
      lap.active = hits_;
      lap.scratch_bytes = report.queue_bytes;
      lap.launches = report.launches;
      lap.host_waits = report.host_waits;
      lap.passes = report.passes;
    } else {
      if (!reference_mesh_) reference_mesh_ = fingerprint(backend_, mesh_.span(extract(kOrderedStrategy).size));
      // Wiped, so that what the last strategy wrote cannot pass for this one's.
      const MeshSpan room = mesh_.reserve({});
      backend_.fill(room.indices, 0xff, room.size.triangles * 3 * sizeof(uint32_t));
      backend_.fill(room.vertices, 0xff, room.size.vertices * sizeof(Vertex));
      const SurfaceReport report = extract(strategy.name);
      right = reference_->matches(backend_, report, strategy.ordering) &&
              fingerprint(backend_, mesh_.span(report.size)) == reference_mesh_;
      lap.active = report.active_cells;
      lap.scratch_bytes = report.scratch_bytes;
      lap.launches = report.launches;
      lap.host_waits = report.host_waits;
      lap.floor_bytes = dataset_->view().bytes() + report.size.bytes();
    }
    lap.outcome = right ? Lap::Outcome::verified : Lap::Outcome::wrong;
  } catch (const TooLarge& error) {
    lap.outcome = Lap::Outcome::does_not_fit;
    lap.note = error.what();
  }
  return lap;
}

StageTimes Race::time(const Lap& lap) {
  if (workload_ == Workload::rays) return {.select = trace(lap.strategy.name).milliseconds};
  return extract(lap.strategy.name).milliseconds;
}

Heat Race::run(SharedDataset dataset, const Scene& scene, Workload workload, int repeats, Progress& progress) {
  Heat heat = prepare(std::move(dataset), scene, workload);
  const std::vector<StrategyInfo> strategies = entrants(workload);
  for (const StrategyInfo& strategy : strategies) {
    progress.report(static_cast<double>(heat.laps.size()) / static_cast<double>(strategies.size()));
    Lap& lap = heat.laps.emplace_back(verify(strategy));
    for (int i = 0; i < repeats && lap.outcome == Lap::Outcome::verified; ++i) lap.runs.push_back(time(lap));
  }
  return heat;
}

std::vector<Heat> Race::sweep(const SharedDataset& dataset, Scene scene, Workload workload, int steps, int repeats,
                              Progress& progress) {
  std::vector<Heat> heats;
  for (int step = 0; step < steps; ++step) {
    progress.report(static_cast<double>(step) / steps);
    scene.shape.surfaces[0].level = Level::of(dataset->bulk.at((step + 0.5) / steps));
    Progress within;
    heats.push_back(run(dataset, scene, workload, repeats, within));
  }
  return heats;
}

}  // namespace inkvis
