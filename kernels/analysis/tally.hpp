// What the statistics do with each sample. Only float64 samples take float64 arithmetic there.
#pragma once

#include "inkvis/core/difference.hpp"
#include "inkvis/core/divider.hpp"
#include "inkvis/core/interval.hpp"

namespace inkvis::tally {

/// Of the finite stored samples in a filter.
struct Summary {
  uint64_t count = 0;
  double low = DBL_MAX;
  double high = -DBL_MAX;
  /// Of the rises above `low`, so that a large offset does not cancel the spread.
  double sum = 0;
  double squares = 0;
  uint64_t left_out = 0;

  friend INKVIS_HD Summary operator+(const Summary& a, const Summary& b) {
    return b.low < a.low ? b.with_higher(a) : a.with_higher(b);
  }

  INKVIS_HD Summary with_higher(const Summary& other) const {
    const double shift = other.count == 0 ? 0 : other.low - low, lift = static_cast<double>(other.count) * shift;
    return {count + other.count,
            low,
            greater(high, other.high),
            sum + (other.sum + lift),
            squares + (other.squares + (lift + 2 * other.sum) * shift),
            left_out + other.left_out};
  }
};

/// Whether so many samples have the same bits. For the host.
template <int kCount, class T>
bool is_flat(const T* samples) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  return std::memcmp(samples, samples + 1, (kCount - 1) * sizeof(T)) == 0;
}

/// The stored samples that count.
struct SampleFilter {
  Interval within;
  Interval without;

  bool holds(double sample) const { return within.holds(sample) && !without.holds(sample); }
};

/// The finite samples in an interval.
template <class T>
struct Bounds {
  T low = std::numeric_limits<T>::max();
  T high = std::numeric_limits<T>::lowest();

  explicit Bounds(Interval interval = {}) {
    if (interval.low > low || interval.high < high) return;
    low = nearest_sample<T>(interval.low);
    high = nearest_sample<T>(interval.high);
    if constexpr (std::is_integral_v<T>) {
      if (low < interval.low) ++low;
      if (high > interval.high) --high;
    } else {
      if (low < interval.low) low = std::nextafter(low, T{INFINITY});
      if (high > interval.high) high = std::nextafter(high, T{-INFINITY});
    }
  }

  INKVIS_HD bool holds(T sample) const { return (sample >= low) & (sample <= high); }
};

template <class T>
struct FilterOf {
  Bounds<T> finite, within, without;

  explicit FilterOf(const SampleFilter& filter) : within(filter.within), without(filter.without) {}
  INKVIS_HD bool holds(T sample) const { return within.holds(sample) & !without.holds(sample); }
};

/// Bins of stored samples. Halving first keeps the widest float64 range finite. Those of integers have a whole width,
/// and start half way between two.
struct Binning {
  double half_low = -0.25;
  double bins_per_half = 2;
  int bins = 1;
};

template <class T>
class BinOf {
 public:
  explicit BinOf(const Binning& binning) : last_(binning.bins - 1) {
    if constexpr (std::is_integral_v<T>) {
      low_ = nearest_sample<T>(2 * binning.half_low + 0.5);
      by_width_ = Divider(static_cast<uint32_t>(std::round(2 / binning.bins_per_half)));
    } else {
      // The bins of a minute range are too many per unit for float32, unless the samples are made larger first.
      const double gain = sizeof(T) == sizeof(float) && binning.bins_per_half > 0x1p100 ? 0x1p64 : 1;
      scale_ = static_cast<T>(gain / 2);
      low_ = static_cast<T>(binning.half_low * gain);
      bins_per_unit_ = static_cast<T>(binning.bins_per_half / gain);
    }
  }

  INKVIS_HD int bins() const { return last_ + 1; }

  INKVIS_HD int operator()(T sample) const {
    if constexpr (std::is_integral_v<T>) {
      const uint32_t offset = static_cast<uint32_t>(int64_t{sample} - low_);
      return static_cast<int>(lesser<uint32_t>(by_width_.divide(offset), last_));
    } else {
      return static_cast<int>(clamped((sample * scale_ - low_) * bins_per_unit_, T{0}, static_cast<T>(last_)));
    }
  }

 private:
  int last_;
  T low_{}, scale_{}, bins_per_unit_{};
  Divider by_width_;
};

