// Lossless JPEG (ITU-T T.81, annex H): each sample is predicted from its neighbours, and the difference is Huffman
// coded. It is the commonest compression on medical discs, and libjpeg-turbo has it only from version 3.
#include "volume/dicom/codecs.hpp"

namespace inkvis::io::dicom {
namespace {

constexpr int kLosslessFrame = 0xC3, kHuffmanTables = 0xC4, kEndOfImage = 0xD9, kScan = 0xDA, kRestartInterval = 0xDD;

[[noreturn]] void fail_jpeg() { fail_damaged({"a JPEG frame is corrupt or ends early"}); }

/// Big-endian bytes, with a check on every read.
struct Cursor {
  std::span<const uint8_t> rest;

  std::span<const uint8_t> take(size_t count) {
    if (count > rest.size()) fail_jpeg();
    const auto taken = rest.first(count);
    rest = rest.subspan(count);
    return taken;
  }
  int byte() { return take(1)[0]; }
  int word() { return value_at<uint16_t>(take(2).data(), true); }

  /// Moves past the next marker, and returns its code.
  int marker() {
    for (bool escaped = false;;) {
      const int code = byte();
      if (escaped && code != 0 && code != 0xFF) return code;
      escaped = code == 0xFF;
    }
  }
  /// What belongs to the marker just passed.
  Cursor segment(int code) {
    if (code == kEndOfImage) fail_jpeg();
    return {take(code >= 0xD0 && code <= 0xD8 ? 0 : static_cast<size_t>(word()) - 2)};
  }
};

class Bits {
 public:
  explicit Bits(std::span<const uint8_t> bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  /// The next 32 bits, at the top. Zeros stand in from a marker on.
  uint64_t peek() {
    if (held_ < 32) refill();
    return buffer_;
  }
  void drop(int count) {
    buffer_ <<= count;
    held_ -= count;
  }
  /// The bytes from the marker that ended the bits. Reports having read past it.
  std::span<const uint8_t> finish() const {
    if (held_ < invented_) fail_jpeg();
    return {next_, end_};
  }

 private:
  void refill() {
    for (; held_ <= 56; held_ += 8) {
      if (end_ - next_ >= 2 && next_[0] == 0xFF && next_[1] == 0) {
        buffer_ |= uint64_t{0xFF} << (56 - held_);
        next_ += 2;
      } else if (next_ != end_ && *next_ != 0xFF) {
        buffer_ |= uint64_t{*next_++} << (56 - held_);
      } else {
        invented_ += 8;
        if (invented_ > 128) fail_jpeg();
      }
    }
  }

  const uint8_t *next_, *end_;
  uint64_t buffer_ = 0;
  int held_ = 0, invented_ = 0;
};

class HuffmanTable {
 public:
  void read(Cursor& segment) {
    const auto counts = segment.take(16);
    longest_ = 1;
    for (int length = 1; length <= 16; ++length) longest_ = counts[length - 1] > 0 ? length : longest_;
    entries_.clear();
    for (int length = 1; length <= longest_; ++length) {
      for (const uint8_t size : segment.take(counts[length - 1])) {
        entries_.insert(entries_.end(), size_t{1} << (longest_ - length), {static_cast<uint8_t>(length), size});
        if (size > 16 || entries_.size() > size_t{1} << longest_) fail_jpeg();
      }
    }
    entries_.resize(size_t{1} << longest_);
  }

  int difference(Bits& bits) const {
    const uint64_t window = bits.peek();
    const auto [length, size] = entries_[window >> (64 - longest_)];
    if (length == 0) fail_jpeg();
    bits.drop(length + size % 16);
    if (size % 16 == 0) return size == 0 ? 0 : 32768;
    const auto value = static_cast<int>(window << length >> (64 - size));
    return value >> (size - 1) != 0 ? value : value - (1 << size) + 1;
  }

 private:
  struct Entry {
    /// Bits in the code, and in the difference that follows it.
    uint8_t length = 0, size = 0;
  };
  int longest_ = 1;
  /// Indexed by the next `longest_` bits.
  std::vector<Entry> entries_{2};
};

int predict(int predictor, int left, int above, int corner) {
  switch (predictor) {
    case 1: return left;
    case 2: return above;
    case 3: return corner;
    case 4: return left + above - corner;
    case 5: return left + ((above - corner) >> 1);
    case 6: return above + ((left - corner) >> 1);
    default: return (left + above) >> 1;
  }
}

class Decoder {
 public:
  Decoder(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out)
      : in_{in}, shape_(shape), out_(out) {}

