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

using FilePointer = std::shared_ptr<const File>;

/// Beyond this, "channels" in a file without slices are taken for mislabelled slices.
inline constexpr uint64_t kMostChannels = 4;

/// The first `count` planes of a file. For large stacks, ImageJ and tifffile write one directory and then all the
/// planes back to back.
std::function<Plane(uint64_t)> planes_of(const FilePointer& file, uint64_t count);
/// Whether the file is one slice, with a description that still counts the planes of its whole stack.
bool is_cut_from_stack(const File& file, const Request& request);

/// Gives the source its size, steps and reader.
void attach_hyperstack(Hyperstack stack, const Request& request, RowSource& source);

// Each convention returns false, having attached nothing, for a file that does not follow it.

/// `file` is null where the request names a companion file, which holds only the XML.
bool attach_ome(const FilePointer& file, const Request& request, RowSource& source);
bool attach_imagej(const FilePointer& file, const Request& request, RowSource& source);
/// tifffile's record of an array's shape and axes.
bool attach_shaped(const FilePointer& file, const Request& request, RowSource& source);

}  // namespace inkvis::io::tiff