/// Sums a short run about its own least sample, which is exact for 8 and 16 bits, and only then widens the sums.
template <class T>
struct SummariseRun {
  /// So many runs are interleaved, so that a warp reads whole lines.
  static constexpr uint32_t kLanes = 32;
  static constexpr uint32_t kRun = 64;
#ifdef __CUDA_ARCH__
  static constexpr uint32_t kStride = kLanes;
#else
  /// A CPU is quicker on neighbours, and exact sums may be taken in any order.
  static constexpr uint32_t kStride = sizeof(T) <= 2 ? 1 : kLanes;
#endif

  const T* samples;
  uint64_t size;
  FilterOf<T> filter;
  BinOf<T> bin_of;
  /// Only this bin counts.
  int bin;

  uint64_t runs() const { return divide_up<uint64_t>(size, kLanes * kRun) * kLanes; }

  INKVIS_HD Summary operator()(uint64_t run) const {
    const uint64_t first = run / kStride * kStride * kRun + run % kStride;
    if (first >= size) return {};
    const T* own = samples + first;
    const auto length = static_cast<uint32_t>(lesser<uint64_t>(divide_up<uint64_t>(size - first, kStride), +kRun));
    if constexpr (kStride == 1) {
      const Summary all = of_all(own, length);
      if (counts_all(all)) return all;
      // The background that a filter leaves out is often most of a volume.
      if (all.low == all.high) return {.left_out = filter.holds(own[0]) ? 0 : length};
    }
    T low = filter.finite.high, high = filter.finite.low;
    uint32_t count = 0, left_out = 0;
    for (uint32_t i = 0; i < length; ++i) {
      const T sample = read_only(own + i * kStride);
      left_out += filter.finite.holds(sample) && !filter.holds(sample) ? 1 : 0;
      if (!counts(sample)) continue;
      ++count;
      low = lesser(low, sample);
      high = greater(high, sample);
    }
    if (count == 0) return {.left_out = left_out};

    // A power of two that keeps the squares of the largest and the smallest floats in range.
    using Sum = std::conditional_t<sizeof(T) <= 2, uint64_t, Difference<T>>;
    Sum scale = 1, sum = 0, squares = 0;
    if constexpr (std::is_same_v<T, float>) {
      const float reach = greater(std::fabs(low), std::fabs(high));
      scale = reach > 0x1p40F ? 0x1p-80F : reach < 0x1p-30F ? 0x1p80F : 1;
    }
    for (uint32_t i = 0; low < high && i < length; ++i) {
      const T sample = read_only(own + i * kStride);
      const Sum rise = counts(sample) ? rise_of(sample, low, scale) : 0;
      sum += rise;
      squares += rise * rise;
    }
    // NOLINTNEXTLINE(bugprone-integer-division): where the scale is an integer, it is 1.
    const auto unit = static_cast<double>(1 / scale);
    return summary_of(count, low, high, static_cast<double>(sum) * unit, static_cast<double>(squares) * unit * unit,
                      left_out);
  }

  /// With no filter, these loops vectorise. For 8 and 16 bits.
  INKVIS_HD Summary of_all(const T* own, uint32_t length) const {
    T low = own[0], high = own[0];
    for (uint32_t i = 0; i < length; ++i) {
      low = lesser(low, own[i]);
      high = greater(high, own[i]);
    }
    uint32_t sum = 0;
    std::conditional_t<sizeof(T) == 1, uint32_t, uint64_t> squares = 0;
    for (uint32_t i = 0; i < (low < high ? length : 0); ++i) {
      const uint32_t rise = static_cast<uint16_t>(own[i] - low);
      sum += rise;
      squares += rise * rise;
    }
    return summary_of(length, low, high, sum, static_cast<double>(squares));
  }

  INKVIS_HD bool counts_all(const Summary& all) const {
    const auto low = static_cast<T>(all.low), high = static_cast<T>(all.high);
    const bool misses =
        high < filter.without.low || low > filter.without.high || filter.without.low > filter.without.high;
    return misses && counts(low) && counts(high);
  }

  /// From the sums of the rises above `low` and of their squares.
  INKVIS_HD Summary summary_of(uint32_t count, T low, T high, double rises, double squares,
                               uint32_t left_out = 0) const {
    return {count, static_cast<double>(low), static_cast<double>(high), rises, squares, left_out};
  }

  INKVIS_HD bool counts(T sample) const {
    return filter.holds(sample) && (bin_of.bins() == 1 || bin_of(sample) == bin);
  }

  template <class Sum>
  INKVIS_HD static Sum rise_of(T sample, T low, [[maybe_unused]] Sum scale) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<Sum>(static_cast<uint32_t>(int64_t{sample} - low));
    } else {
      return sample * scale - low * scale;
    }
  }
};

}  // namespace inkvis::tally
