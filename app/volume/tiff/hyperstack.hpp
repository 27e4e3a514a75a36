// How the pages of a TIFF file make slices, channels and time steps, by the conventions of its writer.
#pragma once

#include "volume/tiff/pages.hpp"

namespace inkvis::io::tiff {

struct Hyperstack {
  /// Counts along Z, C and T.
  uint64_t slices = 1, channels = 1, steps = 1;
  /// Those three letters, fastest first.
  std::string order = "CZT";
  double interval = 0;
  /// Given an index from `index_of`.
  std::function<Plane(uint64_t)> plane;

  uint64_t index_of(uint64_t slice, uint64_t channel, uint64_t step) const {
    uint64_t index = 0;
    for (auto letter = order.rbegin(); letter != order.rend(); ++letter) {
      index = *letter == 'Z'   ? index * slices + slice
              : *letter == 'C' ? index * channels + channel
                               : index * steps + step;
    }
    return index;
  }
  uint64_t planes() const { return product({slices, channels, steps}); }
};

/// Nothing unless the description is OME-XML that describes an image. Also sets the source's geometry and series.
std::optional<Hyperstack> read_ome(const std::shared_ptr<const File>& file, const Request& request, Source& source);

}  // namespace inkvis::io::tiff
