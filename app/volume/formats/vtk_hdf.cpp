// VTKHDF images and rectilinear grids, versions 1 and 2, read with HDF5 itself, since older VTK releases reject
// version 2.
#include "volume/chunks/chunked_grid.hpp"
#include "volume/formats.hpp"
#include "volume/formats/vtk_grid.hpp"
#include "volume/hdf/chunks.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"
#include "volume/resampling/other_grids.hpp"

namespace inkvis::io {
namespace {

struct HdfArray {
  hdf::Object data;
  /// Along time, z, y, x and components.
  std::array<uint64_t, 5> shape{};
  /// Which of the five axes the data set has. The others have the size 1.
  std::vector<int> axes;
};

std::vector<double> numbers_in(const hdf::Object& root, const char* name, std::vector<double> fallback) {
  auto values = root.numbers(name);
  if (values.empty()) return fallback;
  if (values.size() != fallback.size()) fail_damaged("its {} holds {} numbers", name, values.size());
  return values;
}

/// Empty where the group or its data set is absent.
std::vector<double> values_in(const std::optional<hdf::Object>& group, const std::string& name) {
  const auto data = group ? group->child(name) : std::nullopt;
  return data ? data->values() : std::vector<double>();
}

/// Matches the data set's shape to ([time,] z, y, x [, components]). Flat images may leave out z, or z and y.
std::optional<HdfArray> as_array(const hdf::Object& data, Extent extent, bool temporal) {
  if (!data.type()) return std::nullopt;
  const auto sizes = data.shape();
  const auto grid = extent.as<uint64_t>();
  for (const bool timed : {temporal, false}) {
    for (int first = 1; first <= 3; ++first) {
      HdfArray array{data, {1, 1, 1, 1, 1}, timed ? std::vector{0} : std::vector<int>()};
      for (int axis = first; axis <= 3; ++axis) array.axes.push_back(axis);
      if (sizes.size() == array.axes.size() + 1) array.axes.push_back(4);
      if (sizes.size() != array.axes.size()) continue;
      for (size_t i = 0; i < sizes.size(); ++i) array.shape[array.axes[i]] = sizes[i];
      if (Vec3<uint64_t>{array.shape[3], array.shape[2], array.shape[1]} == grid) return array;
    }
  }
  fail_damaged("the shape of an array does not match the size of the grid");
}

/// Which entry along the array's time axis holds `step`.
uint64_t stored_step(const hdf::Object& steps, const HdfArray& array, bool on_cells, const std::string& name,
                     int step) {
  if (array.axes[0] != 0) return 0;
  const auto offsets = values_in(steps.child(on_cells ? "CellDataOffsets" : "PointDataOffsets"), name);
  const double index = step < std::ssize(offsets) ? offsets[step] : step;
  if (!(index >= 0 && index < static_cast<double>(std::min(array.shape[0], kMaxSteps)))) {
    fail_truncated("the array has no data for step {}", step);
  }
  return static_cast<uint64_t>(index);
}

void attach_array(const HdfArray& array, uint64_t step, const Request& request, RowSource& source) {
  if (const auto start = array.data.plain_start(request.path)) {
    Packed packed{[path = request.path] { return open_file(path); }, grid_axes(source.info.extent, array.shape[4]), 0,
                  array.data.is_big_endian()};
    packed.offset = sum({*start, product({step, packed.values(), size_of(source.type)})});
    attach_packed(source, packed, request.for_file(request.path));
    return;
  }
  const auto dimension = [&](int axis) {
    const auto found = std::ranges::find(array.axes, axis);
    return found == array.axes.end() ? -1 : static_cast<int>(found - array.axes.begin());
  };
  attach_chunks(source, hdf::chunks_of(array.data, request.path),
                {{dimension(3), dimension(2), dimension(1)}, dimension(4), dimension(0)}, step, request.progress);
}

/// Each returns the extent of the grid's points.
Extent place_image(const hdf::Object& root, RowSource& source) {
  const VtkExtent extent = VtkExtent::from(numbers_in(root, "WholeExtent", {0, -1, 0, -1, 0, -1}));
  source.has_spacing = !root.numbers("Spacing").empty();
  source.info.geometry = image_geometry(extent, vector_at(numbers_in(root, "Origin", {0, 0, 0}).data()),
                                        vector_at(numbers_in(root, "Spacing", {1, 1, 1}).data()),
                                        numbers_in(root, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1}));
  return extent.points;
}

/// The coordinates of all steps follow each other, and a table says where each step's start.
Extent place_rectilinear(const hdf::Object& root, const std::optional<hdf::Object>& steps, int step,
                         RowSource& source) {
  const auto sizes = numbers_in(root, "Dimensions", {0, 0, 0});
  const Extent points = VtkExtent::from(std::array{0.0, sizes[0] - 1, 0.0, sizes[1] - 1, 0.0, sizes[2] - 1}).points;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = "XYZ"[axis] + std::string("Coordinates");
    const auto offsets = values_in(steps, name + "Offsets"), all = values_in(root, name);
    const double first = step < std::ssize(offsets) ? offsets[step] : 0;
    if (!(first >= 0 && first + points[axis] <= static_cast<double>(all.size())))
      fail_damaged("its {} are too few for its Dimensions", name);
    const auto begin = all.begin() + static_cast<int64_t>(first);
    set_positions(source.info.geometry, axis, {begin, begin + points[axis]});
  }
  return points;
}

}  // namespace

