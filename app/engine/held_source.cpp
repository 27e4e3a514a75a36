#include "engine/held_source.hpp"

#include "inkvis/analysis/pack.hpp"

namespace inkvis {
namespace {

class HeldReader final : public RegionReader {
 public:
  HeldReader(const Array& samples, const VolumeInfo& info) : samples_(samples), info_(info) {}

  VolumeInfo info() const override { return info_; }
  std::optional<Array> held_on(Device& device) override { return packed_on(device, samples_); }

  void read(int first, int count, std::byte* out) override {
    if (!copier_) copier_ = samples_.device == kHost ? make_cpu_device() : make_cuda_device(samples_.device);
    const size_t layer = sample_count({info_.extent.x, info_.extent.y, 1}) * size_of(info_.type);
    copier_->copy(out, static_cast<const std::byte*>(samples_.data) + first * layer, count * layer);
  }

 private:
  const Array& samples_;
  const VolumeInfo& info_;
  std::unique_ptr<Device> copier_;
};

class HeldSource final : public ArraySource {
 public:
  HeldSource(Array samples, VolumeInfo info) : samples_(std::move(samples)), info_(std::move(info)) {}

  std::unique_ptr<RegionReader> open(const Region& region, Progress& /*progress*/) const override {
    // Only a volume that does not fit is asked for in blocks.
    if (region.bin > 1) throw TooLarge("there is no memory to work on it in", {Shortage::Kind::memory});
    return std::make_unique<HeldReader>(samples_, info_);
  }
  bool is_stored() const override { return false; }

 private:
  Array samples_;
  VolumeInfo info_;
};

}  // namespace

SharedSource held_source(Array samples, VolumeInfo info) {
  return std::make_shared<HeldSource>(std::move(samples), std::move(info));
}

}  // namespace inkvis
