#include "volume/mosaic.hpp"

namespace inkvis::io {
namespace {

Box box_of(const PlacedSource& piece) { return {piece.low, piece.low + piece.source.info.extent - Int3{1, 1, 1}}; }

/// Cuts `box` along each axis at the faces of the pieces within it. Each part must lie in some piece.
bool is_covered(Box box, const std::vector<Box>& pieces, int axis = 2) {
  if (pieces.empty() || axis < 0) return !pieces.empty();
  // A gap starts at the low face, or right after a piece ends.
  std::vector<int> cuts{box.low[axis]};
  for (const Box& piece : pieces) {
    if (piece.high[axis] < box.high[axis]) cuts.push_back(piece.high[axis] + 1);
  }
  std::sort(cuts.begin(), cuts.end());
  return std::all_of(cuts.begin(), std::unique(cuts.begin(), cuts.end()), [&](int cut) {
    std::vector<Box> crossing = pieces;
    std::erase_if(crossing, [&](const Box& piece) { return cut < piece.low[axis] || cut > piece.high[axis]; });
    return is_covered(box, crossing, axis - 1);
  });
}

class MosaicRows final : public RowReader {
 public:
  MosaicRows(std::shared_ptr<const std::vector<PlacedSource>> pieces, size_t row_bytes, size_t sample_bytes)
      : pieces_(std::move(pieces)), readers_(pieces_->size()), row_bytes_(row_bytes), sample_bytes_(sample_bytes) {}

  void read(Rows rows, std::byte* out) override {
    for (size_t i = 0; i < readers_.size(); ++i) {
      const PlacedSource& piece = (*pieces_)[i];
      const Box box = box_of(piece);
      const int first = std::max(rows.y, box.low.y), last = std::min(rows.y + rows.count - 1, box.high.y);
      if (rows.z > box.high.z) close(i);
      if (rows.z < box.low.z || rows.z > box.high.z || first > last) continue;
      const auto copy = [&] {
        const size_t size = piece.source.row_bytes();
        const int count = last - first + 1;
        band_.reserve(size * count);
        reader(i).read({rows.z - box.low.z, first - box.low.y, count}, band_.data());
        std::byte* target = out + (first - rows.y) * row_bytes_ + box.low.x * sample_bytes_;
        for (int y = 0; y < count; ++y) memcpy(target + y * row_bytes_, band_.data() + y * size, size);
      };
      piece.file.empty() ? copy() : with_file_name(piece.file, copy);
      if (open_ > kMostOpen) close(i);
    }
  }

  void finish() override {
    for (size_t i = 0; i < readers_.size(); ++i) close(i);
  }

 private:
  /// Keeps the threads together below the usual limit of 1024 open files.
  static constexpr size_t kMostOpen = 48;

  RowReader& reader(size_t index) {
    if (!readers_[index]) {
      readers_[index] = (*pieces_)[index].source.open(0);
      ++open_;
    }
    return *readers_[index];
  }

  void close(size_t index) {
    if (!readers_[index]) return;
    readers_[index]->finish();
    readers_[index].reset();
    --open_;
  }

  std::shared_ptr<const std::vector<PlacedSource>> pieces_;
  std::vector<std::unique_ptr<RowReader>> readers_;
  size_t open_ = 0;
  size_t row_bytes_, sample_bytes_;
  Buffer band_;
};

}  // namespace

void attach_pieces(RowSource& whole, std::vector<PlacedSource> pieces) {
  const Box box = Box::whole(whole.info.extent);
  std::vector<Box> boxes;
  for (const PlacedSource& piece : pieces) {
    boxes.push_back(box_of(piece));
    if (boxes.back().within(box) != boxes.back()) fail_damaged("a piece reaches outside the whole grid");
    if (piece.source.type != pieces[0].source.type || piece.source.lanes != pieces[0].source.lanes) {
      fail_damaged("its pieces differ in type or components");
    }
  }
  if (!is_covered(box, boxes)) fail("its pieces leave part of the grid empty; check that all of them are listed");
  const RowSource& first = pieces[0].source;
  whole.type = first.type;
  whole.components = whole.lanes = first.lanes;
  if (pieces.size() == 1) {
    whole.open = first.open;
    whole.most_readers = first.most_readers;
    return;
  }
  whole.open = [shared = std::make_shared<const std::vector<PlacedSource>>(std::move(pieces)),
                row_bytes = whole.row_bytes(), width = whole.info.extent.x](int) {
    return std::make_unique<MosaicRows>(shared, row_bytes, row_bytes / width);
  };
}

}  // namespace inkvis::io
