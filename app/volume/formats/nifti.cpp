// NIfTI-1 and NIfTI-2, as nifti1.h and nifti2.h define them, and their forerunner Analyze 7.5.
#include "volume/formats.hpp"
#include "volume/formats/binary_header.hpp"
#include "volume/formats/segment_names.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/paths.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

constexpr int32_t kVersion1Size = 348, kVersion2Size = 540;

/// The fields that we use, widened to suit both versions.
struct Header {
  /// 0 for Analyze.
  int version = 0;
  bool big_endian = false, single_file = false;
  int datatype = 0, intent = 0, units = 0, qform_code = 0, sform_code = 0;
  std::array<int64_t, 8> dim{};
  std::array<double, 8> pixdim{};
  double vox_offset = 0, slope = 0, intercept = 0, time_offset = 0;
  /// The quaternion's b, c and d, its offset, and the three rows of the sform.
  std::array<double, 18> transforms{};
};

template <class Stored, class Wide, size_t Count>
void read_array(const BinaryHeader& raw, size_t offset, std::array<Wide, Count>& values) {
  for (size_t i = 0; i < Count; ++i) values[i] = raw.get<Stored>(offset, i);
}

Header parse_version1(const BinaryHeader& raw) {
  raw.require(kVersion1Size);
  const std::string_view magic(&raw.bytes[344], 3);
  Header header{.version = is_one_of(magic, {"n+1", "ni1"}) ? 1 : 0, .single_file = magic == "n+1"};
  read_array<int16_t>(raw, 40, header.dim);
  header.datatype = raw.get<int16_t>(70);
  read_array<float>(raw, 76, header.pixdim);
  header.vox_offset = raw.get<float>(108);
  header.slope = raw.get<float>(112);  // SPM keeps Analyze's scale here too.
  header.intercept = raw.get<float>(116);
  if (header.version == 0) return header;
  header.intent = raw.get<int16_t>(68);
  header.units = raw.get<uint8_t>(123);
  header.time_offset = raw.get<float>(136);
  header.qform_code = raw.get<int16_t>(252);
  header.sform_code = raw.get<int16_t>(254);
  read_array<float>(raw, 256, header.transforms);
  return header;
}

Header parse_version2(const BinaryHeader& raw) {
  raw.require(kVersion2Size);
  Header header{.version = 2, .single_file = raw.bytes[5] == '+'};
  header.datatype = raw.get<int16_t>(12);
  read_array<int64_t>(raw, 16, header.dim);
  read_array<double>(raw, 104, header.pixdim);
  header.vox_offset = static_cast<double>(raw.get<int64_t>(168));
  header.slope = raw.get<double>(176);
  header.intercept = raw.get<double>(184);
  header.time_offset = raw.get<double>(216);
  header.qform_code = raw.get<int32_t>(344);
  header.sform_code = raw.get<int32_t>(348);
  read_array<double>(raw, 352, header.transforms);
  header.units = raw.get<int32_t>(500);
  header.intent = raw.get<int32_t>(504);
  return header;
}

Header read_header(const std::string& path) {
  BinaryHeader raw{open_contents(path)->read_text(0, kVersion2Size)};
  raw.require(kVersion1Size);
  for (const bool big_endian : {false, true}) {
    raw.big_endian = big_endian;
    const auto size = raw.get<int32_t>(0);
    if (size != kVersion1Size && size != kVersion2Size) continue;
    Header header = size == kVersion1Size ? parse_version1(raw) : parse_version2(raw);
    header.big_endian = big_endian;
    return header;
  }
  fail_with({.kind = Advice::Kind::give,
             .options = {LoadOption::dims, LoadOption::type},
             .before = "if the samples are raw,"},
            "it has no NIfTI or Analyze header");
}

struct Datatype {
  int code;
  Stored type;
  uint64_t values = 1;
};

constexpr Datatype kDatatypes[] = {{2, Stored::uint8},         {4, Stored::int16},       {8, Stored::int32},
                                   {16, Stored::float32},      {32, Stored::float32, 2}, {64, Stored::float64},
                                   {128, Stored::uint8, 3},    {256, Stored::int8},      {512, Stored::uint16},
                                   {768, Stored::uint32},      {1024, Stored::int64},    {1280, Stored::uint64},
                                   {1792, Stored::float64, 2}, {2304, Stored::uint8, 4}};

Datatype datatype_of(int code) {
  for (const Datatype& datatype : kDatatypes) {
    if (datatype.code == code) return datatype;
  }
  fail("its datatype {} is not supported; convert it to an integer type, float32 or float64", code);
}

Double3 spacing_of(const Header& header, RowSource& source) {
  Double3 spacing;
  for (int axis = 0; axis < 3; ++axis) {
    const double step = std::abs(header.pixdim[axis + 1]);
    spacing[axis] = std::isnormal(step) ? step : 1;
    if (!std::isnormal(step) && source.info.extent[axis] > 1) source.has_spacing = false;
  }
  return spacing;
}

Matrix3<double> rotation_of(Double3 quaternion) {
  // Rounding can leave b, c and d of a half turn a little off the unit sphere.
  const double rest = 1 - dot(quaternion, quaternion);
  const double a = rest < 1e-7 ? 0 : std::sqrt(rest);
  const auto [b, c, d] = rest < 1e-7 ? normalized(quaternion) : quaternion;
  return {{{a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)},
           {2 * (b * c - a * d), a * a + c * c - b * b - d * d, 2 * (c * d + a * b)},
           {2 * (b * d + a * c), 2 * (c * d - a * b), a * a + d * d - b * b - c * c}}};
}

