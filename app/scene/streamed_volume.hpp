// A source's volume at full resolution, where it or its mesh does not fit in the back end's memory.
#pragma once

#include "inkvis/streaming/slab_feed.hpp"
#include "scene/dataset.hpp"
#include "volume/load.hpp"

namespace inkvis {

class StreamedVolume {
 public:
  /// `loaded` is the volume if it fitted, or else null. Throws Error, or TooLarge if it cannot be streamed.
  StreamedVolume(Backend& backend, const Source& source, SharedDataset loaded, uint64_t memory_limit,
                 Progress& progress);

  VolumeInfo info() const;
  SlabFeed& feed() { return *feed_; }

  /// The first call of either reads the volume twice, and a percentile, Otsu's or the first level a few times more.
  const Statistics& statistics() { return surveyed().statistics; }
  double level_value(Level level);

 private:
  SlabSource open();
  VolumeParts parts();
  const Dataset& surveyed();

  Backend& backend_;
  Source source_;
  Progress& progress_;
  std::unique_ptr<Backend> cpu_;
  /// Has samples only if it was loaded or generated; otherwise it is null until it is surveyed.
  SharedDataset dataset_;
  std::optional<VolumeReader> reader_;
  std::optional<SlabFeed> feed_;
};

}  // namespace inkvis
