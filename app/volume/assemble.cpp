#include "volume/assemble.hpp"

#include <atomic>

#include "inkvis/core/progress.hpp"
#include "volume/io/parallel.hpp"

namespace inkvis::io {
namespace {

/// Rows are read this much at a time, so that they are still in the cache when converted.
constexpr size_t kBandBytes = size_t{1} << 20;
/// A task takes whole slices of about this much input, or less where that would leave cores idle.
constexpr size_t kTaskBytes = size_t{16} << 20;
/// Below this, threads do not pay.
constexpr size_t kSmallBytes = size_t{256} << 10;

template <size_t Size>
void copy_lane(const std::byte* in, size_t lanes, size_t count, std::byte* out) {
  for (size_t i = 0; i < count; ++i) memcpy(out + i * Size, in + i * lanes * Size, Size);
}

/// Integers are rounded to the nearest.
void store(std::span<const double> values, double divisor, SampleType type, std::byte* out) {
  visit_type(type, [&]<class T>(T) {
    T* samples = reinterpret_cast<T*>(out);
    for (const double value : values) {
      const double mean = value / divisor;
      *samples++ = static_cast<T>(std::is_integral_v<T> ? mean + std::copysign(0.5, mean) : mean);
    }
  });
}

/// What the threads share.
struct SharedState {
  const RowSource& source;
  const Subset& subset;
  Progress& progress;
  /// The source's samples that are used.
  Extent taken = subset.info.extent * subset.bin;
  std::atomic<uint64_t> rows_done{0};
  std::atomic<bool> rounded{false};
};

/// One thread's readers and scratch memory.
class Worker {
 public:
  explicit Worker(SharedState& shared) : shared_(shared), source_(shared.source), subset_(shared.subset) {
    const int first = subset_.component.value_or(0);
    const int count = subset_.component ? 1 : source_.components;
    for (int plane = 0; plane < (source_.planar ? count : 1); ++plane) {
      readers_.push_back(source_.open(source_.planar ? first + plane : 0));
      readers_.back()->narrow_to({subset_.low, subset_.low + shared.taken - Int3{1, 1, 1}});
    }
    first_value_ = static_cast<size_t>(subset_.low.x) * source_.lanes + source_.first_lane;
    if (!source_.planar) first_value_ += static_cast<size_t>(first) * source_.lane_step;
    band_rows_ = static_cast<int>(std::clamp<size_t>(kBandBytes / (row_bytes_ * readers_.size()), 1, shared.taken.y));
  }

  /// Writes slice `z` of the result.
  void fill(int z, std::byte* out) {
    if (subset_.bin != Int3{1, 1, 1}) {
      subset_.takes_middle ? take_middles(z, out) : average(z, out);
    } else {
      subset_.converts ? convert(z, out) : copy(z, out);
    }
  }

  void finish() {
    for (const auto& reader : readers_) reader->finish();
  }

 private:
  /// Calls `use(rows, y)` for each band of the taken slice `z`, where `y` counts taken rows.
  template <class Use>
  void for_bands(int z, Use use) {
    for (int y = 0; y < shared_.taken.y; y += band_rows_) {
      const Rows rows{subset_.low.z + z, subset_.low.y + y, std::min(band_rows_, shared_.taken.y - y)};
      use(rows, y);
      const uint64_t done = shared_.rows_done += rows.count;
      shared_.progress.report(static_cast<double>(done) / shared_.taken.y / shared_.taken.z);
    }
  }

  /// Calls `use(first, y)` with the first wanted value of each row of the taken slice `z`.
  template <class Use>
  void for_rows(int z, Use use) {
    band_.reserve(plane_bytes() * readers_.size());
    for_bands(z, [&](Rows rows, int y) {
      for (size_t i = 0; i < readers_.size(); ++i) readers_[i]->read(rows, band_.data() + i * plane_bytes());
      for (int i = 0; i < rows.count; ++i) use(band_.data() + i * row_bytes_ + first_value_ * value_size_, y + i);
    });
  }

  size_t plane_bytes() const { return row_bytes_ * band_rows_; }

  void copy_values(const std::byte* in, size_t lanes, size_t count, std::byte* out) const {
    (value_size_ == 1   ? copy_lane<1>
     : value_size_ == 2 ? copy_lane<2>
     : value_size_ == 4 ? copy_lane<4>
                        : copy_lane<8>)(in, lanes, count, out);
  }

  void copy(int z, std::byte* out) {
    if (row_bytes_ == out_row_bytes_) {
      for_bands(z, [&](Rows rows, int y) { readers_[0]->read(rows, out + y * row_bytes_); });
      return;
    }
    for_rows(z, [&](const std::byte* first, int y) {
      if (source_.lanes == 1) {
        memcpy(out + y * out_row_bytes_, first, out_row_bytes_);
      } else {
        copy_values(first, source_.lanes, shared_.taken.x, out + y * out_row_bytes_);
      }
    });
  }

  void convert(int z, std::byte* out) {
    for_rows(z, [&](const std::byte* first, int y) { put(values_of(first, y, z), out + y * out_row_bytes_); });
  }

  void take_middles(int z, std::byte* out) {
    const Int3 bin = subset_.bin, middle = (bin - Int3{1, 1, 1}) / 2;
    const size_t width = subset_.info.extent.x, lanes = source_.lanes;
    const int slice = z * bin.z + middle.z;
    sums_.resize(width);
    for_rows(slice, [&](const std::byte* first, int y) {
      if (y % bin.y != middle.y) return;
      std::byte* row = out + y / bin.y * out_row_bytes_;
      if (!subset_.converts) return copy_values(first + middle.x * lanes * value_size_, lanes * bin.x, width, row);
      const std::span<const double> values = values_of(first, y, slice);
      for (size_t x = 0; x < width; ++x) sums_[x] = values[x * bin.x + middle.x];
      put(sums_, row);
    });
    shared_.rows_done += static_cast<uint64_t>(shared_.taken.y) * (bin.z - 1);
  }

