#include "volume/tiff/pages.hpp"

#include <tiffio.h>

#include <set>

namespace inkvis::io::tiff {
namespace {

/// An open file, on one of its pages.
class Handle {
 public:
  explicit Handle(const std::string& path) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    const TIFFErrorHandlerExtR ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), ignore, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxPieceBytes);
    // No memory mapping, which would turn a vanishing file into a signal, and no chopping of strips.
    tiff_.reset(TIFFOpenExt(path.c_str(), "rmc", options.get()));
    if (!tiff_) fail_damaged("its first TIFF directory is truncated or invalid");
  }

  TIFF* get() const { return tiff_.get(); }

  void turn_to(uint64_t directory) const {
    if (TIFFCurrentDirOffset(get()) != directory && TIFFSetSubDirectory(get(), directory) == 0) {
      fail_damaged("its TIFF directory at byte {} is truncated or invalid", directory);
    }
  }

  template <class T>
  T field(uint32_t tag, T fallback = {}) const {
    TIFFGetField(get(), tag, &fallback);
    return fallback;
  }

  /// Of a tag that libtiff does not know. Empty unless it is there, with values of that size.
  template <class T>
  std::span<const T> private_field(uint32_t tag) const {
    const TIFFField* kind = TIFFFindField(get(), tag, TIFF_ANY);
    uint32_t count = 0;
    const T* values = nullptr;
    const bool fits =
        kind != nullptr && TIFFFieldSetGetCountSize(kind) == sizeof count && TIFFFieldSetGetSize(kind) == sizeof(T);
    return fits && TIFFGetField(get(), tag, &count, &values) != 0 && values != nullptr ? std::span(values, count)
                                                                                       : std::span<const T>();
  }

 private:
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// Follows the chain of directories. libtiff takes a broken link for the last page.
std::vector<uint64_t> directories_of(Bytes& bytes, bool big_endian) {
  const auto number_at = [&](uint64_t offset, size_t size) {
    std::array<std::byte, 8> raw{};
    bytes.read(offset, std::span(raw).subspan(big_endian ? 8 - size : 0, size));
    return value_at<uint64_t>(raw.data(), big_endian);
  };
  const bool big_tiff = number_at(2, 2) == 43;
  const size_t link_size = big_tiff ? 8 : 4, count_size = big_tiff ? 8 : 2, entry_size = big_tiff ? 20 : 12;
  std::vector<uint64_t> directories;
  std::set<uint64_t> seen;
  for (uint64_t next = number_at(link_size, link_size); next != 0;) {
    if (!seen.insert(next).second || seen.size() > kMaxAxis) fail_damaged("its chain of pages does not end");
    directories.push_back(next);
    next = number_at(sum({next, count_size, product({number_at(next, count_size), entry_size})}), link_size);
  }
  if (directories.empty()) fail_truncated("it has no pages");
  return directories;
}

PageShape shape_of(const Handle& handle) {
  PageShape shape{handle.field<uint32_t>(TIFFTAG_IMAGEWIDTH), handle.field<uint32_t>(TIFFTAG_IMAGELENGTH),
                  handle.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1), handle.field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)};
  checked_extent(shape.width, shape.height, 1);
  checked_components(shape.samples);
  shape.separate = shape.samples > 1 && handle.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const auto format = handle.field<uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
  const auto type = stored_sized(kind, divide_up<size_t>(shape.bits, 8));
  if (!type || format > SAMPLEFORMAT_VOID || (shape.bits % 8 != 0 && (kind != 'u' || shape.bits > 32)) ||
      handle.field<uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1) {
    fail("its {}-bit samples or their layout are not supported; save it again as 8, 16 or 32-bit pages", shape.bits);
  }
  shape.type = *type;
  return shape;
}

Page read_page(const Handle& handle, uint64_t directory, const Bytes& bytes) {
  handle.turn_to(directory);
  TIFF* tiff = handle.get();
  Page page{shape_of(handle), directory};
  page.is_thumbnail = (handle.field<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
  const auto compression = handle.field<uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0) {
    fail("its TIFF compression {} is not supported; save it again with LZW or deflate", compression);
  }
  const uint64_t start = TIFFGetStrileOffset(tiff, 0);
  uint64_t end = start;
  bool plain = compression == COMPRESSION_NONE && TIFFIsTiled(tiff) == 0 && page.shape.bits % 8 == 0 &&
               handle.field<uint16_t>(TIFFTAG_FILLORDER) != FILLORDER_LSB2MSB;
  for (uint32_t i = 0, count = TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff); i < count;
       ++i) {
    const uint64_t offset = TIFFGetStrileOffset(tiff, i), size = TIFFGetStrileByteCount(tiff, i);
    if (size == 0) fail_damaged("a strip or tile is missing");
    plain &= offset == end;
    end = sum({offset, size});
    bytes.require(end);
  }
  if (compression == COMPRESSION_NONE)
    bytes.require(page.shape.bytes() / size_of(page.shape.type) / 8 * page.shape.bits);
  if (plain && end - start == page.shape.bytes()) page.plain_start = start;
  return page;
}

/// Widens values of `bits` bits, which are packed from the top of each byte.
void unpack(const std::byte* in, size_t count, size_t bits, size_t value_size, std::byte* out) {
  uint64_t held = 0;
  for (size_t i = 0, held_bits = 0; i < count; ++i) {
    for (; held_bits < bits; held_bits += 8) held = held << 8 | static_cast<uint8_t>(*in++);
    held_bits -= bits;
    const uint64_t value = held >> held_bits & ((uint64_t{1} << bits) - 1);
    memcpy(out + i * value_size, &value, value_size);
  }
}

