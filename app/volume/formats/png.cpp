// A PNG picture, through libpng, as one slice of a stack.
#include <png.h>

#include "volume/formats.hpp"
#include "volume/io/compression.hpp"
#include "volume/picture_rows.hpp"

namespace inkvis::io {
namespace {

class Png {
 public:
  /// Reads the header.
  explicit Png(const std::string& path) : bytes_(open_contents(path)) {
    if (handles_.info == nullptr) throw std::bad_alloc();
    png_structp png = handles_.png;
    if (setjmp(png_jmpbuf(png)) != 0) report();
    png_set_read_fn(png, this, read_bytes);
    png_set_user_limits(png, kMaxAxis, kMaxAxis);
    png_read_info(png, handles_.info);
    stored_bytes_ = png_get_rowbytes(png, handles_.info) * height();
    if (png_get_color_type(png, handles_.info) == PNG_COLOR_TYPE_PALETTE) {
      png_set_packing(png);
    } else {
      png_set_expand_gray_1_2_4_to_8(png);
    }
    png_set_strip_alpha(png);
    png_set_swap(png);
    passes_ = png_set_interlace_handling(png);
    png_read_update_info(png, handles_.info);
    if (stored_bytes_ / kDeflateRatio > bytes_->capacity()) fail_truncated("it is too small for its size in pixels");
  }

  uint32_t width() const { return png_get_image_width(handles_.png, handles_.info); }
  uint32_t height() const { return png_get_image_height(handles_.png, handles_.info); }
  int channels() const { return png_get_channels(handles_.png, handles_.info); }
  Stored type() const { return png_get_bit_depth(handles_.png, handles_.info) == 16 ? Stored::uint16 : Stored::uint8; }

  void decode(std::span<std::byte> picture) {
    png_structp png = handles_.png;
    const size_t row_bytes = png_get_rowbytes(png, handles_.info);
    if (row_bytes * height() != picture.size()) fail("it changed while being read; try again");
    if (setjmp(png_jmpbuf(png)) != 0) report();
    for (int pass = 0; pass < passes_; ++pass) {
      for (size_t y = 0; y < height(); ++y)
        png_read_row(png, reinterpret_cast<png_bytep>(&picture[y * row_bytes]), nullptr);
    }
    png_read_end(png, nullptr);
    apply_grey_palette(picture);
  }

 private:
  /// A palette of greys is only a way to shrink the file. One of colours marks labels, whose indices are the data.
  void apply_grey_palette(std::span<std::byte> picture) const {
    png_colorp palette = nullptr;
    int size = 0;
    if (png_get_color_type(handles_.png, handles_.info) != PNG_COLOR_TYPE_PALETTE) return;
    png_get_PLTE(handles_.png, handles_.info, &palette, &size);
    std::array<std::byte, 256> greys{};
    for (int i = 0; i < size; ++i) {
      if (palette[i].red != palette[i].green || palette[i].red != palette[i].blue) return;
      greys[i] = std::byte{palette[i].red};
    }
    for (std::byte& value : picture) value = greys[static_cast<uint8_t>(value)];
  }

  static void read_bytes(png_structp png, png_bytep out, size_t count) {
    Png& self = *static_cast<Png*>(png_get_io_ptr(png));
    try {
      self.bytes_->read(self.offset_, std::as_writable_bytes(std::span(out, count)));
      self.offset_ += count;
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    if (self.failure_) png_longjmp(png, 1);
  }

  [[noreturn]] void report() const {
    if (failure_) std::rethrow_exception(failure_);
    fail_damaged("the PNG data is corrupt");
  }

  struct Handles {
    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp failed, png_const_charp) { png_longjmp(failed, 1); },
        [](png_structp, png_const_charp) {});
    png_infop info = png_create_info_struct(png);
    ~Handles() { png_destroy_read_struct(&png, &info, nullptr); }
  };

  BytesPointer bytes_;
  uint64_t offset_ = 0, stored_bytes_ = 0;
  std::exception_ptr failure_;
  Handles handles_;
  int passes_ = 1;
};

class PngRows final : public PictureRows {
 public:
  PngRows(std::string path, size_t row_bytes, int height) : PictureRows(row_bytes, height), path_(std::move(path)) {}

 private:
  void decode(int /*z*/, std::span<std::byte> picture) override { Png(path_).decode(picture); }

  std::string path_;
};

}  // namespace

RowSource open_png(const Request& request) {
  const Png png(request.path);
  RowSource source;
  source.info.extent = checked_extent(png.width(), png.height(), 1);
  source.type = png.type();
  source.components = source.lanes = png.channels();
  source.has_spacing = false;
  source.open = [path = request.path, row_bytes = source.row_bytes(), height = source.info.extent.y](int) {
    return std::make_unique<PngRows>(path, row_bytes, height);
  };
  return source;
}

}  // namespace inkvis::io
