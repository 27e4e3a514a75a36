#include "volume/support/phantom.hpp"

#if INKVIS_HAS_BZIP2
#include <bzlib.h>
#endif

namespace inkvis::test {
namespace {

double density(Double3 index) {
  const double body = 127 - 19 * length((index - Double3{6, 6, 2}) * Double3{1, 1.2, 2.5});
  const double knob = 100 - 30 * length(index - Double3{15, 12, 4});
  return std::round(std::max({body, knob, 0.0}));
}

/// Stored back to front along two axes, none of which is where it should be.
Grid turned() { return phantom({1, 2, 0}, {-1, 1, -1}); }

std::string nrrd_header(const Grid& grid, const std::string& fields) {
  std::string directions;
  for (const Double3 column : grid.geometry.axes.column) directions += " (" + text_of(list_of(column), ",") + ")";
  return "NRRD0005\n# a comment\nkey:=value\ndimension: 3\nspace: left-posterior-superior\nsizes: " +
         text_of(grid.sizes()) + "\nspace directions:" + directions + "\nspace origin: (" +
         text_of(list_of(grid.geometry.origin), ",") + ")\n" + fields;
}

std::string hex_of(const std::string& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += {"0123456789abcdef"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
  return text.insert(text.size() / 2 + 1, "\n");
}

void write_slices(const Folder& folder, const Grid& grid, const std::string& prefix = "") {
  for (int z = 0; z < grid.extent.z; ++z) {
    folder.write((z < 10 ? "s0" : "s") + text_of({1.0 * z}) + ".raw", prefix + bytes_of<uint8_t>(grid.slice(z)));
  }
}

void add_nrrd(std::vector<Sample>& samples) {
  const auto attached = [&](const std::string& name, const std::string& fields, const std::string& data) {
    samples.push_back(
        {name, [=](const Folder& f) { return f.write("a.nrrd", nrrd_header(turned(), fields) + "\n" + data); }});
  };
  const std::vector<double> values = turned().values;
  const std::string shorts = bytes_of<int16_t>(values, true), short_fields = "type: signed short\nendian: big\n";
  attached("NrrdRaw", short_fields + "encoding: raw\n", shorts);
  attached("NrrdText", "type: float\nencoding: ascii\n", text_of(values, "\r\n"));
  attached("NrrdHex", short_fields + "encoding: hex\n", hex_of(shorts));
  attached("NrrdGzipMembersAfterSkips", short_fields + "encoding: gz\nline skip: 1\nbyte skip: 3\n",
           "a line\n" + gzipped("abc" + shorts.substr(0, 99)) + gzipped(shorts.substr(99)));
#if INKVIS_HAS_BZIP2
  std::string plain = shorts, packed(2 * shorts.size(), '\0');
  unsigned size = packed.size();
  BZ2_bzBuffToBuffCompress(packed.data(), &size, plain.data(), plain.size(), 1, 0, 0);
  attached("NrrdBzip2", short_fields + "encoding: bzip2\n", packed.substr(0, size));
#endif
  samples.push_back({"NrrdNumberedSlices", [](const Folder& f) {
                       const Grid grid = phantom({0, 1, 2}, {1, 1, -1});
                       write_slices(f, phantom());
                       return f.write("a.nhdr",
                                      nrrd_header(grid, "type: uchar\nencoding: raw\ndata file: s%02d.raw 5 0 -1\n"));
                     }});
  samples.push_back({"NrrdListedSlices", [](const Folder& f) {
                       write_slices(f, phantom());
                       return f.write("a.nhdr",
                                      nrrd_header(phantom(), "type: uchar\nencoding: raw\ndata file: LIST\n") +
                                          "s00.raw\ns01.raw\ns02.raw\ns03.raw\ns04.raw\ns05.raw\n");
                     }});
}

std::string meta_header(const Grid& grid, const std::string& fields) {
  std::string matrix;
  for (const Double3 column : grid.geometry.axes.column) matrix += " " + text_of(list_of(normalized(column)));
  return "ObjectType = Image\r\nNDims = 3\r\nDimSize = " + text_of(grid.sizes()) + "\r\nTransformMatrix =" + matrix +
         "\r\nOffset = " + text_of(list_of(grid.geometry.origin)) +
         "\r\nElementSpacing = " + text_of(list_of(grid.geometry.spacing())) + "\r\n" + fields;
}

void add_metaimage(std::vector<Sample>& samples) {
  const auto attached = [&](const std::string& name, const std::string& fields, const std::string& data) {
    const std::string header = meta_header(turned(), fields + "ElementDataFile = LOCAL\r\n");
    samples.push_back({name, [=](const Folder& f) { return f.write("A.MHA", header + data); }});
  };
  const std::vector<double> values = turned().values;
  attached("MetaBigEndian", "ElementType = MET_LONG\nElementByteOrderMSB = True\n", bytes_of<int32_t>(values, true));
  attached("MetaZlib", "ElementType = MET_DOUBLE\nCompressedData = True\n", zlib_packed(bytes_of<double>(values)));
  attached("MetaText", "ElementType = MET_SHORT\nBinaryData = False\n", text_of(values));
  samples.push_back(
      {"MetaNumberedSlices", [](const Folder& f) {
         write_slices(f, turned(), "head");
         return f.write(
             "a.mhd",
             meta_header(turned(), "ElementType = MET_UCHAR\nHeaderSize = 4\nElementDataFile = s%02d.raw 0 18 1\n"));
       }});
}

void add_nifti(std::vector<Sample>& samples) {
  samples.push_back({"NiftiSformBigEndian", [](const Folder& f) {
                       return f.write("no extension",
                                      nifti_header(turned(), 4, true) + bytes_of<int16_t>(turned().values, true));
                     }});
  samples.push_back({"NiftiQformGzip", [](const Folder& f) {
                       // In RAS this is a half turn about z, and then a mirror along z.
                       const Grid grid = phantom({0, 1, 2}, {1, 1, -1});
                       std::string header = nifti_header(grid, 16);
                       put<float>(header, 76, {-1});
                       put<int16_t>(header, 252, {1, 0});
                       put<float>(header, 256, {0, 0, 1, 0, 0, grid.geometry.origin.z});
                       return f.write("a.NII.GZ", gzipped(header + bytes_of<float>(grid.values)));
                     }});
  samples.push_back({"NiftiPairWithSlope", [](const Folder& f) {
                       std::string header = nifti_header(turned(), 4).substr(0, 348).replace(344, 3, "ni1");
                       put<float>(header, 108, {0, -0.5, 10});
                       std::vector<double> stored = turned().values;
                       for (double& value : stored) value = (value - 10) / -0.5;
                       f.write("a.hdr", header);
                       return f.write("a.img", bytes_of<int16_t>(stored));
                     }});
  samples.push_back({"Nifti2", [](const Folder& f) {
                       const Grid grid = turned();
                       const Geometry ras = grid.geometry.in_space(Space::ras);
                       std::string header = std::string(544, '\0').replace(4, 3, "n+2");
                       put<int32_t>(header, 0, {540});
                       put<int16_t>(header, 12, {1024, 64});
                       put<int64_t>(header, 16, {3, grid.sizes()[0], grid.sizes()[1], grid.sizes()[2]});
                       put<int64_t>(header, 168, {544});
                       put<int32_t>(header, 348, {1});
                       for (int row = 0; row < 3; ++row) {
                         put<double>(header, 400 + 32 * row, list_of(ras.axes.transposed().column[row]));
                         put<double>(header, 424 + 32 * row, {ras.origin[row]});
                       }
                       return f.write("a.nii", header + bytes_of<int64_t>(grid.values));
                     }});
}

std::string cube_of(const Grid& grid) {
  std::string text = "title\ncomment\n 1 " + text_of(list_of(grid.geometry.origin)) + "\n";
  for (int axis = 2; axis >= 0; --axis) {
    text += text_of({grid.sizes()[axis]}) + " " + text_of(list_of(grid.geometry.axes.column[axis])) + "\n";
  }
  return text + "8 8.0 0.0 0.0 0.0\n" + text_of(grid.values, ".0D+00\n") + "\n";
}

}  // namespace

std::vector<double> Grid::slice(int z) const {
  const auto first = values.begin() + z * extent.x * extent.y;
  return {first, first + extent.x * extent.y};
}

Grid phantom(Int3 order, Int3 signs) {
  Grid grid;
  grid.geometry.space = Space::lps;
  for (int axis = 0; axis < 3; ++axis) {
    const int world = order[axis];
    grid.extent[axis] = kPhantomExtent[world];
    grid.geometry.axes.column[axis] = Matrix3<double>{}.column[world] * (kPhantomSpacing[world] * signs[axis]);
    if (signs[axis] < 0) grid.geometry.origin[world] = kPhantomSpacing[world] * (kPhantomExtent[world] - 1);
  }
  for (int i = 0; i < static_cast<int>(sample_count(grid.extent)); ++i) {
    const Int3 at{i % grid.extent.x, i / grid.extent.x % grid.extent.y, i / grid.extent.x / grid.extent.y};
    const Double3 world = grid.geometry.to_world(at.as<double>());
    grid.values.push_back(
        density({world.x / kPhantomSpacing.x, world.y / kPhantomSpacing.y, world.z / kPhantomSpacing.z}));
  }
  return grid;
}

std::string nifti_header(const Grid& grid, int datatype, bool big_endian) {
  const Geometry ras = grid.geometry.in_space(Space::ras);
  std::string header = std::string(352, '\0').replace(344, 3, "n+1");
  put<int32_t>(header, 0, {348}, big_endian);
  put<int16_t>(header, 40, {3, grid.sizes()[0], grid.sizes()[1], grid.sizes()[2]}, big_endian);
  put<int16_t>(header, 70, {1.0 * datatype}, big_endian);
  put<float>(header, 80, list_of(ras.spacing()), big_endian);
  put<float>(header, 108, {352}, big_endian);
  put<int16_t>(header, 254, {1}, big_endian);
  for (int row = 0; row < 3; ++row) {
    put<float>(header, 280 + 16 * row, list_of(ras.axes.transposed().column[row]), big_endian);
    put<float>(header, 292 + 16 * row, {ras.origin[row]}, big_endian);
  }
  return header;
}

std::string mrc_header(const Grid& grid, int mode, bool big_endian) {
  std::string header = std::string(1024, '\0').replace(208, 4, "MAP ");
  put<int32_t>(header, 0, grid.sizes(), big_endian);
  put<int32_t>(header, 12, {1.0 * mode, 0, 0, 0, 10, 10, 10}, big_endian);
  put<float>(header, 40, list_of(kPhantomSpacing * 10), big_endian);
  put<float>(header, 52, {90, 90, 90}, big_endian);
  for (int axis = 0; axis < 3; ++axis) {
    put<int32_t>(header, 64 + 4 * axis, {dot(normalized(grid.geometry.axes.column[axis]), {1, 2, 3}) + 0.5},
                 big_endian);
  }
  return header;
}

std::string npy_header(const std::string& dtype, const std::string& shape, bool fortran_order) {
  const std::string text = "{'descr': '" + dtype + "', 'fortran_order': " + (fortran_order ? "True" : "False") +
                           ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY" + bytes_of<uint16_t>({1, static_cast<double>(text.size())}) + text;
}

void add_handwritten_samples(std::vector<Sample>& samples) {
  add_nrrd(samples);
  add_metaimage(samples);
  add_nifti(samples);
  const auto add = [&](const std::string& name, const std::string& file, const std::string& contents,
                       const LoadOptions& options = {}) {
    samples.push_back({name, [=](const Folder& f) { return f.write(file, contents); }, options});
  };
  const Grid plain = phantom(), cycled = phantom({1, 2, 0}), reversed = phantom({2, 1, 0});
  add("MrcAxisOrder", "a.mrc", mrc_header(cycled, 0) + bytes_of<int8_t>(cycled.values));
  add("MrcBigEndianGzip", "a.map.gz", gzipped(mrc_header(plain, 2, true) + bytes_of<float>(plain.values, true)));
  add("Cube", "a.cube", cube_of(turned()));
  add("Npy", "a.npy", npy_header(">u2", "6, 17, 19") + bytes_of<uint16_t>(plain.values, true), kWithSpacing);
  add("NpyFortranOrder", "a.npy", npy_header("<f8", "6, 17, 19", true) + bytes_of<double>(reversed.values),
      kWithSpacing);
  add("RawByName", "a_19x17x6_uint16.raw", bytes_of<uint16_t>(plain.values), kWithSpacing);
  add("RawByOptions", "a.bin", "head" + bytes_of<float>(plain.values, true),
      {.dims = kPhantomExtent, .type = "float32", .offset = 4, .big_endian = true, .spacing = kPhantomSpacing});
}

}  // namespace inkvis::test
