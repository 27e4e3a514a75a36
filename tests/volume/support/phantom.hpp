// One asymmetric phantom, and the ways of writing it in every format.
#pragma once

#include <functional>

#include "volume/support/files.hpp"

namespace inkvis::test {

inline constexpr Extent kPhantomExtent{19, 17, 6};
inline constexpr Double3 kPhantomSpacing{0.5, 0.75, 1.25};
inline constexpr double kPhantomLevel = 40.5;

/// Whole numbers from 0 to 127, x fastest, in LPS space.
struct Grid {
  Extent extent;
  std::vector<double> values;
  Geometry geometry;

  std::vector<double> slice(int z) const;
  std::vector<double> sizes() const { return list_of(extent.as<double>()); }
};

/// The same object in the world, stored with grid axis i along world axis `order[i]`, in the direction `signs[i]`.
/// Stored plainly, its first sample is at the origin.
Grid phantom(Int3 order = {0, 1, 2}, Int3 signs = {1, 1, 1});

/// A way to store the phantom.
struct Sample {
  std::string name;
  /// Returns the path to open.
  std::function<std::string(const Folder&)> write;
  LoadOptions options;
};

/// For formats that cannot hold a spacing.
inline const LoadOptions kWithSpacing{.spacing = kPhantomSpacing};

/// Written byte by byte from the specifications.
void add_handwritten_samples(std::vector<Sample>& samples);
void add_dicom_samples(std::vector<Sample>& samples);
/// Written by each format's own library.
void add_vtk_samples(std::vector<Sample>& samples);
void add_hdf_samples(std::vector<Sample>& samples);
void damage_first_hdf_chunk(const std::string& path, const char* array);
void add_picture_samples(std::vector<Sample>& samples);

/// Point i of each axis lies at i squared. `arrays` are named by their place, such as "PointData/density".
std::string write_rectilinear_hdf(const Folder& folder, Extent points,
                                  const std::vector<std::pair<std::string, std::vector<double>>>& arrays);

/// Headers that tests go on to change. The samples follow as `datatype` or `mode`.
std::string nifti_header(const Grid& grid, int datatype, bool big_endian = false);
std::string mrc_header(const Grid& grid, int mode, bool big_endian = false);
std::string npy_header(const std::string& dtype, const std::string& shape, bool fortran_order = false);

}  // namespace inkvis::test
