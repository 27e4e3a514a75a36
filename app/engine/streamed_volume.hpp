// A volume at full resolution that passes through the device a slab at a time, where it or its mesh does not fit.
#pragma once

#include "engine/load.hpp"
#include "inkvis/streaming/slab_feed.hpp"

namespace inkvis {

/// For one thread. Its statistics read the volume twice, and a percentile or its survey a few times more.
class StreamedVolume final : public AnyVolume {
 public:
  /// Both throw Error, or TooLarge if not even a few layers fit. `progress` must outlive it.
  StreamedVolume(Device& device, const Opened& opened, Progress& progress);
  StreamedVolume(Device& device, SharedVolume held, Progress& progress);

  SlabFeed& feed() { return *feed_; }
  /// Brings `info` up to date with notes on what has been read.
  void describe();

 private:
  VolumeParts parts() const override;

  Progress& progress_;
  /// One of these two has the samples.
  SharedVolume held_;
  std::unique_ptr<RegionReader> reader_;
  std::unique_ptr<SlabFeed> feed_;
};

}  // namespace inkvis
