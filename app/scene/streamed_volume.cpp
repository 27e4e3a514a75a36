#include "scene/streamed_volume.hpp"

#include "scene/levels.hpp"

namespace inkvis {
namespace {

/// Readers give each core whole layers.
constexpr int kLayersPerRead = 16;

}  // namespace

StreamedVolume::StreamedVolume(Backend& backend, const Source& source, SharedDataset loaded, uint64_t memory_limit,
                               Progress& progress)
    : backend_(backend), source_(source), progress_(progress), dataset_(std::move(loaded)) {
  SlabSource slabs = open();
  try {
    feed_.emplace(backend, std::move(slabs), std::min(memory_limit, backend.available_bytes() / 4 * 3));
  } catch (const TooLarge& error) {
    throw naming(source, error);
  }
}

SlabSource StreamedVolume::open() {
  if (dataset_) return {dataset_->view()};
  if (is_builtin(source_.file)) {
    cpu_ = make_cpu_backend();
    dataset_ = load_dataset(*cpu_, source_, progress_);
    return pageable_source(dataset_->view(), *cpu_);
  }
  if (source_.derive != Derived::none)
    throw TooLarge(source_.file + ": --derive needs the whole volume in memory; try --crop or --bin");
  const VolumeInfo info = reader_.emplace(source_.file, source_.load, progress_).info();
  return {{nullptr, info.type, info.extent, info.rescale},
          [this](int first, int count, std::byte* out) { reader_->read(first, count, out); },
          kLayersPerRead,
          source_.denoise > 0 ? std::optional(denoising_sigmas(source_, info)) : std::nullopt};
}

VolumeInfo StreamedVolume::info() const {
  if (!reader_) return dataset_->info;
  VolumeInfo info = reader_->info();
  apply_space(info, source_.space);
  if (source_.denoise > 0) describe_blurred(info);
  return info;
}

VolumeParts StreamedVolume::parts() {
  return VolumeParts([this](const VolumeParts::Use& use) {
    const int last = feed_->extent().z - 1;
    feed_->run(0, last, progress_,
               [&](const Slab& slab) { use(slab.layers(slab.low, slab.high == last ? last + 1 : slab.high)); });
  });
}

const Dataset& StreamedVolume::surveyed() {
  if (dataset_) return *dataset_;
  const auto dataset = std::make_shared<Dataset>();
  dataset->info = info();
  dataset->source = source_;
  survey_values(backend_, *dataset, parts());
  return *(dataset_ = dataset);
}

double StreamedVolume::level_value(Level level) {
  if (level.kind == Level::Kind::value) return level.amount;
  return inkvis::level_value(backend_, surveyed(), parts(), level);
}

}  // namespace inkvis
