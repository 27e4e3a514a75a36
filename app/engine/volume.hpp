// Samples in a device's memory, with their geometry.
#pragma once

#include "engine/any_volume.hpp"
#include "inkvis/analysis/brick_index.hpp"
#include "inkvis/core/array.hpp"

namespace inkvis {

class Volume;

/// It never changes once it is shared, so any thread may use it.
using SharedVolume = std::shared_ptr<const Volume>;

/// Another array of the same file, which colours meshes.
struct ColourArray {
  SharedVolume volume;
  /// From the main volume's indices to this one's; half a sample between points and cells.
  Float3 shift;
  Range bulk;
  /// Whether all its values are the same.
  bool is_uniform = false;

  /// Vertices hold their values less this, so that float32 resolves a narrow range far from zero.
  double centre() const { return bulk.at(0.5); }
};

class Volume final : public AnyVolume {
 public:
  /// Packed, and as `info` describes them.
  Array samples;
  /// The words of `info.hidden_cells`, in the device's memory.
  Buffer hidden_words;
  std::optional<ColourArray> colour;
  /// What an overview stands in for.
  std::optional<VolumeInfo> unbinned;

  VolumeView view() const { return {samples.data, info.type, info.extent, info.rescale}; }
  const VolumeInfo& full_info() const { return unbinned ? *unbinned : info; }
  /// Its words are null if no cell is hidden.
  BitGridView hidden_cells() const { return {hidden_words.as<uint32_t>(), info.extent}; }
  /// For titles: the last part of the path.
  std::string name() const;

  const BrickIndex& index(Device& device) const;
  const BrickIndex* index_if_made() const { return index_.if_made(); }

 private:
  VolumeParts parts() const override { return VolumeParts(view()); }

  Once<BrickIndex> index_;
};

/// A volume of any array, which it shares if that is packed and on the device, and otherwise copies. The extent and
/// type in `info` are taken from the array. Throws Error or TooLarge.
std::shared_ptr<Volume> volume_of(Device& device, const Array& array, VolumeInfo info = {});

}  // namespace inkvis