  void average(int z, std::byte* out) {
    const Int3 bin = subset_.bin;
    const size_t width = subset_.info.extent.x;
    sums_.assign(width * subset_.info.extent.y, 0);
    for (int slice = z * bin.z; slice < (z + 1) * bin.z; ++slice) {
      for_rows(slice, [&](const std::byte* first, int y) {
        const double* value = values_of(first, y, slice).data();
        for (double& total : std::span(sums_).subspan(y / bin.y * width, width)) {
          for (int i = 0; i < bin.x; ++i) total += *value++;
        }
      });
    }
    store(sums_, static_cast<double>(sample_count(bin)), subset_.info.type, out);
  }

  /// Whether the rows of doubles hold the bits of 64-bit ids, on which no arithmetic may be done.
  bool keeps_bits() const { return subset_.info.wide_integers != WideIntegers::none; }

  void put(std::span<const double> values, std::byte* out) const {
    if (!keeps_bits()) return store(values, 1, subset_.info.type, out);
    std::memcpy(out, values.data(), values.size_bytes());
  }

  /// One row of the chosen component, or of the magnitude. Hidden samples become NaN, or the id 0.
  std::span<const double> values_of(const std::byte* first, int y, int z) {
    read_component(first, z, values_);
    if (const BitGrid* hidden = source_.hidden_samples.get()) {
      for (int x = 0; x < shared_.taken.x; ++x) {
        if ((*hidden)[subset_.low - source_.hidden_low + Int3{x, y, z}]) values_[x] = keeps_bits() ? 0 : NAN;
      }
    }
    if (subset_.component) return values_;
    for (double& value : values_) value *= value;
    const size_t component_step = source_.planar ? plane_bytes() : value_size_ * source_.lane_step;
    for (int component = 1; component < source_.components; ++component) {
      read_component(first + component * component_step, z, other_values_);
      for (size_t i = 0; i < values_.size(); ++i) values_[i] += other_values_[i] * other_values_[i];
    }
    for (double& value : values_) value = std::sqrt(value);
    return values_;
  }

  void read_component(const std::byte* first, int z, std::vector<double>& values) {
    values.resize(shared_.taken.x);
    if (keeps_bits())
      return copy_values(first, source_.lanes, values.size(), reinterpret_cast<std::byte*>(values.data()));
    if (!to_doubles(source_.type, first, source_.lanes, values)) shared_.rounded = true;
    if (!subset_.applies_rescale) return;
    const auto& slices = source_.slice_rescales;
    const Rescale rescale = slices.empty() ? source_.info.rescale : slices[subset_.low.z + z];
    for (double& value : values) value = rescale.to_value(value);
  }

  SharedState& shared_;
  const RowSource& source_;
  const Subset& subset_;
  size_t value_size_ = size_of(source_.type);
  size_t row_bytes_ = source_.row_bytes();
  size_t out_row_bytes_ = size_of(subset_.info.type) * subset_.info.extent.x;
  size_t first_value_ = 0;
  int band_rows_ = 1;
  std::vector<std::unique_ptr<RowReader>> readers_;
  Buffer band_;
  std::vector<double> values_, other_values_, sums_;
};

}  // namespace

struct Assembler::State {
  SharedState shared;
  std::vector<std::optional<Worker>> workers;
  int next = 0;
};

Assembler::Assembler(const RowSource& source, const Subset& subset, Progress& progress)
    : state_(new State{{source, subset, progress}}) {}

Assembler::~Assembler() = default;

void Assembler::read(int first, int count, const Layers& layers) {
  auto& [shared, workers, next] = *state_;
  const VolumeInfo& result = shared.subset.info;
  const size_t slice_rows = static_cast<size_t>(shared.taken.y) * shared.subset.bin.z;
  const size_t slice_bytes = product({shared.source.row_bytes(), slice_rows});
  const size_t slices = count;
  const size_t cores = slice_bytes < kSmallBytes / slices ? 1 : std::min(usable_cores(), shared.source.most_readers);
  const size_t per_task = std::max<size_t>(1, std::min(kTaskBytes / slice_bytes, slices / (4 * cores)));

  // Readers only go forward. They also start again after a call that failed.
  if (first < std::exchange(next, kMaxAxis + 1)) workers.clear();
  if (workers.empty()) workers = std::vector<std::optional<Worker>>(usable_cores());
  shared.rows_done = first * slice_rows;
  shared.progress.report(static_cast<double>(first) / result.extent.z);
  run_tasks(divide_up(slices, per_task), std::min(cores, workers.size()), [&](size_t task, size_t index) {
    std::optional<Worker>& worker = state_->workers[index];
    if (!worker) worker.emplace(state_->shared);
    for (size_t z = task * per_task; z < std::min(slices, (task + 1) * per_task); ++z)
      worker->fill(first + static_cast<int>(z), layers(first + static_cast<int>(z)));
  });
  for (std::optional<Worker>& worker : workers) {
    if (worker && first + count == result.extent.z) worker->finish();
  }
  next = first + count;
}

bool Assembler::has_rounded() const { return state_->shared.rounded; }

}  // namespace inkvis::io
