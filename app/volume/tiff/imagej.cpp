// ImageJ's hyperstacks: lines of name=value in the first page's description give the counts and the calibration.
#include "volume/formats/text_header.hpp"
#include "volume/placement.hpp"
#include "volume/tiff/hyperstack.hpp"

namespace inkvis::io::tiff {
namespace {

void calibrate_imagej(const Fields& fields, const File& file, RowSource& source) {
  const auto number = [&](std::string_view name, std::string_view fallback) {
    return real_of(fields.find({name}).value_or(fallback), name);
  };
  Geometry& geometry = source.info.geometry;
  const std::string_view unit = fields.find({"unit"}).value_or("");
  geometry.unit = unit_named(unit);
  // Without a unit or a spacing, the resolution is only a printer's. Steps of 0 are completed later, with a note.
  const bool calibrated = !unit.empty() || fields.find({"spacing"});
  const Double3 steps{calibrated && file.x_resolution > 0 ? 1 / file.x_resolution : 0,
                      calibrated && file.y_resolution > 0
                          ? unit_ratio(fields.find({"yunit"}).value_or(unit), source) / file.y_resolution
                          : 0,
                      std::abs(number("spacing", "0")) * unit_ratio(fields.find({"zunit"}).value_or(unit), source)};
  scale_axes(geometry, steps);
  geometry.origin = Double3{} - Double3{number("xorigin", "0"), number("yorigin", "0"), number("zorigin", "0")} * steps;

  // Function 0 is the straight line c0 + c1 x, which is also how ImageJ stores signed 16-bit images.
  if (const auto function = fields.find({"cf"}); function == "0") {
    source.info.rescale = {number("c1", "1"), number("c0", "0")};
    source.info.value_unit = printable(fields.find({"vunit"}).value_or(""));
  } else if (function) {
    source.note("ImageJ's calibration curve is not applied, so stored values are shown.");
  }
}

/// The first block has a mark, and then a type and a count for each run of the others.
std::span<const std::string> imagej_blocks_of(const File& file, std::string_view type) {
  std::span<const std::string> rest = file.imagej_blocks;
  if (rest.empty()) return {};
  const std::string& list = rest[0];
  rest = rest.subspan(1);
  for (size_t at = 4; at + 8 <= list.size(); at += 8) {
    const size_t count = std::min<size_t>(value_at<uint32_t>(&list[at + 4], file.big_endian), rest.size());
    if (value_at<uint32_t>(&list[at], file.big_endian) == value_at<uint32_t>(type.data(), true))
      return rest.first(count);
    rest = rest.subspan(count);
  }
  return {};
}

/// A channel's colour is the bright end of its look-up table. Planes have labels, which name the channels if they
/// repeat from slice to slice.
std::vector<Channel> imagej_channels(const File& file, size_t count) {
  const std::span<const std::string> tables = imagej_blocks_of(file, "luts"), labels = imagej_blocks_of(file, "labl");
  const bool has_names = labels.size() == count || (labels.size() > count && labels[0] == labels[count]);
  std::vector<Channel> channels(std::min<size_t>(count, kMaxComponents));
  for (size_t i = 0; i < channels.size(); ++i) {
    const auto end_of = [&](size_t part) { return static_cast<uint8_t>(tables[i][256 * part + 255]); };
    if (i < tables.size() && tables[i].size() == 768)
      channels[i].colour = Vec3<uint8_t>{end_of(0), end_of(1), end_of(2)}.as<float>() / 255;
    std::u16string name;
    for (size_t at = 0; has_names && at + 2 <= labels[i].size(); at += 2)
      name += value_at<char16_t>(&labels[i][at], file.big_endian);
    channels[i].name = printable_utf16(name.substr(0, name.find(u'\n')));
  }
  return channels;
}

}  // namespace

bool attach_imagej(const FilePointer& file, const Request& request, RowSource& source) {
  if (!file->description.starts_with("ImageJ=") && !file->description.starts_with("SCIFIO=")) return false;
  Fields fields;
  for (const std::string_view line : words_of(file->description, "\r\n")) {
    if (const size_t equals = line.find('='); equals != std::string_view::npos) {
      fields.set(line.substr(0, equals), line.substr(equals + 1));
    }
  }
  const auto count = [&](std::string_view name) {
    return std::max<uint64_t>(count_of(fields.find({name}).value_or("1"), name), 1);
  };
  Hyperstack stack{count("slices"), count("channels"), count("frames")};
  if (file->pages[0].shape.samples > 1 && stack.channels == file->pages[0].shape.samples) stack.channels = 1;
  stack.interval = to_real(fields.find({"finterval"}).value_or("")).value_or(0);
  if (stack.interval > 0) source.info.time_unit = printable(fields.find({"tunit"}).value_or("s"));
  if (const uint64_t images = fields.find({"images"}) ? count("images") : file->pages.size(); images > stack.planes()) {
    stack = {.slices = images};
  }
  if (is_cut_from_stack(*file, request)) stack = {};
  stack.plane = planes_of(file, stack.planes());
  source.info.format = "ImageJ TIFF";
  if (stack.channels > 1) source.info.channels = imagej_channels(*file, stack.channels);
  calibrate_imagej(fields, *file, source);
  attach_hyperstack(std::move(stack), request, source);
  return true;
}

}  // namespace inkvis::io::tiff
