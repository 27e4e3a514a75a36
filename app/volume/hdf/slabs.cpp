#include "volume/hdf/slabs.hpp"

#include <atomic>

#include "volume/io/compression.hpp"
#include "volume/io/parallel.hpp"

namespace inkvis::io::hdf {
namespace {

constexpr int kTime = 0, kZ = 1, kY = 2, kX = 3, kComponent = 4;
/// A slab is whole layers of chunks within these sizes. Chunks too deep for that are decoded more than once.
constexpr uint64_t kLeastSlabBytes = uint64_t{8} << 20, kMostSlabBytes = uint64_t{192} << 20;

class SlabRows final : public RowReader {
 public:
  SlabRows(const Array& array, uint64_t step) : array_(array), step_(step), chunking_(array.data.chunking()) {
    if (chunking_.shape.size() != array.axes.size()) return;
    for (size_t i = 0; i < array.axes.size(); ++i) chunk_[array.axes[i]] = std::max<uint64_t>(chunking_.shape[i], 1);
  }

  void narrow_to(Box box) override {
    for (const auto& [axis, of_box] : {std::pair(kX, 0), {kY, 1}, {kZ, 2}}) {
      low_[axis] = box.low[of_box];
      high_[axis] = box.high[of_box] + 1;
    }
  }

  void read(Rows rows, std::byte* out) override {
    const auto z = static_cast<uint64_t>(rows.z);
    if (z < first_ || z >= end_) load(z);
    for (int i = 0; i < rows.count; ++i) {
      const std::span wanted(out + (i * array_.shape[kX] + low_[kX]) * pixel_bytes_, size_along(kX) * pixel_bytes_);
      memcpy(wanted.data(), in_slab(low_[kX], rows.y + i, z), wanted.size());
      if (big_endian_) swap_bytes(wanted, value_size_);
    }
  }

 private:
  std::vector<uint64_t> in_file(const Index5& index) const {
    std::vector<uint64_t> result(array_.axes.size());
    for (size_t i = 0; i < result.size(); ++i) result[i] = index[array_.axes[i]];
    return result;
  }

  uint64_t size_along(int axis) const { return high_[axis] - low_[axis]; }

  std::byte* in_slab(uint64_t x, uint64_t y, uint64_t z) const {
    return slab_.data() +
           (((z - first_) * size_along(kY) + y - low_[kY]) * size_along(kX) + x - low_[kX]) * pixel_bytes_;
  }

  void load(uint64_t z) {
    const size_t slice_bytes = checked_piece(product({pixel_bytes_, size_along(kX), size_along(kY)}));
    const uint64_t layers_end = divide_up(z + divide_up(kLeastSlabBytes, slice_bytes), chunk_[kZ]) * chunk_[kZ];
    first_ = z;
    end_ = std::min({layers_end, z + divide_up(kMostSlabBytes, slice_bytes), high_[kZ]});
    slab_.reserve((end_ - first_) * slice_bytes);
    const Index5 start{step_, first_, low_[kY], low_[kX]};
    const Index5 sizes{1, end_ - first_, size_along(kY), size_along(kX), size_along(kComponent)};
    if (chunking_.deflated && inflate_chunks(start, sizes)) return;
    array_.data.read(in_file(start), in_file(sizes), slab_.data());
  }

  /// Fills the slab. False if some chunk needs HDF5's own handling.
  bool inflate_chunks(const Index5& start, const Index5& sizes) {
    Index5 first_corner{}, counts{};
    for (const int axis : {kTime, kZ, kY, kX, kComponent}) {
      first_corner[axis] = start[axis] / chunk_[axis] * chunk_[axis];
      counts[axis] = divide_up(start[axis] + sizes[axis] - first_corner[axis], chunk_[axis]);
    }
    const size_t size = checked_piece(product({chunk_[0], chunk_[1], chunk_[2], chunk_[3], chunk_[4], value_size_}));
    const size_t workers = std::clamp<size_t>(kMostSlabBytes / 4 / size, 1, usable_cores());
    std::vector<Buffer> scratch(workers);
    std::atomic<bool> whole{true};
    run_tasks(counts[kZ] * counts[kY] * counts[kX] * counts[kComponent], workers, [&](size_t task, size_t worker) {
      Index5 corner = first_corner;
      for (const int axis : {kComponent, kX, kY, kZ}) {
        corner[axis] += task % counts[axis] * chunk_[axis];
        task /= counts[axis];
      }
      const auto stored = whole ? array_.data.stored_chunk(in_file(corner)) : std::vector<std::byte>();
      if (stored.empty()) {
        whole = false;
        return;
      }
      const BytesPointer plain = decompressed(in_memory(stored), Compression::wrapped_deflate);
      plain->require(size);
      plain->read(0, {scratch[worker].reserve_for<std::byte>(size), size});
      plain->verify();
      scatter(corner, scratch[worker].data(), size / value_size_);
    });
    return whole;
  }

  /// Copies the part of a chunk of `values` values that lies in the slab.
  void scatter(const Index5& corner, const std::byte* chunk, size_t values) const {
    const auto start_of = [&](int axis) { return std::max(corner[axis], low_[axis]); };
    const auto end_of = [&](int axis) { return std::min(corner[axis] + chunk_[axis], high_[axis]); };
    const uint64_t components = array_.shape[kComponent];
    // With all components in one chunk, a row is one run.
    const uint64_t pixels_a_run = chunk_[kComponent] == components ? end_of(kX) - start_of(kX) : 1;
    const uint64_t run = pixels_a_run * (end_of(kComponent) - corner[kComponent]);
    for (uint64_t z = std::max(corner[kZ], first_); z < std::min(end_of(kZ), end_); ++z) {
      for (uint64_t y = start_of(kY); y < end_of(kY); ++y) {
        const uint64_t row = ((step_ - corner[kTime]) * chunk_[kZ] + z - corner[kZ]) * chunk_[kY] + y - corner[kY];
        for (uint64_t x = start_of(kX); x < end_of(kX); x += pixels_a_run) {
          const uint64_t from = (row * chunk_[kX] + x - corner[kX]) * chunk_[kComponent];
          std::byte* to = in_slab(x, y, z) + corner[kComponent] * value_size_;
          if (chunking_.shuffled) {
            unshuffle(chunk + from, values, run, to);
          } else {
            memcpy(to, chunk + from * value_size_, run * value_size_);
          }
        }
      }
    }
  }

  /// Shuffling stores the first bytes of all `values` values, then the second bytes, and so on.
  void unshuffle(const std::byte* from, size_t values, size_t count, std::byte* to) const {
    for (size_t size = value_size_, byte = 0; byte < size; ++byte) {
      for (size_t i = 0; i < count; ++i) to[i * size + byte] = from[byte * values + i];
    }
  }

  Array array_;
  uint64_t step_;
  Object::Chunking chunking_;
  Index5 chunk_{1, 1, 1, 1, 1};
  bool big_endian_ = array_.data.is_big_endian();
  size_t value_size_ = size_of(*array_.data.type());
  size_t pixel_bytes_ = value_size_ * array_.shape[kComponent];
  /// The part that is wanted. It ends before `high_`.
  Index5 low_{}, high_ = array_.shape;
  /// The slices in `slab_`.
  uint64_t first_ = 0, end_ = 0;
  Buffer slab_;
};

}  // namespace

std::unique_ptr<RowReader> read_slabs(const Array& array, uint64_t step) {
  return std::make_unique<SlabRows>(array, step);
}

}  // namespace inkvis::io::hdf
