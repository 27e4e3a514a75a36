// VTKHDF images, versions 1 and 2, read with HDF5 itself, since older VTK releases reject version 2.
#include "volume/formats.hpp"
#include "volume/formats/vtk_grid.hpp"
#include "volume/hdf/slabs.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

std::vector<double> numbers_in(const hdf::Object& root, const char* name, std::vector<double> fallback) {
  auto values = root.numbers(name);
  if (values.empty()) return fallback;
  if (values.size() != fallback.size()) fail_damaged({"its ", name, " holds ", values.size(), " numbers"});
  return values;
}

/// Matches the data set's shape to ([time,] z, y, x [, components]). Flat images may leave out z, or z and y.
std::optional<hdf::Array> as_array(const hdf::Object& data, Extent extent, bool temporal) {
  if (!data.type()) return std::nullopt;
  const auto sizes = data.shape();
  const auto grid = extent.as<uint64_t>();
  for (const bool timed : {temporal, false}) {
    for (int first = 1; first <= 3; ++first) {
      hdf::Array array{data, {1, 1, 1, 1, 1}, timed ? std::vector{0} : std::vector<int>()};
      for (int axis = first; axis <= 3; ++axis) array.axes.push_back(axis);
      if (sizes.size() == array.axes.size() + 1) array.axes.push_back(4);
      if (sizes.size() != array.axes.size()) continue;
      for (size_t i = 0; i < sizes.size(); ++i) array.shape[array.axes[i]] = sizes[i];
      if (Vec3<uint64_t>{array.shape[3], array.shape[2], array.shape[1]} == grid) return array;
    }
  }
  fail_damaged({"the shape of an array does not match the WholeExtent"});
}

/// Which entry along the array's time axis holds `step`.
uint64_t stored_step(const hdf::Object& steps, const hdf::Array& array, bool on_cells, const std::string& name,
                     int step) {
  if (array.axes[0] != 0) return 0;
  const auto group = steps.child(on_cells ? "CellDataOffsets" : "PointDataOffsets");
  const auto table = group ? group->child(name) : std::nullopt;
  const auto offsets = table ? table->values() : std::vector<double>();
  const double index = step < std::ssize(offsets) ? offsets[step] : step;
  if (!(index >= 0 && index < static_cast<double>(std::min(array.shape[0], kMaxSteps)))) {
    fail_truncated({"the array has no data for step ", step});
  }
  return static_cast<uint64_t>(index);
}

void attach_array(const hdf::Array& array, uint64_t step, const Request& request, Source& source) {
  if (const auto start = array.data.plain_start(request.path)) {
    Packed packed{[path = request.path] { return open_file(path); }, grid_axes(source.info.extent, array.shape[4]), 0,
                  array.data.is_big_endian()};
    packed.offset = sum({*start, product({step, packed.values(), size_of(source.type)})});
    attach_packed(source, packed, request.for_file(request.path));
    return;
  }
  source.components = source.lanes = checked_components(array.shape[4]);
  source.most_readers = 1;
  source.open = [array, step](int) { return hdf::read_slabs(array, step); };
}

}  // namespace

Source open_vtk_hdf(const Request& request) {
  const auto root = hdf::Object::open_file(request.path).child("VTKHDF");
  if (!root) fail({"it is an HDF5 file, but not VTKHDF; read the data set with h5py and save it with numpy.save"});
  const std::string kind = root->text("Type");
  if (kind != "ImageData" && (!kind.empty() || root->numbers("WholeExtent").empty())) {
    refuse_data_set(kind.empty() ? "UnstructuredGrid" : kind);
  }
  const auto version = numbers_in(*root, "Version", {1, 0});
  if (version[0] > 2) fail({"its VTKHDF version ", version[0], " is newer than inkvis knows; save it as .vti"});

  Source source;
  const VtkExtent extent = VtkExtent::from(numbers_in(*root, "WholeExtent", {0, -1, 0, -1, 0, -1}));
  source.has_spacing = !root->numbers("Spacing").empty();
  source.info.geometry = image_geometry(extent, vector_at(numbers_in(*root, "Origin", {0, 0, 0}).data()),
                                        vector_at(numbers_in(*root, "Spacing", {1, 1, 1}).data()),
                                        numbers_in(*root, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1}));

  const auto steps = root->child("Steps");
  std::vector<std::pair<hdf::Object, std::string>> data_sets;
  std::string active;
  for (const bool on_cells : {false, true}) {
    const auto group = root->child(on_cells ? "CellData" : "PointData");
    if (!group) continue;
    if (active.empty()) active = group->text("Scalars");
    for (const std::string& name : group->children()) {
      const auto data = group->child(name);
      const auto array =
          data ? as_array(*data, on_cells ? cells_of(extent.points) : extent.points, steps.has_value()) : std::nullopt;
      if (!array) continue;
      if (active.empty() && lowered(data->text("Attribute")) == "scalars") active = name;
      source.info.arrays.push_back(
          {printable(name), std::string(name_of(*data->type())), checked_components(array->shape[4]), on_cells});
      data_sets.emplace_back(*data, name);
    }
  }
  const int index = choose_array(source.info.arrays, request.options.array, active);
  source.info.extent = use_array(source, index, extent.points);
  const auto& [data, name] = data_sets[index];
  const hdf::Array array = *as_array(data, source.info.extent, steps.has_value());

  const auto values = steps ? steps->child("Values") : std::nullopt;
  auto times = values ? values->values() : std::vector<double>();
  const double count = steps ? numbers_in(*steps, "NSteps", {static_cast<double>(times.size())})[0] : 1;
  if (!(count >= 1 && count <= kMaxSteps)) fail_damaged({"it claims ", count, " time steps"});
  check_step(static_cast<size_t>(count), request.options.time);
  attach_array(array,
               steps ? stored_step(*steps, array, source.info.arrays[index].on_cells, name, request.options.time) : 0,
               request, source);
  set_steps(source, static_cast<size_t>(count), request.options.time);
  std::copy_n(times.begin(), std::min(times.size(), source.info.times.size()), source.info.times.begin());
  return source;
}

}  // namespace inkvis::io
