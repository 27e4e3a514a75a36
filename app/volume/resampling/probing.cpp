// Samples one array of some grids at the points of a regular one, with VTK's probe.
#include <vtkBoundingBox.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkProbeFilter.h>

#include "inkvis/core/progress.hpp"
#include "volume/formats/vtk_grid.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"
#include "volume/resampling/blocks.hpp"
#include "volume/resampling/other_grids.hpp"
#include "volume/resampling/polyhedra.hpp"

namespace inkvis::io {
namespace {

/// Probed at once. Between these, the work can be cancelled.
constexpr uint64_t kProbedSamples = 16 << 20;
/// The samples keep these shares of each side from its ends, or rounding could put them outside. They differ so that no
/// sample stays exactly on a face between two blocks.
constexpr double kLowMargin = 1e-7, kHighMargin = 0.618e-7;

struct Resampled {
  /// All but its reader.
  RowSource source;
  Buffer values;
};

Stored stored_of(vtkDataArray& array) {
  const int type = array.GetDataType();
  const char kind = type == VTK_FLOAT || type == VTK_DOUBLE ? 'f' : array.GetDataTypeMin() < 0 ? 'i' : 'u';
  return stored_sized(kind, array.GetDataTypeSize()).value_or(Stored::uint8);
}

vtkDataSetAttributes& arrays_of(vtkDataSet& grid, bool on_cells) {
  return *grid.GetAttributes(on_cells ? vtkDataObject::CELL : vtkDataObject::POINT);
}

std::string name_of_array(vtkDataArray* array) {
  return array != nullptr && array->GetName() != nullptr ? printable(array->GetName()) : "";
}

/// Null if the grid lacks it.
vtkDataArray* find_array(vtkDataSet& grid, const ArrayInfo& wanted) {
  vtkDataSetAttributes& arrays = arrays_of(grid, wanted.on_cells);
  for (int i = 0; i < arrays.GetNumberOfArrays(); ++i) {
    vtkDataArray* array = arrays.GetArray(i);
    if (array != nullptr && name_of_array(array) == wanted.name && array->GetNumberOfComponents() == wanted.components)
      return array;
  }
  return nullptr;
}

class Prober {
 public:
  Prober(const Request& request, const GridBlocks& blocks) : request_(request), blocks_(blocks) {
    if (blocks.grids.empty())
      fail("it has no cells with a volume, so it is a surface or empty; open the volume that it came from");
    choose();
    place(request.options.resample.value());
    const uint64_t bytes = product({sample_count(source_.info.extent), sample_bytes()});
    // The samples are copied once more on their way to a device.
    if (const uint64_t available = available_host_bytes() / 2; bytes > available) {
      fail_with(Advice::give(LoadOption::resample, "a smaller number"),
                "{} samples need {} of memory, and {} is free for them", describe(source_.info.extent),
                describe_bytes(bytes), describe_bytes(available));
    }
    values_ = Buffer(bytes);
    std::memset(values_.data(), 0, bytes);
  }

  Resampled probe() && {
    const Extent extent = source_.info.extent;
    BitGrid found(extent);
    size_t lacking = 0;
    for (vtkDataSet* grid : blocks_.grids) {
      vtkDataArray* array = find_array(*grid, chosen_);
      lacking += array == nullptr ? 1 : 0;
      if (array != nullptr) probe_grid(*with_only(*grid, *array), found);
    }
    if (lacking > 0)
      source_.note("{} of its {} blocks lack the array, and are left out.", lacking, blocks_.grids.size());
    if (found.count() == 0)
      fail_with(Advice::give(LoadOption::resample, "a larger number"), "none of the {} samples lies in a cell",
                describe(extent));
    found.invert();
    if (found.count() > 0) source_.hidden_samples = std::make_shared<const BitGrid>(std::move(found));
    return {std::move(source_), std::move(values_)};
  }

 private:
  size_t sample_bytes() const { return size_of(source_.type) * chosen_.components; }