void place_nifti(const Header& header, RowSource& source) {
  Geometry& geometry = source.info.geometry;
  const int length_unit = header.units & 7;
  geometry.unit = length_unit == 1 ? "m" : length_unit == 2 ? "mm" : length_unit == 3 ? "µm" : "";
  geometry.space = Space::ras;
  if (header.sform_code > 0) {
    const double* rows = &header.transforms[6];
    const Matrix3<double> axes{{vector_at(rows, 4), vector_at(rows + 1, 4), vector_at(rows + 2, 4)}};
    if (spans_volume(axes)) {
      geometry.axes = axes;
      geometry.origin = vector_at(rows + 3, 4);
      return;
    }
    source.note("The sform is singular, so it is not used.");
  }
  Double3 spacing = spacing_of(header, source);
  if (header.qform_code > 0) {
    geometry.axes = rotation_of(vector_at(header.transforms.data()));
    geometry.origin = vector_at(&header.transforms[3]);
    if (header.pixdim[0] < 0) spacing.z = -spacing.z;
  } else {
    geometry.space = Space::none;
    source.note("The file gives no position or orientation, so left and right are unknown.");
  }
  scale_axes(geometry, spacing);
}

/// Looks through the extensions that follow the header for a table of labels.
void read_extensions(const std::string& path, const Header& header, RowSource& source) {
  constexpr size_t kMostBytes = 32 << 20;
  const size_t start = header.version == 1 ? kVersion1Size : kVersion2Size;
  const auto end = header.single_file ? static_cast<size_t>(header.vox_offset) : kMostBytes;
  if (header.version == 0 || end <= start + 4) return;
  const std::string bytes = open_contents(path)->read_text(start, std::min(end - start, kMostBytes));
  if (bytes.size() < 4 || bytes[0] == 0) return;
  for (std::string_view rest = std::string_view(bytes).substr(4); rest.size() >= 8;) {
    const auto size = value_at<uint32_t>(rest.data(), header.big_endian);
    if (size < 8 || size > rest.size()) return;
    if (read_nifti_extension(rest.substr(8, size - 8), source)) return;
    rest.remove_prefix(size);
  }
}

std::string other_half(const std::string& path, std::string_view extension) {
  const auto found = companion(path, extension);
  if (!found) fail("its {} file is missing; put the two files side by side, under the same name", extension);
  return *found;
}

}  // namespace

bool read_nifti_extension(std::string_view content, RowSource& source) {
  if constexpr (INKVIS_HAS_XML != 0) {
    if (contains(content, "<LabelTable")) {
      read_caret_labels(trimmed(content), source);
      return true;
    }
  }
  return false;
}

RowSource open_nifti(const Request& request) {
  const bool given_data = extension_of(request.path) == ".img" && companion(request.path, ".hdr");
  const std::string header_path = given_data ? other_half(request.path, ".hdr") : request.path;
  const Header header = read_header(header_path);
  if (header.intent >= 3000 && header.intent < 3100) {
    fail("it is a CIFTI matrix, not a volume; extract one with wb_command -cifti-separate");
  }
  if (header.dim[0] < 1 || header.dim[0] > 7) fail_damaged("it claims {} dimensions", header.dim[0]);
  if (!(header.vox_offset >= 0 && header.vox_offset < 0x1p53)) fail_damaged("vox_offset is {:g}", header.vox_offset);

  const Datatype datatype = datatype_of(header.datatype);
  Packed packed{.axes = {{Role::component, datatype.values}},
                .offset = static_cast<uint64_t>(header.vox_offset),
                .big_endian = header.big_endian};
  for (int i = 1; i <= header.dim[0]; ++i) {
    if (header.dim[i] < 0) fail_damaged("dimension {} has the size {}", i, header.dim[i]);
    // Some writers leave 0 in the dimensions that they do not use.
    const uint64_t size = i > 3 ? std::max<int64_t>(header.dim[i], 1) : header.dim[i];
    packed.axes.push_back({i <= 3 ? Role::space : i == 4 ? Role::time : Role::component, size});
  }
  if (header.single_file) {
    packed.offset = std::max<uint64_t>(packed.offset, (header.version == 1 ? kVersion1Size : kVersion2Size) + 4);
    packed.bytes = [header_path] { return open_contents(header_path); };
  } else {
    packed.bytes = [path = given_data ? request.path : other_half(header_path, ".img")] {
      return open_headerless(path);
    };
  }

  RowSource source;
  source.info.format = header.version == 0 ? "Analyze 7.5" : fmt::format("NIfTI-{}", header.version);
  source.type = datatype.type;
  attach_packed(source, packed, request);
  source.is_vector = datatype.values == 2 || header.intent == 1006 || header.intent == 1007;
  if (source.info.times.size() > 1) {
    const int time_unit = header.units & 0x38;
    const double seconds = time_unit == 16 ? 1e-3 : time_unit == 24 ? 1e-6 : 1;
    set_steps(source, source.info.times.size(), request.options.time, header.time_offset * seconds,
              header.pixdim[4] * seconds);
    if (time_unit >= 8 && time_unit <= 24 && header.pixdim[4] > 0) source.info.time_unit = "s";
  }
  if (std::isnormal(header.slope) && datatype.values < 3) {
    source.info.rescale = {header.slope, std::isfinite(header.intercept) ? header.intercept : 0};
  }
  place_nifti(header, source);
  constexpr int kLabelIntent = 1002;
  source.info.is_segmentation = header.intent == kLabelIntent;
  read_extensions(header_path, header, source);
  return source;
}

}  // namespace inkvis::io
