// Another library's array, or a file that was opened, as samples that the engine can work on.
#pragma once

#include "engine/load.hpp"
#include "inkvis/analysis/widen.hpp"
#include "python/keywords.hpp"
#include "python/worker.hpp"

namespace inkvis::python {

/// Its x, y and z are the array's axes in their order, however those lie in memory.
struct ForeignArray {
  Array array;
  std::optional<ForeignType> foreign;
};

/// From an array's axes to the grid's, whose x is the one that runs fastest in memory, and forward. Geometry takes up
/// the difference, so a transposed or reversed array needs no copy.
struct Layout {
  /// For each of the grid's axes: which of the array's it is, and whether it runs the other way.
  Int3 order{2, 1, 0};
  Int3 is_reversed;

  static Layout of(const Array& array);
  Array on_grid(Array array) const;
  /// `extent` is the grid's.
  Box on_grid(Box box, Extent extent) const;
  Geometry on_grid(Geometry geometry, Extent extent) const;
};

struct Source {
  /// Packed, on a worker's device, and as `info` describes them.
  Array samples;
  VolumeInfo info;
  Layout layout;
  /// What it was read as, for as long as its samples are the same.
  SharedVolume file;
  /// For messages.
  std::string name = "the array";

  Opened opened(Input input) const;
};

/// On the host. Throws Error, TooLarge or Cancelled.
SharedVolume open_file(Worker& worker, const std::string& path, const Keywords& keywords, Notes& notes,
                       Progress& progress);
/// Whether its samples as they were read would give other labels than its file has.
bool must_read_labels_again(const Volume& file);

/// `geometry` is for the array's own axes. 64-bit integers keep their bits if they are to be labels.
Source take_array(Worker& worker, const ForeignArray& given, const Geometry& geometry, bool as_labels);
Source take_file(Worker& worker, const SharedVolume& file);

/// `mask` has bytes, in the array's axes, that are zero where there is no data. It has one for each sample, or else it
/// hides cells and leaves the samples as they are.
void apply_mask(Worker& worker, Source& source, const Array& mask);

}  // namespace inkvis::python
