#include "volume/support/dicom_writer.hpp"

namespace inkvis::test {
namespace {

constexpr double kUndefinedLength = 0xFFFFFFFF;
const std::string kCtImage = "1.2.840.10008.5.1.4.1.1.2", kEnhancedCtImage = kCtImage + ".1";

std::string marker(double element, double length, bool big_endian) {
  return bytes_of<uint16_t>({0xFFFE, element}, big_endian) + bytes_of<uint32_t>({length}, big_endian);
}

/// Sagittal, and with its slices against the normal.
Grid sagittal() { return phantom({1, 2, 0}, {1, -1, 1}); }

std::string write_series(const Folder& folder, const Grid& grid, const std::string& syntax) {
  for (int z = 0; z < grid.extent.z; ++z) {
    folder.write("DICOM/ST1/IM" + std::to_string(z * 7 % grid.extent.z), dicom_slice(grid, z).file(syntax));
  }
  return folder.path();
}

DataSet enhanced(const Grid& grid) {
  std::vector<DataSet> frames(grid.extent.z);
  for (int z = 0; z < grid.extent.z; ++z) {
    frames[z].sequence(0x00209113, {DataSet().decimals(0x00200032, list_of(grid.geometry.to_world({0, 0, 1.0 * z})))});
  }
  const DataSet shared = DataSet()
                             .sequence(0x00209116, {DataSet().decimals(0x00200037, {0, 1, 0, 0, 0, -1})})
                             .sequence(0x00289110, {DataSet().decimals(0x00280030, {1.25, 0.75})});
  return dicom_slice(grid, 0)
      .erase(0x00200032)
      .erase(0x00200037)
      .erase(0x00280030)
      .text(0x00080016, "UI", kEnhancedCtImage)
      .text(0x00280008, "IS", std::to_string(grid.extent.z))
      .sequence(0x52009229, {shared})
      .sequence(0x52009230, frames)
      .pixels(grid.values);
}

}  // namespace

DataSet& DataSet::text(uint32_t tag, const std::string& representation, const std::string& value) {
  const std::string padded = value + std::string(value.size() % 2, representation == "UI" ? '\0' : ' ');
  elements_[tag] = {representation, [padded](const std::string&) { return std::string(padded); }};
  return *this;
}

DataSet& DataSet::words(uint32_t tag, const std::vector<double>& values, const std::string& representation) {
  elements_[tag] = {representation,
                    [values](const std::string& syntax) { return bytes_of<int16_t>(values, syntax == kBigEndian); }};
  return *this;
}

DataSet& DataSet::sequence(uint32_t tag, const std::vector<DataSet>& items) {
  elements_[tag] = {"SQ", [items](const std::string& syntax) {
                      const bool big = syntax == kBigEndian;
                      std::string bytes;
                      for (const DataSet& item : items)
                        bytes += marker(0xE000, kUndefinedLength, big) + item.encode(syntax) + marker(0xE00D, 0, big);
                      return bytes + marker(0xE0DD, 0, big);
                    }};
  return *this;
}

DataSet& DataSet::erase(uint32_t tag) {
  elements_.erase(tag);
  return *this;
}

std::string DataSet::encode(const std::string& syntax) const {
  const bool big = syntax == kBigEndian;
  std::string bytes;
  for (const auto& [tag, element] : elements_) {
    const std::string value = element.value(syntax);
    const double length = element.representation == "SQ" ? kUndefinedLength : static_cast<double>(value.size());
    const bool is_long = element.representation == "SQ" || element.representation == "OW";
    bytes += bytes_of<uint16_t>({static_cast<double>(tag >> 16), static_cast<double>(tag & 0xFFFF)}, big);
    if (syntax != kImplicit) bytes += element.representation + std::string(is_long ? 2 : 0, '\0');
    bytes += syntax == kImplicit || is_long ? bytes_of<uint32_t>({length}, big) : bytes_of<uint16_t>({length}, big);
    bytes += value;
  }
  return bytes;
}

std::string DataSet::file(const std::string& syntax) const {
  std::string body = encode(syntax);
  if (syntax == kDeflated) {
    body = zlib_packed(body);
    body = body.substr(2, body.size() - 6);
  }
  const std::string meta = DataSet().text(0x00020010, "UI", syntax).encode(kExplicit);
  const std::string length =
      bytes_of<uint16_t>({2, 0}) + "UL" + bytes_of<uint16_t>({4, static_cast<double>(meta.size()), 0});
  return std::string(128, '\0') + "DICM" + length + meta + body;
}

DataSet dicom_slice(const Grid& grid, int z, int series) {
  const Geometry& geometry = grid.geometry;
  const Double3 row = normalized(geometry.axes.column[0]), column = normalized(geometry.axes.column[1]);
  const std::string series_uid = "1.2.3." + std::to_string(series);
  DataSet set;
  set.text(0x00080016, "UI", kCtImage).text(0x00080018, "UI", series_uid + "." + std::to_string(z + 1));
  set.text(0x00080060, "CS", "CT").text(0x0020000E, "UI", series_uid).text(0x00200011, "IS", std::to_string(series));
  // Attributes within other sequences, such as an icon's, are not the image's.
  set.sequence(0x00081140, {DataSet().words(0x00280010, {999})});
  set.decimals(0x00200032, list_of(geometry.to_world({0, 0, 1.0 * z})));
  set.decimals(0x00200037, {row.x, row.y, row.z, column.x, column.y, column.z});
  set.words(0x00280002, {1}).text(0x00280004, "CS", "MONOCHROME2");
  set.words(0x00280010, {grid.sizes()[1]}).words(0x00280011, {grid.sizes()[0]});
  set.decimals(0x00280030, {geometry.spacing().y, geometry.spacing().x});
  set.words(0x00280100, {16}).words(0x00280101, {16}).words(0x00280102, {15}).words(0x00280103, {1});
  return set.pixels(grid.slice(z));
}

void add_dicom_samples(std::vector<Sample>& samples) {
  const std::pair<const char*, std::string> plain[] = {{"DicomImplicit", kImplicit},
                                                       {"DicomExplicit", kExplicit},
                                                       {"DicomBigEndian", kBigEndian},
                                                       {"DicomDeflated", kDeflated}};
  for (const auto& entry : plain) {
    samples.push_back({entry.first, [entry](const Folder& f) {
                         return write_series(f, phantom({1, 0, 2}, {1, 1, -1}), entry.second);
                       }});
  }
  samples.push_back(
      {"DicomEnhanced", [](const Folder& f) { return f.write("a", enhanced(sagittal()).file(kImplicit)); }});
  samples.push_back({"DicomDose", [](const Folder& f) {
                       Grid grid = phantom();
                       for (double& value : grid.values) value *= 4;
                       return f.write("a.dcm", dicom_slice(grid, 0)
                                                   .text(0x00280008, "IS", "6")
                                                   .decimals(0x3004000E, {0.25})
                                                   .decimals(0x3004000C, {0, 1.25, 2.5, 3.75, 5, 6.25})
                                                   .pixels(grid.values)
                                                   .file());
                     }});
#if INKVIS_TEST_HAS_GDCM
  const std::tuple<const char*, const char*, bool> packed[] = {
      {"DicomRle", "1.2.840.10008.1.2.5", true},
      {"DicomJpegLossless", "1.2.840.10008.1.2.4.70", true},
      {"DicomJpegLs", "1.2.840.10008.1.2.4.80", INKVIS_HAS_CHARLS},
      {"DicomJpeg2000", "1.2.840.10008.1.2.4.90", INKVIS_HAS_OPENJPEG}};
  for (const auto& entry : packed) {
    if (!std::get<2>(entry)) continue;
    samples.push_back({std::get<0>(entry), [entry](const Folder& f) {
                         write_series(f, phantom(), kExplicit);
                         for (const std::string& name : f.files()) compress_with_gdcm(f / name, std::get<1>(entry));
                         return f.path();
                       }});
  }
#endif
}

}  // namespace inkvis::test