RowSource open_vtk_hdf(const Request& request, const hdf::Object& root) {
  const std::string kind = root.text("Type");
  const bool rectilinear = kind == "RectilinearGrid";
  if (!rectilinear && kind != "ImageData" && (!kind.empty() || root.numbers("WholeExtent").empty())) {
    return open_other_grid(request, kind.empty() ? "UnstructuredGrid" : kind);
  }
  const auto version = numbers_in(root, "Version", {1, 0});
  if (version[0] > 2) fail("its VTKHDF version {} is newer than inkvis knows; save it as .vti", version[0]);

  RowSource source;
  source.info.format = "VTKHDF";
  const int step = request.options.time;
  const auto steps = root.child("Steps");
  const auto times = values_in(steps, "Values");
  const double count = steps ? numbers_in(*steps, "NSteps", {static_cast<double>(times.size())})[0] : 1;
  if (!(count >= 1 && count <= kMaxSteps)) fail_damaged("it claims {} time steps", count);
  check_step(static_cast<size_t>(count), step);
  const Extent points = rectilinear ? place_rectilinear(root, steps, step, source) : place_image(root, source);

  std::vector<std::pair<hdf::Object, std::string>> data_sets;
  std::string active;
  for (const bool on_cells : {false, true}) {
    const auto group = root.child(on_cells ? "CellData" : "PointData");
    if (!group) continue;
    if (active.empty()) active = group->text("Scalars");
    for (const std::string& name : group->children()) {
      const auto data = group->child(name);
      const auto array = data ? as_array(*data, on_cells ? cells_of(points) : points, steps.has_value()) : std::nullopt;
      if (!array) continue;
      if (active.empty() && lowered(data->text("Attribute")) == "scalars") active = name;
      source.info.arrays.push_back(
          {printable(name), std::string(name_of(*data->type())), checked_components(array->shape[4]), on_cells});
      data_sets.emplace_back(*data, name);
    }
  }
  const std::vector<ArrayInfo>& arrays = source.info.arrays;
  const auto attach = [&](size_t i, RowSource& target) {
    const auto& [data, name] = data_sets[i];
    target.type = *data.type();
    target.info.extent = arrays[i].on_cells ? cells_of(points) : points;
    const HdfArray array = *as_array(data, target.info.extent, steps.has_value());
    attach_array(array, steps ? stored_step(*steps, array, arrays[i].on_cells, name, step) : 0, request, target);
  };
  const int index = choose_vtk_array(arrays, request.options.array, active);
  use_array(source, index, points);
  attach(index, source);
  Blanking blanking(points, arrays[index], request);
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (!blanking.wants(arrays[i])) continue;
    RowSource flags;
    attach(i, flags);
    blanking.add(arrays[i], flags);
  }
  blanking.apply(source);
  set_steps(source, static_cast<size_t>(count), step);
  std::copy_n(times.begin(), std::min(times.size(), source.info.times.size()), source.info.times.begin());
  return source;
}

}  // namespace inkvis::io
