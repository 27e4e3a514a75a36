#include <png.h>
#include <tiffio.h>

#include "volume/support/phantom.hpp"

namespace inkvis::test {
namespace {

using Pages = std::vector<std::vector<double>>;

struct TiffForm {
  /// libtiff's: 8 for BigTIFF, b for big-endian.
  const char* mode = "w";
  int compression = COMPRESSION_NONE;
  bool tiled = false;
  std::string description;
};

void write_tiles(TIFF* tiff, const std::string& page) {
  constexpr int kTile = 16;
  for (int top = 0; top < kPhantomExtent.y; top += kTile) {
    for (int left = 0; left < kPhantomExtent.x; left += kTile) {
      std::string tile(2 * kTile * kTile, '\0');
      for (int y = top; y < std::min(top + kTile, kPhantomExtent.y); ++y) {
        page.copy(&tile[2 * kTile * (y - top)], 2 * std::min(kTile, kPhantomExtent.x - left),
                  2 * (y * kPhantomExtent.x + left));
      }
      TIFFWriteTile(tiff, tile.data(), left, top, 0, 0);
    }
  }
}

std::string write_tiff(const std::string& path, const Pages& pages, const TiffForm& form = {}) {
  TIFF* tiff = TIFFOpen(path.c_str(), form.mode);
  for (const auto& values : pages) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, kPhantomExtent.x);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, kPhantomExtent.y);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, form.compression);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / kPhantomSpacing.x);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / kPhantomSpacing.y);
    if (&values == pages.data()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, form.description.c_str());
    std::string page = bytes_of<uint16_t>(values);
    if (form.tiled) {
      for (const int tag : {TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH}) TIFFSetField(tiff, tag, 16);
      write_tiles(tiff, page);
    } else {
      TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 5);
      for (int y = 0; y < kPhantomExtent.y; ++y) TIFFWriteScanline(tiff, &page[2 * y * kPhantomExtent.x], y, 0);
    }
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
  return path;
}

/// Each slice comes after `blanks` empty pages.
Pages slices(int blanks = 0) {
  const Grid grid = phantom();
  Pages pages;
  for (int z = 0; z < grid.extent.z; ++z) {
    pages.insert(pages.end(), blanks, std::vector<double>(grid.slice(z).size()));
    pages.push_back(grid.slice(z));
  }
  return pages;
}

std::string ome(const std::string& sizes, const std::string& tiff_data) {
  return R"(<OME><Image><Pixels SizeX="19" SizeY="17" SizeZ="6" PhysicalSizeX="0.5" PhysicalSizeY="0.75"
    PhysicalSizeZ="1250" PhysicalSizeZUnit="nm" )" +
         sizes + ">" + tiff_data + "</Pixels></Image></OME>";
}

/// The one directory points at the first of the planes, which follow it.
std::string write_one_directory(const Folder& folder) {
  const std::string description = "ImageJ=1.54\nimages=6\nslices=6\nunit=micron\nspacing=1.25\n";
  constexpr double kExtras = 8 + 2 + 9 * 12 + 4;
  const double size = static_cast<double>(description.size() + 1);
  const double entries[9][4] = {{256, 4, 1, 19},
                                {257, 4, 1, 17},
                                {258, 3, 1, 8},
                                {262, 3, 1, 1},
                                {270, 2, size, kExtras + 16},
                                {273, 4, 1, kExtras + 16 + size},
                                {279, 4, 1, 19 * 17},
                                {282, 5, 1, kExtras},
                                {283, 5, 1, kExtras + 8}};
  std::string file = "II" + bytes_of<uint16_t>({42, 8, 0, 9});
  for (const auto& [tag, type, count, value] : entries)
    file += bytes_of<uint16_t>({tag, type}) + bytes_of<uint32_t>({count, value});
  return folder.write(
      "a.tif", file + bytes_of<uint32_t>({0, 2, 1, 4, 3}) + description + '\0' + bytes_of<uint8_t>(phantom().values));
}

std::string write_png(const std::string& path, const std::vector<double>& values) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = kPhantomExtent.x,
                  .height = kPhantomExtent.y,
                  .format = PNG_FORMAT_LINEAR_Y};
  png_image_write_to_file(&image, path.c_str(), 0, bytes_of<uint16_t>(values).data(), 0, nullptr);
  return path;
}

}  // namespace

void add_picture_samples(std::vector<Sample>& samples) {
  const auto add = [&](const std::string& name, int blanks, const TiffForm& form, const LoadOptions& options) {
    samples.push_back({name, [=](const Folder& f) { return write_tiff(f / "a.TIF", slices(blanks), form); }, options});
  };
  add("TiffBigEndian", 0, {"wb"}, kWithSpacing);
  add("TiffLzw", 0, {"w", COMPRESSION_LZW}, kWithSpacing);
  add("BigTiffDeflatedTiles", 0, {"w8b", COMPRESSION_ADOBE_DEFLATE, true}, kWithSpacing);
  add("TiffShaped", 1, {.description = R"({"shape": [6, 2, 17, 19], "axes": "ZCYX"})"},
      {.component = 1, .spacing = kPhantomSpacing});
  add("ImageJHyperstack", 1, {.description = "ImageJ=1.54\nimages=12\nchannels=2\nslices=6\nunit=um\nspacing=1.25\n"},
      {.component = 1});
  add("OmeTimeFastest", 1, {.description = ome(R"(SizeT="2" DimensionOrder="XYTZC")", "<TiffData/>")}, {.time = 1});
  samples.push_back({"ImageJOneDirectory", write_one_directory});
  samples.push_back({"OmeTwoFiles", [](const Folder& f) {
                       const Pages pages = slices();
                       const TiffForm form{.description =
                                               ome("", R"(<TiffData PlaneCount="2"><UUID FileName="a1.tif"/></TiffData>
      <TiffData FirstZ="2" PlaneCount="4"><UUID FileName="a2.tif"/></TiffData>)")};
                       write_tiff(f / "a1.tif", {pages.begin(), pages.begin() + 2}, form);
                       write_tiff(f / "a2.tif", {pages.begin() + 2, pages.end()}, form);
                       return f.path();
                     }});
  for (const bool png : {false, true}) {
    samples.push_back({png ? "PngSlices" : "TiffSlices",
                       [png](const Folder& f) {
                         const Pages pages = slices();
                         for (size_t z = 0; z < pages.size(); ++z) {
                           const std::string stem = f / ("slice" + std::to_string(z + 7));
                           png ? write_png(stem + ".png", pages[z]) : write_tiff(stem + ".tif", {pages[z]});
                         }
                         f.write("Thumbs.db", "not a slice");
                         return f.path();
                       },
                       kWithSpacing});
  }
}

}  // namespace inkvis::test