  void choose() {
    std::vector<ArrayInfo>& listed = source_.info.arrays;
    std::string active;
    for (const bool on_cells : {false, true}) {
      for (vtkDataSet* grid : blocks_.grids) {
        vtkDataSetAttributes& arrays = arrays_of(*grid, on_cells);
        if (active.empty()) active = name_of_array(arrays.GetScalars());
        for (int i = 0; i < arrays.GetNumberOfArrays(); ++i) {
          vtkDataArray* array = arrays.GetArray(i);
          const std::string name = name_of_array(array);
          const auto is_it = [&](const ArrayInfo& one) { return one.name == name && one.on_cells == on_cells; };
          if (array == nullptr || name == "vtkGhostType" || std::ranges::any_of(listed, is_it)) continue;
          listed.push_back({name, std::string(name_of(stored_of(*array))),
                            checked_components(array->GetNumberOfComponents()), on_cells});
        }
      }
    }
    source_.info.array = choose_vtk_array(listed, request_.options.array, active);
    chosen_ = listed[source_.info.array];
    const Stored own = stored_named(chosen_.type).value();
    source_.is_vector = own != Stored::uint8;
    if (request_.options.as_labels && !chosen_.on_cells)
      fail("labels on points would be mixed by resampling; choose an array on cells, or take it as values");
    // The probe would round between integers.
    source_.type = own == Stored::float32 || size_of(own) <= 2 ? Stored::float32 : Stored::float64;
    if (chosen_.on_cells)
      source_.note("The array {} is cell data, so each sample has its cell's value.", quote(chosen_.name));
  }

  void place(int longest) {
    vtkBoundingBox bounds;
    for (vtkDataSet* grid : blocks_.grids) bounds.AddBounds(grid->GetBounds());
    const Double3 low = vector_at(bounds.GetMinPoint()), sides = vector_at(bounds.GetMaxPoint()) - low;
    if (!(std::min({sides.x, sides.y, sides.z}) > 0 && length(sides) < 1e100))
      fail_damaged("its points are not finite, or lie in one plane");
    Extent& extent = source_.info.extent;
    for (int axis = 0; axis < 3; ++axis)
      extent[axis] =
          std::max(static_cast<int>(std::lround(sides[axis] / bounds.GetMaxLength() * (longest - 1))), 1) + 1;
    const Double3 spacing = sides / (extent - Int3{1, 1, 1}).as<double>();
    source_.info.geometry.origin = low;
    scale_axes(source_.info.geometry, spacing);
    origin_ = low + sides * kLowMargin;
    spacing_ = spacing * (1 - kLowMargin - kHighMargin);
  }

  /// The grid with that one array, in the result's type, and with its flags for hidden cells.
  vtkSmartPointer<vtkDataSet> with_only(vtkDataSet& grid, vtkDataArray& array) const {
    // All components are sampled at once, and kept for any that is chosen later.
    for (int i = 0; request_.options.as_labels && chosen_.type.ends_with("int64") && i < chosen_.components; ++i) {
      if (const double* range = array.GetRange(i); std::max(-range[0], range[1]) >= 0x1p53)
        fail("resampling would round its labels, whose ids reach 2^53; number them from 1 first");
    }
    auto copy = vtk::TakeSmartPointer(grid.NewInstance());
    copy->CopyStructure(&grid);
    if (vtkDataArray* ghosts = grid.GetCellData()->GetArray("vtkGhostType")) copy->GetCellData()->AddArray(ghosts);
    const auto values =
        vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(source_.type == Stored::float32 ? VTK_FLOAT : VTK_DOUBLE));
    values->ShallowCopy(&array);
    values->SetName("values");
    arrays_of(*copy, chosen_.on_cells).AddArray(values);
    if (auto* unstructured = vtkUnstructuredGrid::SafeDownCast(copy)) copy = without_polyhedra(*unstructured);
    return copy;
  }

