#include "volume/chunks/chunked_grid.hpp"

#include <atomic>

#include "volume/io/parallel.hpp"

namespace inkvis::io {
namespace {

/// For those who read a grid row by row.
constexpr uint64_t kRowsCacheBytes = uint64_t{64} << 20;
/// Larger tiles would only take longer to allocate.
constexpr uint64_t kAmpleTileBytes = uint64_t{64} << 20;

/// A stride of 0 repeats one value.
template <size_t kSize>
void gather_values(const std::byte* in, size_t stride, size_t count, std::byte* out) {
  if (stride == kSize) return void(memcpy(out, in, count * kSize));
  std::array<std::byte, kSize> value;
  memcpy(value.data(), in, kSize);
  for (size_t i = 0; stride == 0 && i < count; ++i) memcpy(out + i * kSize, value.data(), kSize);
  for (size_t i = 0; stride != 0 && i < count; ++i) memcpy(out + i * kSize, in + i * stride, kSize);
}

class ChunkRows final : public RowReader {
 public:
  ChunkRows(std::shared_ptr<const ChunkedGrid> grid, Extent extent, int component, const Progress& progress)
      : grid_(std::move(grid)), extent_(extent), component_(component), progress_(progress) {}

  void read(Rows rows, std::byte* out) override {
    const size_t row_bytes = size_of(grid_->array().type) * extent_.x, slice_bytes = row_bytes * extent_.y;
    if (rows.z < held_.low.z || rows.z > held_.high.z) {
      const int depth = grid_->chunk().z, fitting = static_cast<int>(divide_up(kRowsCacheBytes, slice_bytes));
      const int end = std::min({(rows.z / depth + 1) * depth, rows.z + fitting, extent_.z});
      held_ = {{0, 0, rows.z}, {extent_.x - 1, extent_.y - 1, end - 1}};
      grid_->read({held_, component_}, slices_, kRowsCacheBytes, progress_);
    }
    memcpy(out, slices_.data() + (rows.z - held_.low.z) * slice_bytes + rows.y * row_bytes, rows.count * row_bytes);
  }

