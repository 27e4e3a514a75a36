#include "engine/streamed_volume.hpp"

#include "engine/plan.hpp"
#include "engine/prepare.hpp"

namespace inkvis {

StreamedVolume::StreamedVolume(Device& device, const Opened& opened, Progress& progress) : progress_(progress) {
  // Readers give each core whole layers.
  constexpr int kLayersPerRead = 16;
  input = opened.input;
  source = opened.source;
  naming_file_of(input, [&] {
    if (input.derive != Derived::none)
      throw TooLarge("a derived field needs the whole volume in memory", {Shortage::Kind::memory});
    reader_ = source->open(region_of(input.load), progress);
    const VolumeInfo stored = reader_->info();
    SlabSource slabs{{nullptr, stored.type, stored.extent, stored.rescale},
                     [this](int first, int count, std::byte* out) { reader_->read(first, count, out); },
                     kLayersPerRead,
                     input.denoise > 0 ? std::optional(denoising_sigmas(input, stored)) : std::nullopt};
    feed_ = std::make_unique<SlabFeed>(device, std::move(slabs), room_for_slabs(device));
  });
  describe();
}

StreamedVolume::StreamedVolume(Device& device, SharedVolume held, Progress& progress)
    : progress_(progress), held_(std::move(held)) {
  info = held_->info;
  input = held_->input;
  source = held_->source;
  feed_ = naming_file_of(
      input, [&] { return std::make_unique<SlabFeed>(device, SlabSource{held_->view()}, room_for_slabs(device)); });
}

void StreamedVolume::describe() {
  if (!reader_) return;
  info = reader_->info();
  apply_placement(info, input);
  if (input.denoise > 0) describe_blurred(info);
}

VolumeParts StreamedVolume::parts() const {
  if (held_) return VolumeParts(held_->view());
  return VolumeParts([this](const VolumeParts::Use& use) {
    const int last = feed_->extent().z - 1;
    feed_->run(0, last, progress_,
               [&](const Slab& slab) { use(slab.layers(slab.low, slab.high == last ? last + 1 : slab.high)); });
  });
}

}  // namespace inkvis
