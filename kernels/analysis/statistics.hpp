// The range, moments and histogram of a volume's finite values, in rescaled units.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "inkvis/core/interval.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Bins of equal width from `low`. Values outside them are left out.
struct Histogram {
  double low = 0;
  double bin_width = 1;
  std::vector<uint64_t> counts;

  double high() const { return value_at(static_cast<double>(counts.size())); }
  double value_at(double bin) const { return low + bin * bin_width; }
};

struct Statistics {
  uint64_t finite = 0;
  double minimum = 0;
  double maximum = 0;
  double mean = 0;
  double deviation = 0;
  /// Covers the range. For integer samples, every bin holds equally many stored values.
  Histogram histogram;
  /// How many finite samples were left out by `VolumeParts::within` and `without`. All the above is of the others.
  uint64_t left_out = 0;

  /// Of the values, to the nearest bin.
  double share_from(double value) const;
  /// Of the values, in the bin that holds `value`.
  double share_at(double value) const;
};

inline constexpr int kHistogramBins = 1024;

/// A volume, whole or in parts. Each call of `visit` passes every slice to `use` once and in order, in the device's
/// memory. No statistic depends on where the parts are cut.
struct VolumeParts {
  using Use = std::function<void(const VolumeView&)>;

  explicit VolumeParts(const VolumeView& whole) : visit([whole](const Use& use) { use(whole); }) {}
  explicit VolumeParts(std::function<void(const Use&)> in_parts) : visit(std::move(in_parts)) {}

  std::function<void(const Use&)> visit;
  /// Statistics count only the rescaled values that are within the one, and not in the other.
  Interval within;
  Interval without = Interval::empty();
  /// Set where other processes visit later or earlier slices, of which the first process has some. Each passes its own
  /// bytes, and gets those of all in their order.
  std::function<std::vector<std::byte>(std::span<const std::byte>)> pool;

  /// What all processes have found, given what this one has.
  template <class T>
  std::vector<T> pooled(std::vector<T> own) const {
    if (!pool) return own;
    const std::vector<std::byte> bytes = pool(std::as_bytes(std::span(own)));
    own.resize(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(own)).begin());
    return own;
  }
};

Statistics measure_values(Device& device, const VolumeView& volume);
Statistics measure_values(Device& device, const VolumeParts& volume);

/// The least finite value with at least `share` of them at or below it.
double value_at_share(Device& device, const VolumeView& volume, const Statistics& statistics, double share);
double value_at_share(Device& device, const VolumeParts& volume, const Statistics& statistics, double share);

/// The edge between bins that best splits the values in two classes, after Otsu, 1979.
double otsu_level(const Histogram& histogram);

}  // namespace inkvis
