// Samples in a device's memory, with their geometry.
#pragma once

#include "engine/any_volume.hpp"
#include "engine/label_table.hpp"
#include "inkvis/analysis/brick_index.hpp"
#include "inkvis/analysis/foreign_values.hpp"
#include "inkvis/core/array.hpp"
#include "inkvis/core/mesh.hpp"

namespace inkvis {

class Volume;

/// It never changes once it is shared, so any thread may use it.
using SharedVolume = std::shared_ptr<const Volume>;

/// What colours meshes: another array of the same file, or another volume.
struct ColourArray {
  SharedVolume volume;
  /// From the main volume's indices to this one's; half a sample between points and cells.
  Float3 shift;
  Range bulk;
  /// Whether all its values are the same.
  bool is_uniform = false;
  /// Set for another volume, in place of `shift`.
  std::shared_ptr<const ResidentForeignValues> foreign;

  /// Vertices hold their values less this, so that float32 resolves a narrow range far from zero.
  double centre() const { return bulk.at(0.5); }
  /// Writes those values. On a GPU it only enqueues that.
  void sample(Device& device, const MeshSpan& mesh, float* values) const;
};

/// Copies share the samples.
class Volume final : public AnyVolume {
 public:
  /// Packed, and as `info` describes them.
  Array samples;
  /// The words of `info.hidden_cells`, in the device's memory.
  std::shared_ptr<const Buffer> hidden_words;
  /// Set for a label map, whose samples are then places in it. Where labels overlap, they go on in further planes.
  std::shared_ptr<const LabelTable> labels;
  std::vector<Array> further_planes;
  std::optional<ColourArray> colour;
  /// What an overview stands in for.
  std::optional<VolumeInfo> unbinned;
  /// `info` and `unbinned` as the file has them, before the input has placed them.
  VolumeInfo unplaced;
  std::optional<VolumeInfo> unplaced_unbinned;

  VolumeView view() const { return {samples.data, info.type, info.extent, info.rescale}; }
  /// That, and any further ones.
  std::vector<VolumeView> planes() const;
  const VolumeInfo& full_info() const { return unbinned ? *unbinned : info; }
  /// Its words are null if no cell is hidden.
  BitGridView hidden_cells() const { return {hidden_words ? hidden_words->as<uint32_t>() : nullptr, info.extent}; }
  /// For titles: the last part of the path.
  std::string name() const;

  const BrickIndex& index(Device& device) const;
  const BrickIndex* index_if_made() const { return index_->if_made(); }

 private:
  VolumeParts parts() const override { return VolumeParts(view()); }

  std::shared_ptr<Once<BrickIndex>> index_ = std::make_shared<Once<BrickIndex>>();
};

/// The last part of a path.
std::string short_name(const std::string& file);

/// A volume of any array, which it shares if that is packed and on the device, and otherwise copies. The extent and
/// type in `info` are taken from the array. Throws Error or TooLarge.
std::shared_ptr<Volume> volume_of(Device& device, const Array& array, VolumeInfo info = {});

}  // namespace inkvis