 private:
  std::shared_ptr<const ChunkedGrid> grid_;
  Extent extent_;
  int component_;
  const Progress& progress_;
  Box held_{{}, {-1, -1, -1}};
  Buffer slices_;
};

}  // namespace

ChunkedGrid::ChunkedGrid(ChunkedArray array, Roles roles, uint64_t step)
    : array_(std::move(array)),
      chunk_bytes_(array_.chunk_bytes()),
      dimensions_{roles.space.x, roles.space.y, roles.space.z, roles.component},
      place_(array_.shape.size()) {
  size_t stride = size_of(array_.type);
  for (size_t i = array_.shape.size(); i-- > 0;) {
    const int dimension = static_cast<int>(array_.order.empty() ? i : array_.order[i]);
    const uint64_t side = array_.chunk[dimension];
    if (const size_t axis = std::ranges::find(dimensions_, dimension) - dimensions_.begin(); axis < 4) {
      sides_[axis] = side;
      strides_[axis] = stride;
    } else if (dimension == roles.time) {
      place_[dimension] = step / side;
      start_ = step % side * stride;
    }
    stride *= side;
  }
}

Extent ChunkedGrid::chunk() const {
  return lesser(Vec3<uint64_t>{sides_[0], sides_[1], sides_[2]}, Int3{kMaxAxis, kMaxAxis, kMaxAxis}.as<uint64_t>())
      .as<int32_t>();
}

void ChunkedGrid::scatter(const std::byte* values, const Four& corner, const Four& low, const Four& end,
                          const Target& target) const {
  const size_t size = size_of(array_.type), row_bytes = (end[0] - low[0]) * size;
  const auto gather = size == 1   ? gather_values<1>
                      : size == 2 ? gather_values<2>
                      : size == 4 ? gather_values<4>
                                  : gather_values<8>;
  Four from, to;
  for (size_t axis = 0; axis < 4; ++axis) {
    from[axis] = std::max(corner[axis], low[axis]);
    to[axis] = std::min(corner[axis] + sides_[axis], end[axis]);
  }
  const Four strides = values != nullptr ? strides_ : Four{};
  const bool swaps = values != nullptr && array_.big_endian;
  const std::byte* first = values != nullptr ? values + start_ : array_.fill.data();
  for (size_t axis = 0; axis < 4; ++axis) first += (from[axis] - corner[axis]) * strides[axis];
  const size_t count = to[0] - from[0];
  for (uint64_t component = from[3]; component < to[3]; ++component) {
    for (uint64_t z = from[2]; z < to[2]; ++z) {
      const std::byte* in = first + (component - from[3]) * strides[3] + (z - from[2]) * strides[2];
      std::byte* out = target(static_cast<int>(component), static_cast<int>(z)) + (from[1] - low[1]) * row_bytes +
                       (from[0] - low[0]) * size;
      for (uint64_t y = from[1]; y < to[1]; ++y, in += strides[1], out += row_bytes) {
        gather(in, strides[0], count, out);
        if (swaps) swap_bytes({out, count * size}, size);
      }
    }
  }
}

void ChunkedGrid::read(Tile tile, const Target& target, uint64_t room, const Progress& progress,
                       const std::function<void(double)>& on_chunk) const {
  const auto four = [](Int3 at, int component) {
    const Vec3<uint64_t> wide = at.as<uint64_t>();
    return Four{wide.x, wide.y, wide.z, static_cast<uint64_t>(component)};
  };
  const Four low = four(tile.box.low, tile.first),
             end = four(tile.box.high + Int3{1, 1, 1}, tile.first + tile.components);
  Four counts;
  for (size_t axis = 0; axis < 4; ++axis) counts[axis] = divide_up(end[axis], sides_[axis]) - low[axis] / sides_[axis];
  const uint64_t chunks = product({counts[0], counts[1], counts[2], counts[3]});
  const size_t most = array_.fetchers > 0 ? array_.fetchers : usable_cores();
  std::vector<ChunkDecoder> decoders(std::clamp<uint64_t>(room / (2 * most_stored_bytes(chunk_bytes_)), 1, most));
  // A thread takes neighbours along x, which share lines of the cache, where there are enough for all.
  const uint64_t run = std::clamp<uint64_t>(chunks / (8 * decoders.size()), 1, array_.fetchers > 0 ? 1 : counts[0]);
  const uint64_t runs = divide_up(counts[0], run), tasks = chunks / counts[0] * runs;
  std::atomic<uint64_t> done = 0;
  const auto take_run = [&](uint64_t task, size_t worker) {
    // Threads start in different slices, or they would wait for each other's page faults.
    Four number{};
    for (const size_t axis : {2, 3, 1}) number[axis] = std::exchange(task, task / counts[axis]) % counts[axis];
    Index place = place_;
    for (number[0] = task * run; number[0] < std::min((task + 1) * run, counts[0]); ++number[0]) {
      if (progress.cancelled()) throw Cancelled();
      Four corner;
      for (size_t axis = 0; axis < 4; ++axis) {
        const uint64_t own = low[axis] / sides_[axis] + number[axis];
        if (dimensions_[axis] >= 0) place[dimensions_[axis]] = own;
        corner[axis] = own * sides_[axis];
      }
      const std::span values = array_.load(place, decoders[worker], progress);
      scatter(values.empty() ? nullptr : values.data(), corner, low, end, target);
    }
    if (on_chunk) on_chunk(static_cast<double>(++done) / static_cast<double>(tasks));
  };
  (array_.fetchers > 0 ? run_waiting_tasks : run_tasks)(tasks, decoders.size(), take_run);
}

void ChunkedGrid::read(Tile tile, Buffer& buffer, uint64_t room, const Progress& progress) const {
  const Extent extent = tile.box.extent();
  const size_t slice_bytes = sample_count({extent.x, extent.y, 1}) * size_of(array_.type);
  buffer.reserve(slice_bytes * extent.z * tile.components);
  const auto target = [&](int component, int z) {
    return buffer.data() + (static_cast<size_t>(component - tile.first) * extent.z + z - tile.box.low.z) * slice_bytes;
  };
  read(tile, target, room, progress);
}

std::vector<Tile> ChunkedGrid::cut(Tile tile, Int3 block, uint64_t room) const {
  const Extent whole = tile.box.extent();
  const uint64_t row_bytes = size_of(array_.type) * whole.x * tile.components;
  Int3 span = greater(chunk(), block);
  const auto bytes = [&] { return row_bytes * std::min(span.y, whole.y) * std::min(span.z, whole.z); };
  for (const int axis : {2, 1}) {
    while (bytes() > room && span[axis] > block[axis]) span[axis] = std::max(span[axis] / 2, block[axis]);
  }
  for (const int axis : {1, 2}) {
    while (2 * bytes() <= std::min(room, kAmpleTileBytes) && span[axis] <= tile.box.high[axis]) span[axis] *= 2;
  }
  // The last block that ends within the span where the first does.
  const auto last_from = [&](int axis, int low) {
    const int end = std::min(divide_up(low + block[axis], span[axis]) * span[axis], tile.box.high[axis] + 1);
    return end - (end - low) % block[axis] - 1;
  };
  std::vector<Tile> tiles;
  for (Tile part = tile; part.box.low.z <= tile.box.high.z; part.box.low.z = part.box.high.z + 1) {
    part.box.high.z = last_from(2, part.box.low.z);
    for (part.box.low.y = tile.box.low.y; part.box.low.y <= tile.box.high.y; part.box.low.y = part.box.high.y + 1) {
      part.box.high.y = last_from(1, part.box.low.y);
      tiles.push_back(part);
    }
  }
  return tiles;
}

void attach_chunks(RowSource& source, ChunkedArray array, Roles roles, uint64_t step, const Progress& progress) {
  const auto size_along = [&](int dimension) { return dimension < 0 ? 1 : array.shape[dimension]; };
  if (std::ranges::count(array.shape, 0) != 0) fail("the array is empty, so it has no samples; choose another");
  source.type = array.type;
  source.info.extent = checked_extent(size_along(roles.space.x), size_along(roles.space.y), size_along(roles.space.z));
  source.components = checked_components(size_along(roles.component));
  source.planar = true;
  source.most_readers = 1;
  source.info.is_remote = array.fetchers > 0;
  source.chunks = std::make_shared<const ChunkedGrid>(std::move(array), roles, step);
  source.open = [grid = source.chunks, extent = source.info.extent, &progress](int component) {
    return std::make_unique<ChunkRows>(grid, extent, component, progress);
  };
}

std::vector<double> values_of(ChunkedArray array, const Progress& progress) {
  if (array.shape[0] > kMaxSteps)
    fail("it has a coordinate of {} values, and the limit is {}; check the header", array.shape[0], kMaxSteps);
  std::vector<double> values(array.shape[0]);
  if (values.empty()) return values;
  const ChunkedGrid grid(std::move(array), {.space = {0, -1, -1}}, 0);
  Buffer stored;
  grid.read({{{}, {static_cast<int>(values.size()) - 1, 0, 0}}}, stored, kRowsCacheBytes, progress);
  to_doubles(grid.array().type, stored.data(), 1, values);
  return values;
}

}  // namespace inkvis::io