  void probe_grid(vtkDataSet& grid, BitGrid& found) {
    const Double3 low = (vector_at(grid.GetBounds(), 2) - origin_) / spacing_;
    const Double3 high = (vector_at(grid.GetBounds() + 1, 2) - origin_) / spacing_;
    const Box reach = Box{low.as<int>(), high.as<int>() + Int3{1, 1, 1}}.within(Box::whole(source_.info.extent));
    const int depth = static_cast<int>(std::max<uint64_t>(kProbedSamples / reach.extent().x / reach.extent().y, 1));
    for (Box box = reach; box.low.z <= reach.high.z; box.low.z += depth) {
      request_.progress.report(static_cast<double>(box.low.z) / source_.info.extent.z);
      box.high.z = std::min(box.low.z + depth - 1, reach.high.z);
      probe_box(grid, box, found);
    }
  }

  void probe_box(vtkDataSet& grid, Box box, BitGrid& found) {
    const vtkNew<vtkImageData> image;
    image->SetOrigin(origin_.x, origin_.y, origin_.z);
    image->SetSpacing(spacing_.x, spacing_.y, spacing_.z);
    image->SetExtent(box.low.x, box.high.x, box.low.y, box.high.y, box.low.z, box.high.z);
    const vtkNew<vtkProbeFilter> filter;
    filter->SetInputData(image);
    filter->SetSourceData(&grid);
    minding_vtk([&] { filter->Update(); });
    vtkPointData* probed = filter->GetOutput()->GetPointData();
    vtkDataArray *values = probed->GetArray("values"), *mask = probed->GetArray(filter->GetValidPointMaskArrayName());
    if (values == nullptr || mask == nullptr) fail_damaged("VTK cannot sample it");
    const auto* value = static_cast<const std::byte*>(values->GetVoidPointer(0));
    const auto* is_inside = static_cast<const char*>(mask->GetVoidPointer(0));
    const Extent extent = source_.info.extent;
    const size_t bytes = sample_bytes();
    for (int z = box.low.z; z <= box.high.z; ++z) {
      for (int y = box.low.y; y <= box.high.y; ++y) {
        std::byte* row = values_.data() + (static_cast<size_t>(z) * extent.y + y) * extent.x * bytes;
        for (int x = box.low.x; x <= box.high.x; ++x, value += bytes) {
          if (*is_inside++ == 0) continue;
          memcpy(row + x * bytes, value, bytes);
          found.set({x, y, z});
        }
      }
    }
  }

  const Request& request_;
  const GridBlocks& blocks_;
  RowSource source_;
  ArrayInfo chosen_;
  /// Of the points that are probed.
  Double3 origin_, spacing_;
  Buffer values_;
};

Resampled read_and_probe(const Request& request, const std::vector<std::string>& paths) {
  GridBlocks blocks;
  for (const std::string& path : paths) {
    Request own = request;
    own.path = path;
    with_file_name(path, [&] { read_blocks(own, blocks); });
  }
  Resampled resampled = Prober(request, blocks).probe();
  VolumeInfo& info = resampled.source.info;
  info.format = blocks.format + ", resampled";
  info.is_resampled = true;
  info.times = blocks.times;
  info.files = blocks.files;
  return resampled;
}

}  // namespace

RowSource resample(const Request& request, const std::vector<std::string>& paths) {
  // All components and crops come from the same samples.
  Request whole = request;
  whole.path = paths[0];
  whole.options = with_region(request.options, {.array = request.options.array, .time = request.options.time});
  const auto resampled = whole.made_once(paths, [&] { return read_and_probe(whole, paths); });
  RowSource source = resampled->source;
  const Packed packed{[resampled] { return in_memory({resampled->values.data(), resampled->values.size()}); },
                      grid_axes(source.info.extent, source.info.arrays[source.info.array].components)};
  attach_packed(source, packed, request.for_file(request.path));
  source.info.times = resampled->source.info.times;
  return source;
}

}  // namespace inkvis::io
