// The pages of a TIFF or BigTIFF file, through libtiff, which is kept from printing.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io::tiff {

struct PageShape {
  uint32_t width = 0, height = 0;
  uint16_t samples = 1, bits = 8;
  Stored type = Stored::uint8;
  /// Whether each of the samples has a plane of its own.
  bool separate = false;

  int lanes() const { return separate ? 1 : samples; }
  size_t row_bytes() const { return size_of(type) * lanes() * width; }
  uint64_t bytes() const { return product({size_of(type), samples, width, height}); }
  bool operator==(const PageShape&) const = default;
};

struct Page {
  PageShape shape;
  uint64_t directory = 0;
  /// Where the samples start, if they lie uncompressed and back to back. Otherwise 0.
  uint64_t plain_start = 0;
  bool is_thumbnail = false;
};

struct File {
  /// Reads every directory but no samples. Reports samples that lie beyond the end.
  explicit File(const Request& request);

  std::string path;
  uint64_t size = 0;
  bool big_endian = false;
  std::vector<Page> pages;
  /// Of the first page. Resolutions are 0 where absent.
  std::string description;
  double x_resolution = 0, y_resolution = 0;
  /// The blocks of ImageJ's own metadata, of which the first lists the others.
  std::vector<std::string> imagej_blocks;
};

/// One slice of one channel.
struct Plane {
  std::shared_ptr<const File> file;
  Page page;
};

/// Slice z is `planes[z]`. `sample` chooses among a page's separate planes.
std::unique_ptr<RowReader> read_planes(std::shared_ptr<const std::vector<Plane>> planes, int sample);

}  // namespace inkvis::io::tiff