class PlaneRows final : public RowReader {
 public:
  PlaneRows(std::shared_ptr<const std::vector<Plane>> planes, int sample)
      : planes_(std::move(planes)), sample_(sample) {}

  void read(Rows rows, std::byte* out) override {
    const auto& [file, page] = (*planes_)[rows.z];
    if (file.get() != file_) {
      bytes_ = open_file(file->path);
      handle_.reset();
      file_ = file.get();
    }
    const size_t row_bytes = page.shape.row_bytes();
    if (page.plain_start != 0) {
      const std::span wanted(out, row_bytes * rows.count);
      bytes_->read(page.plain_start + (uint64_t{page.shape.height} * sample_ + rows.y) * row_bytes, wanted);
      if (file->big_endian) swap_bytes(wanted, size_of(page.shape.type));
      return;
    }
    if (rows.z != z_) turn_to(page);
    z_ = rows.z;
    for (uint32_t y = rows.y, end = y + rows.count; y < end;) {
      const uint32_t top = y / band_height_ * band_height_;
      const uint32_t bottom = std::min<uint64_t>(uint64_t{top} + band_height_, page.shape.height);
      const uint32_t count = std::min(bottom, end) - y;
      if (count == bottom - top) {
        decode_band(page.shape, top, count, out);
      } else {
        band_.reserve(checked_piece(row_bytes * (bottom - top)));
        if (band_top_ != top) decode_band(page.shape, top, bottom - top, band_.data());
        band_top_ = top;
        memcpy(out, band_.data() + (y - top) * row_bytes, count * row_bytes);
      }
      out += count * row_bytes;
      y += count;
    }
  }

 private:
  void turn_to(const Page& page) {
    const Handle& handle = handle_ ? *handle_ : handle_.emplace(file_->path);
    handle.turn_to(page.directory);
    if (shape_of(handle) != page.shape) fail("it changed while being read; try again");
    if (handle.field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
      TIFFSetField(handle.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    tiled_ = TIFFIsTiled(handle.get()) != 0;
    block_width_ = tiled_ ? handle.field<uint32_t>(TIFFTAG_TILEWIDTH) : page.shape.width;
    band_height_ = handle.field<uint32_t>(tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, page.shape.height);
    if (block_width_ == 0 || band_height_ == 0) fail_damaged("its strips or tiles have no size");
    band_top_.reset();
  }

  /// A band is one strip, or one row of tiles.
  void decode_band(const PageShape& shape, uint32_t top, uint32_t count, std::byte* out) {
    TIFF* tiff = handle_->get();
    const size_t value_size = size_of(shape.type), pixel_size = value_size * shape.lanes();
    const size_t stored_row = divide_up<uint64_t>(uint64_t{block_width_} * shape.lanes() * shape.bits, 8);
    const auto size = static_cast<tmsize_t>(checked_piece(product({stored_row, tiled_ ? band_height_ : count})));
    const bool direct = !tiled_ && shape.bits % 8 == 0;
    std::byte* block = direct ? out : block_.reserve_for<std::byte>(size);
    for (uint64_t x = 0; x < shape.width; x += block_width_) {
      const tmsize_t got = tiled_ ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, top, 0, sample_), block, size)
                                  : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, sample_), block, size);
      if (got != size) fail_damaged("the strip or tile at row {} cannot be decoded", top);
      const size_t pixels = std::min<size_t>(block_width_, shape.width - x);
      for (size_t y = 0; y < count && !direct; ++y) {
        std::byte* target = out + y * shape.row_bytes() + x * pixel_size;
        if (shape.bits % 8 == 0) {
          memcpy(target, block + y * stored_row, pixels * pixel_size);
        } else {
          unpack(block + y * stored_row, pixels * shape.lanes(), shape.bits, value_size, target);
        }
      }
    }
  }

  std::shared_ptr<const std::vector<Plane>> planes_;
  uint16_t sample_;
  const File* file_ = nullptr;
  BytesPointer bytes_;
  std::optional<Handle> handle_;

  /// The page that the handle is on.
  int z_ = -1;
  bool tiled_ = false;
  uint32_t block_width_ = 0, band_height_ = 0;
  /// Of the rows in `band_`.
  std::optional<uint32_t> band_top_;
  Buffer band_, block_;
};

}  // namespace

File::File(const Request& request) : path(request.path) {
  const BytesPointer bytes = open_file(path);
  size = bytes->capacity();
  const std::string order = bytes->read_text(0, 2);
  if (!is_one_of(order, {"II", "MM"}))
    fail("it does not start as a TIFF file does; if it is compressed, unpack it first");
  big_endian = order == "MM";
  const auto directories = directories_of(*bytes, big_endian);
  const Handle handle(path);
  description = handle.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  x_resolution = handle.field<float>(TIFFTAG_XRESOLUTION);
  y_resolution = handle.field<float>(TIFFTAG_YRESOLUTION);
  constexpr uint32_t kImageJSizes = 50838, kImageJBlocks = 50839;
  std::span<const char> rest = handle.private_field<char>(kImageJBlocks);
  for (const uint32_t block_size : handle.private_field<uint32_t>(kImageJSizes)) {
    if (block_size > rest.size()) break;
    imagej_blocks.emplace_back(rest.data(), block_size);
    rest = rest.subspan(block_size);
  }
  for (const uint64_t directory : directories) {
    request.check_cancelled();
    pages.push_back(read_page(handle, directory, *bytes));
  }
}

std::unique_ptr<RowReader> read_planes(std::shared_ptr<const std::vector<Plane>> planes, int sample) {
  return std::make_unique<PlaneRows>(std::move(planes), sample);
}

}  // namespace inkvis::io::tiff
