#include "engine/streamed_volume.hpp"

#include "engine/plan.hpp"
#include "engine/prepare.hpp"

namespace inkvis {

StreamedVolume::StreamedVolume(Device& device, const Opened& opened, Progress& progress, Team* team)
    : progress_(progress), team_(team) {
  // Readers give each core whole layers.
  constexpr int kLayersPerRead = 16;
  input = opened.input;
  source = opened.source;
  naming_file_of(input, [&] {
    if (input.derive != Derived::none)
      throw TooLarge("a derived field needs the whole volume in memory", {Shortage::Kind::memory});
    reader_ = source->open(region_of(input.load), progress);
    const VolumeInfo stored = reader_->info();
    const SlabSource slabs{{nullptr, stored.type, stored.extent, stored.rescale},
                           [this](int first, int count, std::byte* out) {
                             band_ ? band_->read(first, count, out) : reader_->read(first, count, out);
                           },
                           kLayersPerRead,
                           input.denoise > 0 ? std::optional(denoising_sigmas(input, stored)) : std::nullopt,
                           [this](int layer) { return reader_->next_seam(layer); }};
    const uint64_t room = room_for_slabs(device);
    const auto feed_beside_cache = [&](uint64_t bytes) {
      const uint64_t cache = reader_->is_chunked() ? std::min(bytes, available_host_bytes() / 4) : 0;
      reader_->allow_cache(cache);
      feed_ = std::make_unique<SlabFeed>(device, slabs, device.on_gpu() ? room : room - cache);
    };
    try {
      // A chunk is decoded again for each cacheful of its layers, so the cache is worth as much as the slabs.
      feed_beside_cache(room / 2);
    } catch (const TooLarge&) {
      feed_beside_cache(room / 16);
    }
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

Band StreamedVolume::divide(Band whole) const {
  if (team_ == nullptr) return whole;
  if (std::exchange(divided_, {whole.low, whole.high}) != std::pair(whole.low, whole.high))
    band_.emplace(*team_, *reader_, whole, feed_->halo());
  return band_.value().band();
}

VolumeParts StreamedVolume::parts() const {
  if (held_) return VolumeParts(held_->view());
  VolumeParts parts([this](const VolumeParts::Use& use) {
    const int last = feed_->extent().z - 1;
    const Band band = divide({0, last});
    if (band.low == band.high && team_ != nullptr && !team_->is_first()) return;
    feed_->run(band.low, band.high, progress_, [&](const Slab& slab) {
      if (team_ != nullptr) team_->check();
      use(slab.layers(slab.low, slab.high == last ? last + 1 : slab.high));
    });
  });
  if (team_ != nullptr)
    parts.pool = [team = team_](std::span<const std::byte> own) { return team->send(own, Team::kEveryone); };
  return parts;
}

}  // namespace inkvis
