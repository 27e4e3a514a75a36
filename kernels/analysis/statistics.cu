#include "inkvis/analysis/statistics.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <numeric>

#include "inkvis/analysis/tally.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

using namespace tally;

Interval stored(Interval values, Rescale rescale) {
  if (values.low > values.high) return values;
  const auto end = [&](double value) {
    const double sample =
        std::abs(value) == DBL_MAX ? value * std::copysign(1, rescale.slope) : rescale.to_sample(value);
    return std::clamp(sample, -DBL_MAX, DBL_MAX);
  };
  return {std::min(end(values.low), end(values.high)), std::max(end(values.low), end(values.high))};
}

/// An item is one of the shares of one slice.
template <class T>
struct SummariseShare {
  /// Of the first slice.
  SummariseRun<T> run;
  uint64_t runs, shares;
  Summary* results;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t slice = item / shares;
    detail::ReduceShare<Summary, SummariseRun<T>> reduce{run, runs, shares, results + slice * shares};
    reduce.body.samples += slice * run.size;
    reduce(item - slice * shares);
  }
};

struct JoinShares {
  const Summary* results;
  uint64_t shares;
  Summary* slices;

  INKVIS_HD void operator()(uint64_t slice) const {
    Summary all;
    for (uint64_t share = 0; share < shares; ++share) all = all + results[slice * shares + share];
    slices[slice] = all;
  }
};

/// Each slice is summed by itself, in an order that only its size decides.
template <class T>
void summarise_slices(Device& device, SummariseRun<T> run, uint64_t count, std::vector<Summary>& slices) {
  const uint64_t runs = run.runs();
  const uint64_t shares =
      device.on_gpu() ? std::clamp<uint64_t>(runs / 512, 1, 32) * 32 : std::clamp<uint64_t>(runs / 1024, 1, 64);
  const uint64_t batch = std::min(count, (device.on_gpu() ? 1 << 18 : 1 << 11) / shares);
  auto* results = device.temporary().reserve_for<Summary>(batch * (shares + 1));
  for (uint64_t left = count; left > 0; left -= std::min(batch, left), run.samples += left > 0 ? batch * run.size : 0) {
    const uint64_t own = std::min(batch, left);
    for_each(device, "summarise values", own * shares, SummariseShare<T>{run, runs, shares, results});
    for_each(device, "summarise slices", own, JoinShares{results, shares, results + own * shares});
    std::ranges::copy(device.download(results + own * shares, own), std::back_inserter(slices));
  }
}

Summary total_of(const VolumeParts& volume, std::vector<Summary> slices) {
  Summary all;
  for (const Summary& slice : volume.pooled(std::move(slices))) all = all + slice;
  return all;
}

void summarise(Device& device, const VolumeView& part, SampleFilter filter, Binning binning, int bin,
               std::vector<Summary>& slices) {
  visit_type(part.type, [&]<class T>(T) {
    const SummariseRun<T> run{Samples<T>(part).data, sample_count({part.extent.x, part.extent.y, 1}),
                              FilterOf<T>(filter), BinOf<T>(binning), bin};
    summarise_slices(device, run, part.extent.z, slices);
  });
}

#ifdef __CUDACC__
constexpr int kThreads = 256;
/// A GPU changes to more urgent work only between blocks, so each is short.
constexpr uint64_t kBlockSamples = 1 << 16;

template <class T>
__global__ void __launch_bounds__(kThreads)
    count_bins(const T* samples, uint64_t size, FilterOf<T> filter, BinOf<T> bin_of, uint64_t* counts) {
  __shared__ uint32_t block_counts[kHistogramBins];
  for (uint32_t bin = threadIdx.x; bin < kHistogramBins; bin += kThreads) block_counts[bin] = 0;
  __syncthreads();
  const T* own = samples + blockIdx.x * kBlockSamples;
  const auto count = static_cast<uint32_t>(lesser(size - blockIdx.x * kBlockSamples, uint64_t{kBlockSamples}));
  for (uint32_t i = threadIdx.x; i < count; i += kThreads) {
    if (const T sample = read_only(own + i); filter.holds(sample)) atomicAdd(&block_counts[bin_of(sample)], 1);
  }
  __syncthreads();
  for (uint32_t bin = threadIdx.x; bin < kHistogramBins; bin += kThreads) {
    if (block_counts[bin] != 0) atomic_add(counts + bin, uint64_t{block_counts[bin]});
  }
}
#endif

