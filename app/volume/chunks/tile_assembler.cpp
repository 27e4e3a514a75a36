#include "volume/chunks/tile_assembler.hpp"

#include "volume/io/parallel.hpp"

namespace inkvis::io {
namespace {

/// One component of a tile that is in memory.
class TileRows final : public RowReader {
 public:
  TileRows(const RowSource& source, Box box, const std::byte* values) : source_(source), box_(box), values_(values) {}

  void read(Rows rows, std::byte* out) override {
    const size_t size = size_of(source_.type), width = box_.extent().x * size;
    const size_t first = static_cast<size_t>(rows.z - box_.low.z) * box_.extent().y + rows.y - box_.low.y;
    for (int i = 0; i < rows.count; ++i)
      memcpy(out + i * source_.row_bytes() + box_.low.x * size, values_ + (first + i) * width, width);
  }

 private:
  const RowSource& source_;
  Box box_;
  const std::byte* values_;
};

}  // namespace

int TileAssembler::next_seam(int layer) const {
  const int depth = grid_.chunk().z, low = subset_.low.z, bin = subset_.bin.z;
  return std::min((divide_up(low + layer * bin, depth) * depth - low) / bin, subset_.info.extent.z);
}

void TileAssembler::read(int first, int count, const Layers& wanted) {
  const Extent extent = subset_.info.extent;
  const size_t layer_bytes = sample_count({extent.x, extent.y, 1}) * size_of(subset_.info.type);
  const int end = first + count;
  const Layers layers = [&](int z) { return z < end ? wanted(z) : cache_.data() + (z - end) * layer_bytes; };
  const int next = first >= cached_ ? std::clamp(cached_end_, first, end) : first;
  run_tasks(next - first, usable_cores(), [&](size_t i, size_t /*worker*/) {
    memcpy(wanted(first + static_cast<int>(i)), cache_.data() + (first - cached_ + i) * layer_bytes, layer_bytes);
  });
  if (next == end) return;

  const auto ahead = static_cast<int>(std::min<uint64_t>(next_seam(end) - end, room_ / 4 * 3 / layer_bytes));
  cached_ = cached_end_ = end;
  cache_.reserve(ahead * layer_bytes);
  produce(next, end + ahead, layers, room_ - std::min<uint64_t>(cache_.size(), room_));
  cached_end_ = end + ahead;
}

void TileAssembler::produce(int first, int end, const Layers& layers, uint64_t room) {
  const Extent extent = subset_.info.extent;
  const Int3 low = subset_.low, bin = subset_.bin;
  const Tile wanted{{low + Int3{0, 0, first * bin.z}, low + Int3{extent.x, extent.y, end} * bin - Int3{1, 1, 1}},
                    subset_.component.value_or(0),
                    subset_.component ? 1 : source_.components};
  const auto report = [&](double share) { progress_.report((first + share * (end - first)) / extent.z); };
  if (!subset_.converts && bin == Int3{1, 1, 1}) {
    return grid_.read(wanted, [&](int /*component*/, int z) { return layers(z - low.z); }, room, progress_, report);
  }
  const std::vector<Tile> tiles = grid_.cut(wanted, bin, room / 2);
  Buffer values;
  for (size_t i = 0; i < tiles.size(); ++i) {
    report(static_cast<double>(i) / static_cast<double>(tiles.size()));
    grid_.read(tiles[i], values, room / 2, progress_);
    convert(tiles[i], values.data(), layers);
  }
}

void TileAssembler::convert(Tile tile, const std::byte* values, const Layers& layers) {
  const Box box = tile.box;
  RowSource held = source_;
  held.most_readers = SIZE_MAX;
  held.open = [&](int component) {
    const size_t plane_bytes = sample_count(box.extent()) * size_of(source_.type);
    return std::make_unique<TileRows>(source_, box, values + (component - tile.first) * plane_bytes);
  };
  Subset rows = subset_;
  rows.low.y = box.low.y;
  rows.info.extent.y = box.extent().y / rows.bin.y;
  const Int3 start = (box.low - subset_.low) / rows.bin;
  const size_t skipped = static_cast<size_t>(start.y) * rows.info.extent.x * size_of(rows.info.type);
  Progress unseen;
  Assembler assembler(held, rows, unseen);
  assembler.read(start.z, box.extent().z / rows.bin.z, [&](int z) { return layers(z) + skipped; });
  has_rounded_ = has_rounded_ || assembler.has_rounded();
}

}  // namespace inkvis::io
