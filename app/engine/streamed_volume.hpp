// A volume at full resolution that passes through the device a slab at a time, where it or its mesh does not fit.
#pragma once

#include "engine/band_reader.hpp"
#include "engine/load.hpp"
#include "inkvis/streaming/slab_feed.hpp"

namespace inkvis {

/// For one thread. Its statistics read the volume twice, and a percentile or its survey a few times more.
class StreamedVolume final : public AnyVolume {
 public:
  /// Both throw Error, or TooLarge if not even a few layers fit. `progress` must outlive it. With a team, each
  /// rank reads only its own band, and all must ask for the same statistics.
  StreamedVolume(Device& device, const Opened& opened, Progress& progress, Team* team = nullptr);
  StreamedVolume(Device& device, SharedVolume held, Progress& progress);

  SlabFeed& feed() { return *feed_; }
  /// The part of `whole` that this rank's feed can run over from now on. Without a team, that is all of it.
  Band divide(Band whole) const;
  /// Brings `info` up to date with notes on what has been read.
  void describe();

 private:
  VolumeParts parts() const override;

  Progress& progress_;
  /// One of these two has the samples.
  SharedVolume held_;
  std::unique_ptr<RegionReader> reader_;
  Team* team_ = nullptr;
  mutable std::optional<BandReader> band_;
  mutable std::pair<int, int> divided_{-1, -1};
  std::unique_ptr<SlabFeed> feed_;
};

}  // namespace inkvis
