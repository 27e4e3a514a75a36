// Reads a region as a label map: finds its labels, names them, and numbers those that the input chooses.
#pragma once

#include "engine/volume.hpp"
#include "inkvis/streaming/slab_feed.hpp"
#include "volume/label_values.hpp"

namespace inkvis {

/// For one thread. All members throw Error, TooLarge or Cancelled.
class LabelReader {
 public:
  /// It reads every sample. If it `holds` them, it need not do so again. All that it is given must outlive it.
  LabelReader(const ArraySource& source, const Input& input, const Region& region, bool holds, uint64_t cache_bytes,
              Progress& progress);

  /// Of the numbers, and not yet placed.
  const VolumeInfo& info() const { return info_; }
  const std::shared_ptr<const LabelTable>& table() const { return table_; }

  /// If it holds the samples. It gives them up.
  std::shared_ptr<Volume> load(Device& device);
  /// Otherwise. The reader must outlive the result.
  SlabSource slabs_of(int plane);

 private:
  struct Plane {
    std::unique_ptr<RegionReader> reader;
    LabelValues values;
    Buffer samples;
  };

  void collect(Plane& plane, bool holds);
  /// Every label in the samples, with its plane and value.
  std::vector<NamedLabel> found_labels() const;
  /// By number in `all`. `named` also has labels that no sample has.
  std::vector<bool> chosen_among(const LabelTable& all, const std::vector<NamedLabel>& named);
  void make_table();

  const Input& input_;
  VolumeInfo info_;
  size_t layer_bytes_ = 0;
  std::vector<Plane> planes_;
  std::shared_ptr<const LabelTable> table_;
};

}  // namespace inkvis
