// The table of formats, and how a file is matched to one.
#pragma once

#include "volume/source.hpp"

namespace inkvis::io {

struct Format {
  std::string_view name;
  /// Lower case, between spaces.
  std::string_view extensions;
  /// Given the first bytes of the decompressed file. Null if there is no signature.
  bool (*recognises)(std::string_view head);
  /// Null if this build lacks `library`.
  Source (*open)(const Request& request);
  std::string_view library = {};
};

std::span<const Format> formats();

/// By content, or failing that by name. Null if neither tells.
const Format* identify(const std::string& path, const LoadOptions& options);

/// Opens one file, whose format is `format`, or else found by `identify`.
Source open_source(const Request& request, const Format* format = nullptr);

/// Looks through subfolders too. Nothing if there is no DICOM file.
std::optional<Source> open_dicom_folder(const Request& request);

/// False for a file that cannot be read.
bool is_dicom_file(const std::string& path);

// The readers in formats/.
Source open_bmp(const Request& request);
Source open_cube(const Request& request);
Source open_dicom(const Request& request);
Source open_file_series(const Request& request);
Source open_metaimage(const Request& request);
Source open_mrc(const Request& request);
Source open_nifti(const Request& request);
Source open_npy(const Request& request);
Source open_nrrd(const Request& request);
Source open_ome_companion(const Request& request);
Source open_png(const Request& request);
Source open_raw(const Request& request);
Source open_tiff(const Request& request);
Source open_vtk_hdf(const Request& request);
Source open_vtk_legacy(const Request& request);
Source open_vtk_xml(const Request& request);

}  // namespace inkvis::io
