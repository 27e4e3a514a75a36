// The table of formats, and how a file is matched to one.
#pragma once

#include "volume/scan.hpp"

namespace inkvis::io {

struct Format {
  std::string_view name;
  /// Lower case, between spaces.
  std::string_view extensions;
  /// Given the first bytes of the decompressed file. Null if there is no signature.
  bool (*recognises)(std::string_view head);
  /// Null if this build lacks `library`.
  RowSource (*open)(const Request& request);
  std::string_view library = {};
};

std::span<const Format> formats();

/// By content, or failing that by name. Null if neither tells.
const Format* identify(const std::string& path, const LoadOptions& options);

/// Opens one file, whose format is `format`, or else found by `identify`.
RowSource open_source(const Request& request, const Format* format = nullptr);

/// Looks through subfolders too. Nothing if there is no DICOM file.
std::optional<Scan> scan_dicom_folder(const Request& request);
/// For one file, and the rest of its series.
Scan scan_dicom(const Request& request);

/// False for a file that cannot be read.
bool is_dicom_file(const std::string& path);

/// Whether it is a URL, or a folder with Zarr's metadata.
bool is_zarr_store(const std::string& path);

/// Reports a legacy VTK file of a grid that is not regular, if it lacks any of the values that it claims. VTK's own
/// readers trust those claims. Returns whether the grid is unstructured.
bool check_legacy_grid(const Request& request);

// The readers in formats/.
RowSource open_bmp(const Request& request);
RowSource open_cube(const Request& request);
RowSource open_dicom(const Request& request);
RowSource open_file_series(const Request& request);
RowSource open_hdf5(const Request& request);
RowSource open_metaimage(const Request& request);
RowSource open_mgh(const Request& request);
RowSource open_mrc(const Request& request);
RowSource open_netcdf(const Request& request);
RowSource open_nifti(const Request& request);
RowSource open_npy(const Request& request);
RowSource open_nrrd(const Request& request);
RowSource open_ome_companion(const Request& request);
RowSource open_png(const Request& request);
RowSource open_raw(const Request& request);
RowSource open_tiff(const Request& request);
RowSource open_vtk_legacy(const Request& request);
RowSource open_vtk_xml(const Request& request);
RowSource open_zarr(const Request& request);

namespace hdf {
class Object;
}

// What `open_hdf5` hands on.
RowSource open_imaris(const Request& request, const hdf::Object& file);
RowSource open_vtk_hdf(const Request& request, const hdf::Object& root);

}  // namespace inkvis::io
