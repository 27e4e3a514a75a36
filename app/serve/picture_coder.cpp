#include "serve/picture_coder.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <turbojpeg.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "inkvis/core/error.hpp"
#include "inkvis/core/portable.hpp"
#include "render/image.hpp"

namespace inkvis::serve {
namespace {

/// Each JPEG has 600 bytes of tables, so a row of cells is tall. The rows are still enough to share among threads.
constexpr int kCellWidth = 64, kCellHeight = 128;
/// A change this small, such as a lit button or a typed letter, is sent exactly at once if it fits.
constexpr size_t kFewCells = 16;
/// A thread takes about 4 ms to make this many exact, and input waits meanwhile.
constexpr size_t kCellsForThread = 8;

struct Rung {
  int shrink, quality;
};
/// Each takes about two thirds of the bytes of the one before.
constexpr std::array<Rung, 9> kLadder{
    {{1, 88}, {1, 75}, {1, 50}, {2, 80}, {2, 58}, {2, 32}, {4, 65}, {4, 35}, {8, 50}}};

/// Each pixel is the mean of `shrink` by `shrink`, which is a power of two up to 8.
Image cut_out(std::span<const uint32_t> picture, int width, const Patch& area, int shrink) {
  constexpr uint32_t kOpaque = 0xff000000, kRedAndBlue = 0x00ff00ff, kGreen = 0x0000ff00;
  const auto row = [&](int y) { return &picture[picture.size() - size_t(area.y + y + 1) * width + area.x]; };
  Image image{divide_up(area.width, shrink), divide_up(area.height, shrink)};
  image.pixels.resize(size_t(image.width) * image.height);
  const int bits = 2 * std::countr_zero(unsigned(shrink));
  for (int y = 0; y < image.height; ++y) {
    uint32_t* out = &image.pixels[size_t(y) * image.width];
    if (shrink == 1) {
      std::transform(row(y), row(y) + area.width, out, [](uint32_t pixel) { return pixel | kOpaque; });
      continue;
    }
    for (int x = 0; x < image.width; ++x) {
      uint32_t red_and_blue = 0, green = 0;
      for (int down = 0; down < shrink; ++down) {
        const uint32_t* in = row(std::min(y * shrink + down, area.height - 1));
        for (int across = 0; across < shrink; ++across) {
          const uint32_t pixel = in[std::min(x * shrink + across, area.width - 1)];
          red_and_blue += pixel & kRedAndBlue;
          green += pixel & kGreen;
        }
      }
      out[x] = (red_and_blue >> bits & kRedAndBlue) | (green >> bits & kGreen) | kOpaque;
    }
  }
  return image;
}

std::string jpeg_of(const Image& image, int quality) {
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const int status = tjCompress2(encoder.get(), reinterpret_cast<const unsigned char*>(image.pixels.data()),
                                 image.width, 0, image.height, TJPF_RGBX, &bytes, &size, TJSAMP_420, quality, 0);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owned(bytes, tjFree);
  if (status != 0) throw Error(std::string("a frame cannot be encoded: ") + tjGetErrorStr2(encoder.get()));
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

int PictureCoder::columns() const { return divide_up(width_, kCellWidth); }

bool PictureCoder::has_changed(int column, int row) const {
  const int x = column * kCellWidth, length = std::min(kCellWidth, width_ - x);
  for (int y = row * kCellHeight; y < std::min((row + 1) * kCellHeight, height_); ++y) {
    const size_t first = size_t(height_ - 1 - y) * width_ + x;
    if (!std::equal(&picture_[first], &picture_[first] + length, &earlier_[first])) return true;
  }
  return false;
}

std::vector<Patch> PictureCoder::runs_of(Cell kind, size_t longest, size_t most) const {
  std::vector<Patch> runs;
  size_t length = 0;
  for (int i = 0; i < std::ssize(cells_) && most > 0; ++i) {
    const int x = i % columns() * kCellWidth, y = i / columns() * kCellHeight;
    if (x == 0 || length == longest || cells_[i] != kind) length = 0;
    if (cells_[i] != kind) continue;
    if (length++ == 0) runs.push_back({x, y, 0, std::min(kCellHeight, height_ - y)});
    runs.back().width += std::min(kCellWidth, width_ - x);
    --most;
  }
  return runs;
}

void PictureCoder::mark(std::span<const Patch> patches, Cell kind) {
  for (const Patch& patch : patches)
    std::fill_n(&cells_[patch.y / kCellHeight * columns() + patch.x / kCellWidth], divide_up(patch.width, kCellWidth),
                kind);
}

size_t PictureCoder::encode(std::span<Patch> patches, int shrink, int quality) const {
  tbb::parallel_for(size_t{0}, patches.size(), [&](size_t i) {
    const Image image = cut_out(picture_, width_, patches[i], shrink);
    patches[i].bytes = quality == 0 ? png_of(image, "a frame") : jpeg_of(image, quality);
  });
  size_t bytes = 0;
  for (const Patch& patch : patches) bytes += patch.bytes.size();
  return bytes;
}

std::vector<Patch> PictureCoder::changes(std::span<const uint32_t> picture, int width, int height, size_t budget) {
  earlier_ = std::exchange(picture_, picture);
  if (width != width_ || height != height_) {
    width_ = width;
    height_ = height;
    cells_.assign(size_t(columns()) * divide_up(height, kCellHeight), Cell::changed);
  }
  tbb::parallel_for(0, static_cast<int>(cells_.size()), [&](int i) {
    if (cells_[i] != Cell::changed && has_changed(i % columns(), i / columns())) cells_[i] = Cell::changed;
  });
  const size_t count = std::ranges::count(cells_, Cell::changed);
  std::vector<Patch> patches = runs_of(Cell::changed, 1, count);
  if (count <= kFewCells && encode(patches, 1, 0) <= budget) return mark(patches, Cell::exact), patches;
  patches = runs_of(Cell::changed, count, count);
  while (true) {
    const size_t bytes = encode(patches, kLadder[rung_].shrink, kLadder[rung_].quality);
    if (bytes <= budget + budget / 4 || rung_ + 1 == kLadder.size()) {
      if (rung_ > 0 && 2 * bytes < budget) --rung_;
      return mark(patches, Cell::lossy), patches;
    }
    rung_ = std::min<size_t>(rung_ + std::bit_width(bytes / budget), kLadder.size() - 1);
  }
}

bool PictureCoder::is_exact() const { return std::ranges::count(cells_, Cell::lossy) == 0; }

std::vector<Patch> PictureCoder::refinement(size_t budget) {
  // Even a run of noise then fits the budget, unless one cell of it does not.
  const size_t longest = std::clamp<size_t>(budget / (size_t{4} * kCellWidth * kCellHeight), 1, 4);
  const size_t most = std::min(budget / bytes_per_cell_ + 1, kCellsForThread * tbb::this_task_arena::max_concurrency());
  std::vector<Patch> patches = runs_of(Cell::lossy, longest, most);
  bytes_per_cell_ = encode(patches, 1, 0) / most + 1;
  size_t kept = 0;
  for (size_t bytes = 0; kept < patches.size(); ++kept) {
    bytes += patches[kept].bytes.size();
    if (bytes > budget && kept > 0) break;
  }
  patches.resize(kept);
  mark(patches, Cell::exact);
  return patches;
}

}  // namespace inkvis::serve
