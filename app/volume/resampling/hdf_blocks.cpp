// VTKHDF's unstructured grids, read with HDF5 itself, since older VTK releases know neither its steps nor its blocks.
#include <vtkCellArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkIdTypeArray.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include "volume/hdf/objects.hpp"
#include "volume/resampling/blocks.hpp"

namespace inkvis::io {
namespace {

hdf::Object needed_in(const hdf::Object& group, const std::string& name) {
  const std::optional<hdf::Object> data = group.child(name);
  if (!data || !data->type() || data->shape().empty()) fail_damaged("it has no numbers for {}", name);
  return *data;
}

/// `count` rows of a data set, from `first` on.
vtkSmartPointer<vtkDataArray> rows_of(const hdf::Object& data, uint64_t first, uint64_t count) {
  constexpr int kTypes[] = {VTK_TYPE_UINT8, VTK_TYPE_INT8,    VTK_TYPE_UINT16,  VTK_TYPE_INT16,  VTK_TYPE_UINT32,
                            VTK_TYPE_INT32, VTK_TYPE_FLOAT32, VTK_TYPE_FLOAT64, VTK_TYPE_UINT64, VTK_TYPE_INT64};
  const Stored type = data.type().value();
  std::vector<uint64_t> sizes = data.shape(), start(sizes.size());
  if (sizes.size() > 2 || type == Stored::float16) fail_damaged("{} is no array of VTK's", quote(data.name()));
  if (sum({first, count}) > sizes[0]) fail_damaged("{} has too few values", quote(data.name()));
  const int components = checked_components(sizes.size() == 2 ? sizes[1] : 1);
  const uint64_t bytes = product({count, size_of(type), static_cast<uint64_t>(components)});
  if (bytes > (1 << 20) && bytes > available_host_bytes()) throw std::bad_alloc();
  const auto array = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(kTypes[static_cast<int>(type)]));
  array->SetNumberOfComponents(components);
  array->SetNumberOfTuples(static_cast<vtkIdType>(count));
  start[0] = first;
  sizes[0] = count;
  const std::span values(static_cast<std::byte*>(array->GetVoidPointer(0)), bytes);
  if (count > 0) data.read(start, sizes, sizes, values.data());
  if (data.is_big_endian()) swap_bytes(values, size_of(type));
  return array;
}

template <class Array>
vtkSmartPointer<Array> rows_as(const hdf::Object& data, uint64_t first, uint64_t count) {
  auto array = vtkSmartPointer<Array>::New();
  array->DeepCopy(rows_of(data, first, count));
  return array;
}

uint64_t count_in(const hdf::Object& data, uint64_t row) {
  const double count = rows_of(data, row, 1)->GetComponent(0, 0);
  if (!(count >= 0 && count < 0x1p53)) fail_damaged("{} holds {:g}", quote(data.name()), count);
  return static_cast<uint64_t>(count);
}

/// The parts of all steps follow each other, and tables say where each step's start.
class HdfGrid {
 public:
  HdfGrid(hdf::Object root, int step) : root_(std::move(root)), steps_(root_.child("Steps")), step_(step) {}

