// Passes a volume that does not fit through a device's memory, a slab of layers at a time.
#pragma once

#include <array>
#include <functional>

#include "inkvis/core/progress.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

struct SlabSource {
  /// Without `read`, its samples are in host memory or the back end's. Only pinned host memory is sent at full speed.
  VolumeView volume;
  /// Writes `count` layers from `first` to host memory. It is called on another thread, and within one run for each
  /// layer once, in rising order.
  std::function<void(int first, int count, std::byte* out)> read;
  /// How many layers `read` needs at once to be quick.
  int grain = 1;
  /// Sigmas of a blur, which gives the same samples as blurring the whole volume.
  std::optional<Double3> blur;
  /// Set where `read` is quickest if it ends at certain layers: gives the first of those from a layer on.
  std::function<int(int layer)> next_seam;
};

/// For a volume in ordinary host memory. The threads of `cpu`, which must outlive it, copy it on its way to a GPU.
SlabSource pageable_source(const VolumeView& volume, Device& cpu);

struct Slab {
  /// In the device's memory. It reaches `kSlabHalo` layers beyond `low` and `high`, where the volume does.
  VolumeView view;
  /// The volume's layer that the view starts with.
  int first;
  /// Each slab's `high` is the next one's `low`.
  int low, high;

  /// The volume's layers from `begin` up to `end`.
  VolumeView layers(int begin, int end) const;
};

/// What extraction needs: one more layer of cells, and one for its gradients.
inline constexpr int kSlabHalo = 2;

class SlabFeed {
 public:
  /// The slabs, with extraction's scratch for them, take at most half of `budget`. Throws TooLarge if not even a few
  /// layers fit.
  SlabFeed(Device& device, SlabSource source, uint64_t budget);

  /// Covers the layers from `low` to `high`. The next slab is read and sent while `use` has one.
  void run(int low, int high, Progress& progress, const std::function<void(const Slab&)>& use);

  Device& device() const { return device_; }
  Extent extent() const { return source_.volume.extent; }
  uint64_t budget() const { return budget_; }
  /// How many layers a run reads beyond each of its ends.
  int halo() const { return halo_; }

 private:
  class Sender;

  /// With its samples not yet set.
  Slab slab_at(int low, int last) const;
  void use_blurred(Slab slab, const std::function<void(const Slab&)>& use) const;

  Device& device_;
  SlabSource source_;
  uint64_t budget_;
  size_t layer_bytes_;
  int halo_;
  int depth_;
  /// Layers that are read into one staging buffer.
  int chunk_ = 0;
  /// Null where the back end works on the source's own samples.
  std::unique_ptr<Device> copier_;
  std::array<Buffer, 2> slots_;
  std::array<Buffer, 2> staging_;
};

}  // namespace inkvis
