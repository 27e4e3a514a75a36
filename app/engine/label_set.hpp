// The whole job for a label map: each label's surface, with its measurements.
#pragma once

#include "engine/load.hpp"
#include "engine/prepare.hpp"
#include "inkvis/labels/shells.hpp"
#include "inkvis/labels/voxels.hpp"
#include "inkvis/mesh/simplifying.hpp"

namespace inkvis {

/// Equal extractions from one map give equal surfaces.
struct LabelExtraction {
  /// In the map's sample indices. Labels are closed on its faces.
  std::optional<Box> box;
  int smoothing = kLabelSmoothing;
  SimplifyGoal simplifying;
  bool operator==(const LabelExtraction&) const = default;
};

/// Another volume's mean over each label, by its number. It is NaN where that has no value at any of the voxels.
using LabelMeans = std::vector<double>;

/// It never changes once it is shared.
struct LabelSet {
  Input input;
  LabelExtraction extraction;
  VolumeInfo info;
  /// All that were read.
  std::vector<std::string> files;
  std::shared_ptr<const LabelTable> table;
  /// Above 1 if it was made of an overview.
  Overview overview;

  /// In the memory of that device, which is an ordinal or kHost.
  Shells shells{host_memory()};
  int device = kHost;
  /// These three go by number. The last is empty unless it was asked for.
  std::vector<uint64_t> voxels;
  std::vector<LabelMeasures> measures;
  LabelMeans means;
  /// If it was simplified, how far a wall has moved at most, in world units.
  std::optional<double> deviation;

  std::string backend;
  bool streamed = false;
  /// Of making the walls.
  double milliseconds = 0;
  std::vector<std::string> notes;
};
using SharedLabelSet = std::shared_ptr<const LabelSet>;

/// As naming_file_of. What finishes and draws meshes does not know that they are labels, which have no level to change.
template <class Work>
auto for_labels_of(const Input& input, Work work) try {
  return naming_file_of(input, work);
} catch (TooLarge& error) {
  if (error.shortage().kind == Shortage::Kind::mesh) error.set_kind(Shortage::Kind::labels);
  throw;
}

/// `values` may be null, and gives the means otherwise. Work that does not fit on the device moves to the host. The
/// first takes an overview as it is, and the second streams a map that does not fit. Both throw Error, TooLarge or
/// Cancelled.
LabelSet make_labels(Device& device, const Volume& map, const LabelExtraction& extraction, const Volume* values,
                     Progress& progress);
LabelSet make_labels(Device& device, const Opened& opened, const LabelExtraction& extraction, const Volume* values,
                     Progress& progress);

struct LabelsWithMeans {
  LabelSet set;
  VolumeInfo of_values;
};
/// The same with the means of `values`, whose files the set lists too. Those are not streamed: where they do not fit
/// beside the work, the means are found in the host's memory.
LabelsWithMeans make_labels_with_means(Device& device, const Opened& opened, const LabelExtraction& extraction,
                                       const Opened& values, Progress& progress);

LabelMeans means_over(Device& device, const Volume& map, const std::optional<Box>& box, const Volume& values);

}  // namespace inkvis