  void add_to(GridBlocks& blocks) const {
    if (const auto times = steps_ ? steps_->child("Values") : std::nullopt) blocks.times = times->values();
    check_step(blocks.times.size(), step_);
    const uint64_t first = of_step("PartOffsets", 0), all = needed_in(root_, "NumberOfPoints").shape()[0];
    // Without a count for each step, all have as many parts as follow the last one's first.
    const bool has_offsets = steps_ && steps_->child("PartOffsets");
    const uint64_t last = has_offsets ? count_in(needed_in(*steps_, "PartOffsets"), blocks.times.size() - 1) : 0;
    const uint64_t end = first + of_step("NumberOfParts", all - std::min(last, all));
    // Of this step's earlier parts.
    uint64_t points = 0, cells = 0, ids = 0;
    for (uint64_t part = first; part < end; ++part) {
      const auto count_of_part = [&](const char* name) { return count_in(needed_in(root_, name), part); };
      const uint64_t own_points = count_of_part("NumberOfPoints"), own_cells = count_of_part("NumberOfCells"),
                     own_ids = count_of_part("NumberOfConnectivityIds");
      const uint64_t first_point = of_step("PointOffsets", 0), first_cell = of_step("CellOffsets", 0);
      const vtkNew<vtkUnstructuredGrid> grid;
      const vtkNew<vtkPoints> positions;
      const auto coordinates = rows_of(needed_in(root_, "Points"), first_point + points, own_points);
      if (coordinates->GetNumberOfComponents() != 3) fail_damaged("its Points are not three numbers each");
      positions->SetData(coordinates);
      grid->SetPoints(positions);
      set_cells(*grid, first_cell + cells, own_cells, part, of_step("ConnectivityIdOffsets", 0) + ids, own_ids);
      add_arrays("PointData", first_point, points, own_points, *grid->GetAttributes(vtkDataObject::POINT));
      add_arrays("CellData", first_cell, cells, own_cells, *grid->GetAttributes(vtkDataObject::CELL));
      blocks.add(grid);
      points += own_points, cells += own_cells, ids += own_ids;
    }
  }

 private:
  uint64_t of_step(const std::string& table, uint64_t otherwise) const {
    return steps_ && steps_->child(table) ? count_in(needed_in(*steps_, table), step_) : otherwise;
  }

  void set_cells(vtkUnstructuredGrid& grid, uint64_t first, uint64_t count, uint64_t part, uint64_t first_id,
                 uint64_t ids) const {
    const auto types = rows_as<vtkUnsignedCharArray>(needed_in(root_, "Types"), first, count);
    if (types->LookupTypedValue(VTK_POLYHEDRON) >= 0)
      fail("polyhedra in VTKHDF are not read; apply Tetrahedralize in ParaView");
    const vtkNew<vtkCellArray> cells;
    minding_vtk([&] {
      // Each part has one more offset than cells.
      cells->SetData(rows_as<vtkIdTypeArray>(needed_in(root_, "Offsets"), first + part, count + 1).Get(),
                     rows_as<vtkIdTypeArray>(needed_in(root_, "Connectivity"), first_id, ids).Get());
      grid.SetCells(types, cells);
    });
  }

  void add_arrays(const std::string& kind, uint64_t usual_first, uint64_t skipped, uint64_t count,
                  vtkDataSetAttributes& arrays) const {
    const std::optional<hdf::Object> group = root_.child(kind);
    if (!group) return;
    const bool has_offsets = steps_ && steps_->child(kind + "Offsets");
    for (const auto& [name, data] : group->data_sets().data_sets) {
      if (!data.type() || data.shape().empty()) continue;
      const uint64_t first = has_offsets ? of_step(fmt::format("{}Offsets/{}", kind, name), usual_first) : usual_first;
      const auto array = rows_of(data, first + skipped, count);
      array->SetName(name.c_str());
      arrays.AddArray(array);
      if (name == group->text("Scalars") || lowered(data.text("Attribute")) == "scalars")
        arrays.SetActiveScalars(name.c_str());
    }
  }

  hdf::Object root_;
  std::optional<hdf::Object> steps_;
  int step_;
};

}  // namespace

void read_hdf_blocks(const Request& request, GridBlocks& blocks) {
  const std::optional<hdf::Object> root = hdf::Object::open_file(request.path).child("VTKHDF");
  if (!root) fail("it is an HDF5 file, but not VTKHDF; open it by itself");
  blocks.format = "VTKHDF";
  std::vector<hdf::Object> groups{*root};
  if (contains(root->text("Type"), "DataSet")) {
    groups.clear();
    for (const std::string& name : root->children()) {
      if (const auto block = root->child(name); block && !block->text("Type").empty()) groups.push_back(*block);
    }
  }
  for (const hdf::Object& group : groups) {
    const std::string type = group.text("Type");
    if (type == "PolyData") continue;
    if (!type.empty() && type != "UnstructuredGrid")
      fail("VTKHDF of the type {} cannot be resampled; save it in one of VTK's XML formats", quote(type));
    HdfGrid(group, request.options.time).add_to(blocks);
  }
}

}  // namespace inkvis::io