  void decode() {
    while (decoded_ < shape_.samples) {
      const int code = in_.marker();
      Cursor segment = in_.segment(code);
      if (code == kLosslessFrame) read_frame(segment);
      if (code == kRestartInterval) restart_interval_ = segment.word();
      if (code == kScan) decode_scan(segment);
      while (code == kHuffmanTables && !segment.rest.empty()) tables_[segment.byte() % tables_.size()].read(segment);
    }
  }

 private:
  struct ScanComponent {
    size_t index;
    const HuffmanTable* table;
  };

  void read_frame(Cursor& segment) {
    precision_ = segment.byte();
    const int rows = segment.word(), columns = segment.word(), samples = segment.byte();
    shape_.expect(columns, rows, samples, precision_);
    for (int i = 0; i < samples; ++i) {
      const auto component = segment.take(3);
      if (samples > 1 && component[1] != 0x11) fail({"its colour is subsampled; decompress it with gdcmconv --raw"});
    }
  }

  std::vector<ScanComponent> read_components(Cursor& segment) {
    std::vector<ScanComponent> components;
    // Scans take the components in the frame's order, whatever their ids.
    for (int count = segment.byte(); count > 0; --count) {
      if (decoded_ == shape_.samples) fail_jpeg();
      components.push_back({decoded_++, &tables_[(segment.take(2)[1] >> 4) % tables_.size()]});
    }
    return components;
  }

  void decode_scan(Cursor& segment) {
    const auto components = read_components(segment);
    const auto parameters = segment.take(3);
    const int predictor = parameters[0], shift = parameters[2] & 15;
    if (components.empty() || predictor < 1 || predictor > 7 || precision_ > 16 || shift >= precision_ ||
        restart_interval_ % shape_.columns != 0) {
      fail_jpeg();
    }
    const size_t rows_a_run = restart_interval_ == 0 ? shape_.rows : restart_interval_ / shape_.columns;
    for (size_t y = 0; y < shape_.rows; y += rows_a_run) {
      if (y > 0 && (in_.marker() & 0xF8) != 0xD0) fail_jpeg();
      decode_rows(y, std::min(y + rows_a_run, shape_.rows), components, predictor, shift);
    }
  }

  /// The first row is predicted from the left alone, and each row's first sample from above.
  void decode_rows(size_t first, size_t end, std::span<const ScanComponent> components, int predictor, int shift) {
    const FrameShape shape = shape_;
    const size_t step = shape.samples, width = shape.columns * step;
    std::vector<uint16_t> row(width), above(width, static_cast<uint16_t>(1 << (precision_ - shift - 1)));
    Bits bits(in_.rest);
    for (size_t y = first; y < end; ++y) {
      const int rule = y == first ? 1 : predictor;
      for (size_t pixel = 0; pixel < width; pixel += step) {
        for (const ScanComponent& component : components) {
          const size_t i = pixel + component.index;
          const int predicted = pixel == 0 ? above[i] : predict(rule, row[i - step], above[i], above[i - step]);
          row[i] = static_cast<uint16_t>(predicted + component.table->difference(bits));
          shape.store(out_, y * width + i, row[i] << shift);
        }
      }
      std::swap(row, above);
    }
    in_.rest = bits.finish();
  }

  Cursor in_;
  const FrameShape& shape_;
  std::span<std::byte> out_;
  int precision_ = 0;
  size_t restart_interval_ = 0, decoded_ = 0;
  std::array<HuffmanTable, 4> tables_;
};

}  // namespace

JpegFrame jpeg_frame_of(std::span<const uint8_t> in) {
  constexpr int kJpegLsFrame = 0xF7;
  for (Cursor cursor{in};;) {
    const int code = cursor.marker();
    Cursor segment = cursor.segment(code);
    if (code == kJpegLsFrame || (code >> 4 == 0xC && (code == 0xC0 || code % 4 != 0))) return {code, segment.byte()};
  }
}

void decode_jpeg_lossless(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  Decoder(in, shape, out).decode();
}

}  // namespace inkvis::io::dicom
