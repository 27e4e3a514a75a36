// Finds the labels among a map's samples, and gives them the small numbers that kernels want. Both use all cores.
#pragma once

#include <span>
#include <unordered_map>

#include <functional>
#include "volume/volume_info.hpp"

namespace inkvis {

/// For one plane of a map that was read with LoadOptions::as_labels.
class LabelValues {
 public:
  explicit LabelValues(const VolumeInfo& info) : info_(info) {}

  /// Notes the values in whole layers from `first_layer`. Throws Error at the first that is no whole number, and
  /// TooLarge if there are more than `most`.
  void collect(std::span<const std::byte> samples, int first_layer, size_t most);
  /// Those so far, but 0, in rising order.
  std::vector<LabelId> values() const;

  /// `number_of` is asked for each of those.
  void set_numbers(const std::function<uint32_t(LabelId)>& number_of);
  /// `type` is unsigned, and holds all the numbers. Throws Error at a sample that was not collected.
  void renumber(std::span<const std::byte> samples, SampleType type, std::byte* out) const;

 private:
  struct Entry {
    LabelId value;
    uint32_t number;
  };

  /// A sample, given its bits.
  double real_value(uint64_t bits) const;
  std::optional<LabelId> whole_value(uint64_t bits) const;

  VolumeInfo info_;
  /// By the samples' bits.
  std::unordered_map<uint64_t, Entry> entries_;
};

}  // namespace inkvis
