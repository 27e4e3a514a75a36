// An uncompressed Windows bitmap, as one slice of a stack. Decoders that turn a palette into colours would lose labels.
#include "volume/formats.hpp"
#include "volume/formats/binary_header.hpp"
#include "volume/io/compression.hpp"
#include "volume/picture_rows.hpp"

namespace inkvis::io {
namespace {

// Byte offsets of the file header's and BITMAPINFOHEADER's fields. Later headers only add to them.
constexpr size_t kPixelStart = 10, kInfoSize = 14, kWidth = 18, kHeight = 22, kBits = 28, kCompression = 30,
                 kPaletteSize = 46, kMasks = 54, kLeastInfoSize = 40;
constexpr uint32_t kPlain = 0, kBitFields = 3;

struct Bitmap {
  std::string path;
  Extent extent;
  uint64_t start = 0;
  size_t bits = 0;
  bool top_down = false;
  /// The value of each palette index.
  std::array<std::byte, 256> values{};

  int channels() const { return bits > 8 ? 3 : 1; }
  size_t row_bytes() const { return static_cast<size_t>(extent.x) * channels(); }
  size_t stored_row_bytes() const { return divide_up<size_t>(extent.x * bits, 32) * 4; }
};

class BitmapRows final : public PictureRows {
 public:
  explicit BitmapRows(const Bitmap& bitmap) : PictureRows(bitmap.row_bytes(), bitmap.extent.y), bitmap_(bitmap) {}

 private:
  void decode(int /*z*/, std::span<std::byte> picture) override {
    const size_t bits = bitmap_.bits, width = bitmap_.extent.x, height = bitmap_.extent.y;
    std::vector<std::byte> stored(checked_piece(bitmap_.stored_row_bytes() * height));
    open_contents(bitmap_.path)->read(bitmap_.start, stored);
    std::byte* out = picture.data();
    for (size_t y = 0; y < height; ++y) {
      const std::byte* row = &stored[(bitmap_.top_down ? y : height - 1 - y) * bitmap_.stored_row_bytes()];
      for (size_t x = 0; x < width; ++x) {
        const std::byte* pixel = row + x * bits / 8;
        if (bits > 8) {
          out = std::reverse_copy(pixel, pixel + 3, out);  // Blue comes first.
        } else {
          *out++ = bitmap_.values[static_cast<uint8_t>(*pixel) >> (8 - bits - x * bits % 8) & ((1 << bits) - 1)];
        }
      }
    }
  }

  Bitmap bitmap_;
};

/// As in PNG, a palette of greys gives the values, and one of colours marks labels, whose indices are the data.
void read_palette(Bytes& bytes, const BinaryHeader& header, Bitmap& bitmap) {
  const size_t stated = header.get<uint32_t>(kPaletteSize), most = size_t{1} << bitmap.bits;
  std::vector<std::array<std::byte, 4>> palette(stated == 0 ? most : std::min(stated, most));
  bytes.read(kInfoSize + header.get<uint32_t>(kInfoSize), std::as_writable_bytes(std::span(palette)));
  const bool grey = std::ranges::all_of(palette, [](const auto& c) { return c[0] == c[1] && c[0] == c[2]; });
  for (size_t i = 0; i < most; ++i)
    bitmap.values[i] = grey && i < palette.size() ? palette[i][0] : static_cast<std::byte>(i);
}

}  // namespace

RowSource open_bmp(const Request& request) {
  const BytesPointer bytes = open_contents(request.path);
  const BinaryHeader header{bytes->read_text(0, kMasks + 12)};
  header.require(kMasks);
  if (!header.bytes.starts_with("BM")) fail_damaged("it does not start as a BMP file does");
  const size_t bits = header.get<uint16_t>(kBits);
  const auto compression = header.get<uint32_t>(kCompression);
  const bool usual_fields = compression == kBitFields && bits == 32 && header.bytes.size() == kMasks + 12 &&
                            header.triple<uint32_t>(kMasks) == Vec3<uint32_t>{0xFF0000, 0xFF00, 0xFF};
  if (header.get<uint32_t>(kInfoSize) < kLeastInfoSize || (compression != kPlain && !usual_fields) ||
      (bits != 1 && bits != 4 && bits != 8 && bits != 24 && bits != 32)) {
    fail("its kind of BMP is not supported; save it again uncompressed with 8 or 24 bits, or as PNG");
  }
  const int64_t height = header.get<int32_t>(kHeight);
  Bitmap bitmap{request.path, checked_extent(header.get<uint32_t>(kWidth), std::abs(height), 1),
                header.get<uint32_t>(kPixelStart), bits, height < 0};
  bytes->require(bitmap.start + bitmap.stored_row_bytes() * bitmap.extent.y);
  if (bits <= 8) read_palette(*bytes, header, bitmap);

  RowSource source;
  source.info.extent = bitmap.extent;
  source.components = source.lanes = bitmap.channels();
  source.has_spacing = false;
  source.open = [bitmap](int) { return std::make_unique<BitmapRows>(bitmap); };
  return source;
}

}  // namespace inkvis::io
