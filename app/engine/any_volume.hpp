// What a volume in memory and a streamed one have in common: a description, and all that its values tell.
#pragma once

#include "base/once.hpp"
#include "engine/extraction.hpp"
#include "engine/input.hpp"
#include "engine/overview.hpp"
#include "inkvis/analysis/statistics.hpp"
#include "volume/array_source.hpp"

namespace inkvis {

/// What the values suggest for showing a volume.
struct Survey {
  Statistics statistics;
  /// The values without their rarest extremes and hot pixels; never empty.
  Range bulk;
  /// These two set padding, hot pixels and a mask's zeros aside. The first shows the object in most data.
  double first_level = 0;
  double otsu_level = 0;
  bool is_ct = false;
  /// Whether values lie about evenly on both sides of zero, as an orbital's do.
  bool is_signed = false;
  /// Whether they lie in flat patches, as labels do.
  bool looks_like_labels = false;
};

/// Each thing that needs a pass over the samples is worked out on first use, on the device that is given, and kept.
class AnyVolume {
 public:
  virtual ~AnyVolume() = default;

  VolumeInfo info;
  Input input;
  /// Null for an array.
  SharedSource source;
  /// Set for a stand-in for a volume that does not fit.
  Overview overview;

  /// Without padding and hidden samples.
  const Statistics& statistics(Device& device) const;
  bool has_statistics() const { return findings_->statistics.if_made() != nullptr; }
  const Survey& survey(Device& device, Progress& progress) const;
  /// Only once it has been made, as it has for every volume that is shown.
  const Survey& survey() const;
  /// A level that is a value already needs no pass.
  double value_of(Level level, Device& device, Progress& progress) const;

  /// All that it was read from, which no output may replace.
  std::vector<std::string> files() const;

 protected:
  virtual VolumeParts parts() const = 0;

 private:
  struct Findings {
    Once<Statistics> statistics;
    Once<Survey> survey;
  };
  /// Copies of a volume have the same samples, and share it.
  std::shared_ptr<Findings> findings_ = std::make_shared<Findings>();
};

}  // namespace inkvis
