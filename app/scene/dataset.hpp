// A loaded volume in a back end's memory, with all that is derived from it once.
#pragma once

#include <memory>

#include "inkvis/analysis/statistics.hpp"
#include "inkvis/backend/backend.hpp"
#include "inkvis/core/progress.hpp"
#include "scene/builtin.hpp"
#include "volume/volume.hpp"

namespace inkvis {

/// The array that colours meshes.
struct ColourArray {
  Volume volume;
  /// From the main volume's indices to this one's; half a sample between points and cells.
  Float3 shift;
  Range bulk;
  /// Whether all its values are the same.
  bool is_uniform = false;

  /// Vertices hold their values less this, so that float32 resolves a narrow range far from zero.
  double centre() const { return bulk.at(0.5); }
};

/// What the values suggest, once padding, hot pixels and a mask's zeros are set aside.
struct SuggestedLevels {
  /// Shows the object in most data.
  double first = 0;
  double otsu = 0;
};

/// Never changes once loaded, so threads share it freely.
struct Dataset : Volume {
  Source source;
  std::optional<BrickIndex> index;
  /// The words of `info.hidden_cells`, in the back end's memory.
  Buffer hidden_words;
  /// Without padding and hidden samples.
  Statistics statistics;
  /// The values without their rarest extremes; never empty.
  Range bulk;
  /// Set for a dataset that is to be shown; the others work them out when asked.
  std::optional<SuggestedLevels> levels;
  std::optional<ColourArray> colour;
  /// Above 1 where the window shows a binned stand-in for a volume that does not fit.
  int overview_bin = 1;
  /// What an overview stands in for.
  std::optional<VolumeInfo> unbinned;

  const VolumeInfo& full_info() const { return unbinned ? *unbinned : info; }
  /// Its words are null if no cell is hidden.
  BitGridView hidden_cells() const { return {hidden_words.as<uint32_t>(), info.extent}; }
  bool is_ct() const;
  /// Whether values lie about evenly on both sides of zero, as an orbital's do.
  bool is_signed() const;
  /// For titles: the last part of the path.
  std::string name() const;
};

using SharedDataset = std::shared_ptr<const Dataset>;

/// With the file's name in front, unless it is there already.
TooLarge naming(const Source& source, const TooLarge& error);

/// Describes the samples as a blur leaves them.
void describe_blurred(VolumeInfo& info);

/// Moves the geometry into `space`, noting any assumption.
void apply_space(VolumeInfo& info, Space space);

/// What loading would give, without loading.
VolumeInfo describe_source(const Source& source, Progress& progress);

/// In samples along each axis.
Double3 denoising_sigmas(const Source& source, const VolumeInfo& info);

/// The back end's memory that loading and extracting a volume take, the mesh aside.
uint64_t working_bytes(const VolumeInfo& info, const Source& source);

/// Throws Error, Cancelled, or TooLarge: before reading any samples, if they would need more than `room`.
std::shared_ptr<Dataset> load_dataset(Backend& backend, const Source& source, Progress& progress,
                                      uint64_t room = UINT64_MAX);

}  // namespace inkvis
