#include <hdf5.h>

#include "volume/support/phantom.hpp"

namespace inkvis::test {
namespace {

void add_attribute(hid_t owner, const char* name, hid_t type, hsize_t count, const void* values) {
  const hid_t space = H5Screate_simple(1, &count, nullptr);
  const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, type, values);
  H5Aclose(attribute);
  H5Sclose(space);
}

void add_numbers(hid_t owner, const char* name, const std::vector<double>& values) {
  add_attribute(owner, name, H5T_NATIVE_DOUBLE, values.size(), values.data());
}

void add_type(hid_t root, const std::string& type) {
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, type.size() + 1);
  add_attribute(root, "Type", text, 1, type.c_str());
  H5Tclose(text);
}

enum class Storage { plain, chunked, deflated };

void add_data(hid_t root, const char* name, const std::vector<hsize_t>& shape, const std::vector<double>& values,
              Storage storage) {
  const int rank = static_cast<int>(shape.size());
  const hid_t space = H5Screate_simple(rank, shape.data(), nullptr);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  std::vector<hsize_t> chunk = shape;
  for (hsize_t& size : chunk) size = size / 2 + 1;
  if (storage != Storage::plain) H5Pset_chunk(creation, rank, chunk.data());
  if (storage == Storage::deflated) {
    H5Pset_shuffle(creation);
    H5Pset_deflate(creation, 1);
  }
  const hid_t data = H5Dcreate2(root, name, H5T_IEEE_F32BE, space, links, creation, H5P_DEFAULT);
  H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  for (const hid_t id : {data, creation, links, space}) H5Idec_ref(id);
}

/// Version 2 has two steps, of which the phantom is the second.
std::string write_hdf(const Folder& folder, int version, Storage storage) {
  const Grid grid = phantom({2, 0, 1}, {1, -1, 1});
  const auto extent = grid.extent.as<hsize_t>();
  std::string path = folder / "a.vtkhdf";
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t root = H5Gcreate2(file, "VTKHDF", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  add_numbers(root, "Version", {1.0 * version, 0});
  add_numbers(root, "WholeExtent", {0, grid.sizes()[0] - 1, 0, grid.sizes()[1] - 1, 0, grid.sizes()[2] - 1});
  add_numbers(root, "Origin", list_of(grid.geometry.origin));
  add_numbers(root, "Spacing", list_of(grid.geometry.spacing()));
  add_numbers(root, "Direction", {0, -1, 0, 0, 0, 1, 1, 0, 0});
  if (version == 1) {
    add_data(root, "PointData/density", {extent.z, extent.y, extent.x}, grid.values, storage);
  } else {
    add_type(root, "ImageData");
    add_data(root, "Steps/Values", {2}, {0, 0.5}, Storage::plain);
    std::vector<double> steps(grid.values.size());
    steps.insert(steps.end(), grid.values.begin(), grid.values.end());
    add_data(root, "PointData/density", {2, extent.z, extent.y, extent.x}, steps, storage);
  }
  H5Gclose(root);
  H5Fclose(file);
  return path;
}

}  // namespace

std::string write_rectilinear_hdf(const Folder& folder, Extent points,
                                  const std::vector<std::pair<std::string, std::vector<double>>>& arrays) {
  std::string path = folder / "a.vtkhdf";
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t root = H5Gcreate2(file, "VTKHDF", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  add_type(root, "RectilinearGrid");
  add_numbers(root, "Version", {2, 8});
  add_numbers(root, "Dimensions", list_of(points.as<double>()));
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> coordinates = counting(points[axis]);
    for (double& coordinate : coordinates) coordinate *= coordinate;
    add_data(root, ("XYZ"[axis] + std::string("Coordinates")).c_str(), {coordinates.size()}, coordinates,
             Storage::plain);
  }
  for (const auto& [name, values] : arrays) {
    const auto size = (name.starts_with("Cell") ? points - Int3{1, 1, 1} : points).as<hsize_t>();
    add_data(root, name.c_str(), {size.z, size.y, size.x}, values, Storage::deflated);
  }
  H5Gclose(root);
  H5Fclose(file);
  return path;
}

void damage_first_hdf_chunk(const std::string& path, const char* array) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t data = H5Dopen2(file, array, H5P_DEFAULT);
  const hsize_t corner[3] = {};
  const std::string_view nonsense = "no deflate stream";
  H5Dwrite_chunk(data, H5P_DEFAULT, 0, corner, nonsense.size(), nonsense.data());
  H5Dclose(data);
  H5Fclose(file);
}

void add_hdf_samples(std::vector<Sample>& samples) {
  samples.push_back({"HdfVersion1", [](const Folder& f) { return write_hdf(f, 1, Storage::plain); }});
  samples.push_back({"HdfChunked", [](const Folder& f) { return write_hdf(f, 1, Storage::chunked); }});
  samples.push_back({"HdfTemporal", [](const Folder& f) { return write_hdf(f, 2, Storage::plain); }, {.time = 1}});
  samples.push_back(
      {"HdfTemporalDeflated", [](const Folder& f) { return write_hdf(f, 2, Storage::deflated); }, {.time = 1}});
}

}  // namespace inkvis::test
