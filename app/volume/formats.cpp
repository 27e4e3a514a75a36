#include "volume/formats.hpp"

#include "volume/foreign.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/paths.hpp"

namespace inkvis::io {
namespace {

using namespace std::string_view_literals;

constexpr size_t kHeadBytes = 2048;

bool has_at(std::string_view head, size_t offset, std::string_view signature) {
  return head.size() >= offset && head.substr(offset).starts_with(signature);
}

bool is_vtk_xml(std::string_view head) {
  return trimmed(without_bom(head)).starts_with('<') && contains(head, "<VTKFile");
}
bool is_vtk_legacy(std::string_view head) { return lowered(trimmed(without_bom(head))).starts_with("# vtk datafile"); }
/// MATLAB puts a block of its own first.
bool is_hdf(std::string_view head) {
  return std::ranges::any_of(std::array{0, 512, 1024},
                             [&](size_t at) { return has_at(head, at, "\x89HDF\r\n\x1A\n"); });
}
bool is_netcdf(std::string_view head) { return is_one_of(head.substr(0, 4), {"CDF\1", "CDF\2", "CDF\5"}); }
bool is_nrrd(std::string_view head) { return without_bom(head).starts_with("NRRD0"); }
bool is_mrc(std::string_view head) { return has_at(head, 208, "MAP ") || has_at(head, 208, "MAP\0"sv); }
bool is_png(std::string_view head) { return head.starts_with("\x89PNG\r\n\x1A\n"); }
/// Two letters say little, so the reserved bytes and the size of the second header count too.
bool is_bmp(std::string_view head) {
  return head.starts_with("BM") && has_at(head, 6, "\0\0\0\0"sv) && has_at(head, 15, "\0\0\0"sv) && head[14] >= 12;
}
bool is_file_series(std::string_view head) {
  return trimmed(without_bom(head)).starts_with('{') && contains(head, "\"file-series-version\"");
}
bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

/// Older files lack the preamble, and start with attributes of group 2 or 8 in rising order.
bool is_dicom(std::string_view head) {
  if (has_at(head, 128, "DICM")) return true;
  int previous = -1;
  for (int i = 0; i < 3; ++i) {
    if (head.size() < 8) return false;
    const int group = value_at<uint16_t>(head.data()), element = value_at<uint16_t>(&head[2]);
    const size_t length = head[5] >= 'A' ? value_at<uint16_t>(&head[6]) : value_at<uint32_t>(&head[4]);
    if ((group != 2 && group != 8) || element > 0x60 || (group << 8) + element <= previous) return false;
    previous = (group << 8) + element;
    head.remove_prefix(std::min(head.size(), head.substr(4, 2) == "OB" ? 14 : 8 + length));
  }
  return true;
}

bool is_nifti(std::string_view head) {
  return has_at(head, 344, "n+1\0"sv) || has_at(head, 344, "ni1\0"sv) || has_at(head, 4, "n+2\0"sv) ||
         has_at(head, 4, "ni2\0"sv);
}

bool is_metaimage(std::string_view head) {
  const auto words = words_of(without_bom(head).substr(0, 32), " \t\r\n=");
  return !words.empty() && is_one_of(words[0], {"ObjectType", "NDims", "Comment"}) && contains(head, "NDims");
}

bool is_tiff(std::string_view head) {
  return is_one_of(head.substr(0, 4), {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
}

/// Two lines of comment, then four that hold a count and a vector.
bool is_cube(std::string_view head) {
  for (int line = 0; line < 6; ++line) {
    const size_t end = head.find('\n');
    if (end == std::string_view::npos) return false;
    const auto words = words_of(head.substr(0, end));
    if (line >= 2 && (words.size() < 4 || words.size() > 5 || !to_integer(words[0]) || !contains(words[3], "."))) {
      return false;
    }
    head.remove_prefix(end + 1);
  }
  return true;
}

// DICOM comes before TIFF, since its preamble may be a TIFF header. Raw comes last.
constexpr Format kFormats[] = {
    {"VTK XML", ".vti .pvti .vtr .pvtr .pvd .vtu .pvtu .vts .pvts .vtm .vtmb .vtpd .vtpc", is_vtk_xml,
     INKVIS_HAS_VTK ? open_vtk_xml : nullptr, "VTK"},
    {"VTK legacy", ".vtk", is_vtk_legacy, open_vtk_legacy},
    {"HDF5", ".vtkhdf .hdf .h5 .hdf5 .he5 .nxs .ims .nc4", is_hdf, INKVIS_HAS_HDF5 ? open_hdf5 : nullptr, "HDF5"},
    {"NetCDF", ".nc .cdf", is_netcdf, open_netcdf},
    {"Zarr", ".zarr", nullptr, open_zarr},
    {"MGH", ".mgz .mgh .mgh.gz", nullptr, open_mgh},
    {"ParaView series", ".series", is_file_series, open_file_series},
    {"NRRD", ".nrrd .nhdr", is_nrrd, open_nrrd},
    {"MetaImage", ".mha .mhd", is_metaimage, open_metaimage},
    {"NumPy", ".npy", is_npy, open_npy},
    {"DICOM", ".dcm .dicom .ima", is_dicom, open_dicom},
    {"NIfTI", ".nii .nii.gz .hdr .hdr.gz .img .img.gz", is_nifti, open_nifti},
    {"MRC", ".mrc .mrc.gz .map .map.gz .ccp4 .ccp4.gz .rec .mrcs", is_mrc, open_mrc},
    {"TIFF", ".tif .tiff .btf .tf8", is_tiff, INKVIS_HAS_TIFF ? open_tiff : nullptr, "libtiff and pugixml"},
    {"OME companion", ".ome", nullptr, INKVIS_HAS_TIFF ? open_ome_companion : nullptr, "libtiff and pugixml"},
    {"BMP", ".bmp", is_bmp, open_bmp},
    {"PNG", ".png", is_png, INKVIS_HAS_PNG ? open_png : nullptr, "libpng"},
    {"Gaussian cube", ".cube .cube.gz .cub", is_cube, open_cube},
    {"raw", ".raw .raw.gz .bin .dat .vol", nullptr, open_raw},
};
constexpr const Format* kRaw = std::end(kFormats) - 1;

const Format* named_for(const std::string& path) {
  const std::string extension = extension_of(path);
  // Many programs call their raw files .img; only one with a header beside it is NIfTI's or Analyze's.
  if (extension == ".img" && !companion(path, ".hdr")) return kRaw;
  for (const Format& format : kFormats) {
    for (const std::string_view known : words_of(format.extensions)) {
      if (known == extension) return &format;
    }
  }
  return nullptr;
}

}  // namespace

std::span<const Format> formats() { return kFormats; }

const Format* identify(const std::string& path, const LoadOptions& options) {
  if (is_folder(path) || is_zarr_store(path)) return named_for("any.zarr");
  const Format* by_name = named_for(path);
  if (options.dims && (by_name == nullptr || by_name == kRaw || options.offset > 0)) return kRaw;
  const std::string head = (by_name == kRaw ? open_headerless(path) : open_contents(path))->read_text(0, kHeadBytes);
  for (const Format& format : kFormats) {
    if (format.recognises != nullptr && format.recognises(head)) return &format;
  }
  if (head.starts_with("version https://git-lfs"))
    fail("it is only a Git LFS pointer; fetch the data with git lfs pull");
  // Other programs use .map and .rec for formats of their own.
  if (!options.dims && by_name != nullptr && by_name != kRaw) refuse_foreign_content(path);
  return options.dims ? kRaw : by_name;
}

RowSource open_source(const Request& request, const Format* format) {
  if (format == nullptr) format = identify(request.path, request.options);
  if (!request.options.dims && (format == nullptr || format == kRaw)) {
    refuse_foreign_content(request.path);
    if (format == nullptr) refuse_foreign_name(request.path);
  }
  if (format == nullptr) format = kRaw;
  if (format->open == nullptr) {
    fail("this build cannot read {} files; install {} and build again", format->name, format->library);
  }
  if (format->open != open_zarr && open_file(request.path)->capacity() == 0) fail_truncated("it is empty");
  RowSource source = format->open(request);
  if (source.info.format.empty()) source.info.format = format->name;
  source.info.files.push_back(request.path);
  return source;
}

bool is_dicom_file(const std::string& path) try {
  const Format* format = identify(path, {});
  return format != nullptr && format->open == open_dicom;
} catch (const Error&) {
  return false;
}

}  // namespace inkvis::io