template <class T>
void count_as(Device& device, const T* samples, uint64_t size, FilterOf<T> filter, BinOf<T> bin_of, uint64_t* counts) {
#ifdef __CUDACC__
  if (cuda::Queue* queue = device.queue()) {
    return queue->launch("histogram", count_bins<T>, divide_up(size, kBlockSamples), kThreads, samples, size, filter,
                         bin_of, counts);
  }
#endif
  device.parallel_for(size, [=](uint64_t begin, uint64_t end) {
    // The last is for the samples that do not count.
    std::array<uint64_t, kHistogramBins + 1> own{};
    const auto place_of = [filter, bin_of](T sample) {
      const bool holds = filter.holds(sample);
      const int bin = bin_of(holds ? sample : filter.within.low);
      return holds ? bin : kHistogramBins;
    };
    constexpr int kStretch = 32;
    for (; begin + kStretch <= end; begin += kStretch) {
      // Counting one bin again and again is slow, and is what a background asks for.
      if (is_flat<kStretch>(samples + begin)) {
        own[place_of(samples[begin])] += kStretch;
        continue;
      }
      std::array<int, kStretch> places;
      for (int i = 0; i < kStretch; ++i) places[i] = place_of(samples[begin + i]);
      for (const int place : places) ++own[place];
    }
    for (; begin < end; ++begin) ++own[place_of(samples[begin])];
    for (int bin = 0; bin < bin_of.bins(); ++bin) atomic_add(counts + bin, own[bin]);
  });
}

std::vector<uint64_t> count(Device& device, const VolumeParts& volume, SampleFilter filter, Binning binning) {
  const Buffer counts = device.upload(std::vector<uint64_t>(kHistogramBins));
  volume.visit([&](const VolumeView& part) {
    visit_type(part.type, [&]<class T>(T) {
      count_as(device, Samples<T>(part).data, sample_count(part.extent), FilterOf<T>(filter), BinOf<T>(binning),
               counts.as<uint64_t>());
    });
    device.wait();
  });
  const std::vector<uint64_t> pooled = volume.pooled(device.download(counts.as<uint64_t>(), binning.bins));
  std::vector<uint64_t> all(binning.bins);
  for (size_t i = 0; i < pooled.size(); ++i) all[i % all.size()] += pooled[i];
  return all;
}

Binning spread_over(Interval range, SampleType type) {
  if (is_integer(type) || range.low == range.high) {
    const double values = range.high - range.low + 1;
    const double width = std::ceil(values / kHistogramBins);
    return {(range.low - 0.5) / 2, 2 / width, static_cast<int>(std::ceil(values / width))};
  }
  return {range.low / 2, lesser(kHistogramBins / (range.high / 2 - range.low / 2), DBL_MAX), kHistogramBins};
}

/// The first pass over a volume, which also learns how its samples are stored.
struct Overall {
  Summary summary;
  SampleType type{};
  Rescale rescale;
  SampleFilter filter;
};

Overall overall_of(Device& device, const VolumeParts& volume) {
  Overall own;
  std::vector<Summary> slices;
  volume.visit([&](const VolumeView& part) {
    own = {{}, part.type, part.rescale, {stored(volume.within, part.rescale), stored(volume.without, part.rescale)}};
    summarise(device, part, own.filter, {}, 0, slices);
  });
  Overall all = volume.pooled(std::vector{own})[0];
  all.summary = total_of(volume, std::move(slices));
  return all;
}

}  // namespace

double Statistics::share_from(double value) const {
  const double bin =
      std::clamp<double>(std::round((value - histogram.low) / histogram.bin_width), 0, histogram.counts.size());
  const uint64_t count = std::reduce(histogram.counts.begin() + static_cast<int64_t>(bin), histogram.counts.end());
  return static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(finite, 1));
}

double Statistics::share_at(double value) const {
  if (value < minimum || value > maximum) return 0;
  const double bin = std::clamp<double>((value - histogram.low) / histogram.bin_width, 0, histogram.counts.size() - 1);
  return static_cast<double>(histogram.counts[static_cast<size_t>(bin)]) /
         static_cast<double>(std::max<uint64_t>(finite, 1));
}

Statistics measure_values(Device& device, const VolumeView& volume) {
  return measure_values(device, VolumeParts(volume));
}

Statistics measure_values(Device& device, const VolumeParts& volume) {
  const auto [all, type, rescale, filter] = overall_of(device, volume);
  if (all.count == 0) return {.histogram = {0, 1, {0}}, .left_out = all.left_out};

  const auto size = static_cast<double>(all.count);
  const double variance = std::max(all.squares / size - (all.sum / size) * (all.sum / size), 0.0);
  Statistics result{all.count, rescale.to_value(all.low), rescale.to_value(all.high),
                    rescale.to_value(all.low + all.sum / size), std::sqrt(variance) * std::abs(rescale.slope)};

  result.left_out = all.left_out;
  const Binning binning = spread_over({all.low, all.high}, type);
  Histogram& histogram = result.histogram;
  histogram = {rescale.to_value(binning.half_low * 2), 2 / binning.bins_per_half * rescale.slope,
               count(device, volume, filter, binning)};
  if (rescale.slope < 0) {
    std::swap(result.minimum, result.maximum);
    std::reverse(histogram.counts.begin(), histogram.counts.end());
    histogram.low = histogram.high();
    histogram.bin_width = -histogram.bin_width;
  }
  return result;
}

double value_at_share(Device& device, const VolumeView& volume, const Statistics& statistics, double share) {
  return value_at_share(device, VolumeParts(volume), statistics, share);
}

double value_at_share(Device& device, const VolumeParts& volume, const Statistics& statistics, double share) {
  if (statistics.finite == 0) return 0;
  const auto wanted = static_cast<uint64_t>(std::ceil(share * static_cast<double>(statistics.finite) - 1e-6));
  uint64_t rank = std::clamp<uint64_t>(wanted, 1, statistics.finite) - 1;
  const Overall overall = overall_of(device, volume);
  if (overall.rescale.slope < 0) rank = statistics.finite - 1 - rank;

  // Narrows to the bin that holds the rank, until that bin holds one value.
  Summary range = overall.summary;
  while (range.low < range.high) {
    const SampleFilter filter{{range.low, range.high}, overall.filter.without};
    const Binning binning = spread_over(filter.within, overall.type);
    const std::vector<uint64_t> counts = count(device, volume, filter, binning);
    int bin = 0;
    for (; rank >= counts[bin]; ++bin) rank -= counts[bin];
    if (counts[bin] == range.count) break;  // Subnormals too close for bins to separate.
    std::vector<Summary> slices;
    volume.visit([&](const VolumeView& part) { summarise(device, part, filter, binning, bin, slices); });
    range = total_of(volume, std::move(slices));
  }
  return overall.rescale.to_value(range.low);
}

double otsu_level(const Histogram& histogram) {
  double total = 0;
  double total_moment = 0;
  for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    total += static_cast<double>(histogram.counts[bin]);
    total_moment += static_cast<double>(histogram.counts[bin] * bin);
  }
  // Empty bins make a run of equally good splits; its middle is taken.
  size_t first_best = histogram.counts.size() / 2;
  size_t last_best = first_best;
  double best = 0;
  double below = 0;
  double moment = 0;
  for (size_t split = 1; split < histogram.counts.size(); ++split) {
    below += static_cast<double>(histogram.counts[split - 1]);
    moment += static_cast<double>(histogram.counts[split - 1] * (split - 1));
    if (below == 0 || below == total) continue;
    const double gap = moment / below - (total_moment - moment) / (total - below);
    const double between = below * (total - below) * gap * gap;
    if (between > best) first_best = split;
    if (between >= best) last_best = split;
    best = std::max(best, between);
  }
  const size_t split = (first_best + last_best) / 2;
  return histogram.value_at(static_cast<double>(split));
}

}  // namespace inkvis
