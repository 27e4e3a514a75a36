#include "volume/resampling/polyhedra.hpp"

#include <vtkCellData.h>
#include <vtkIdList.h>
#include <vtkPointData.h>

#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

class PolyhedronSplitter {
 public:
  explicit PolyhedronSplitter(vtkUnstructuredGrid& grid) : grid_(grid) {
    points_->DeepCopy(grid.GetPoints());
    split_->SetPoints(points_);
    split_->AllocateEstimate(grid.GetNumberOfCells(), 4);
    split_->GetPointData()->InterpolateAllocate(grid.GetPointData());
    split_->GetPointData()->CopyData(grid.GetPointData(), 0, grid.GetNumberOfPoints(), 0);
    split_->GetCellData()->CopyAllocate(grid.GetCellData());
  }

  vtkSmartPointer<vtkUnstructuredGrid> split() {
    for (vtkIdType cell = 0; cell < grid_.GetNumberOfCells(); ++cell) {
      grid_.GetCellPoints(cell, ids_);
      if (grid_.GetCellType(cell) == VTK_POLYHEDRON) {
        add_tetrahedra(cell, add_middle());
      } else {
        add_cell(cell, grid_.GetCellType(cell), {ids_->begin(), ids_->end()});
      }
    }
    return split_.Get();
  }

 private:
  void add_cell(vtkIdType from, int type, std::span<const vtkIdType> corners) {
    split_->GetCellData()->CopyData(grid_.GetCellData(), from,
                                    split_->InsertNextCell(type, std::ssize(corners), corners.data()));
  }

  vtkIdType add_middle() {
    std::vector<double> weights(ids_->GetNumberOfIds(), 1 / static_cast<double>(ids_->GetNumberOfIds()));
    Double3 middle;
    for (const vtkIdType point : *ids_) middle = middle + vector_at(points_->GetPoint(point)) * weights[0];
    const vtkIdType added = points_->InsertNextPoint(middle.x, middle.y, middle.z);
    split_->GetPointData()->InterpolatePoint(grid_.GetPointData(), added, ids_, weights.data());
    return added;
  }

  void add_tetrahedra(vtkIdType cell, vtkIdType middle) {
    // The number of faces, and then each face's number of points and those.
    grid_.GetFaceStream(cell, ids_);
    if (ids_->GetNumberOfIds() == 0)
      fail("its polyhedra are in a form that this build's VTK cannot read; save it as a legacy .vtk");
    for (std::span<const vtkIdType> rest(ids_->begin() + 1, ids_->end()); !rest.empty();
         rest = rest.subspan(1 + rest[0])) {
      const auto is_known = [&](vtkIdType point) { return point >= 0 && point < grid_.GetNumberOfPoints(); };
      if (rest[0] < 3 || rest[0] >= std::ssize(rest) || !std::ranges::all_of(rest.subspan(1, rest[0]), is_known))
        fail_damaged("a face of its cell {} has points that it lacks", cell);
      // Both cells of a face start from the same corner, so they leave no gap where it is not flat.
      const std::span face = rest.subspan(1, rest[0]);
      const size_t first = std::ranges::min_element(face) - face.begin();
      for (size_t i = first + 1; i + 1 < first + face.size(); ++i)
        add_cell(cell, VTK_TETRA, std::array{face[first], face[i % face.size()], face[(i + 1) % face.size()], middle});
    }
  }

  vtkUnstructuredGrid& grid_;
  vtkNew<vtkUnstructuredGrid> split_;
  vtkNew<vtkPoints> points_;
  vtkNew<vtkIdList> ids_;
};

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> without_polyhedra(vtkUnstructuredGrid& grid) {
  for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
    if (grid.GetCellType(cell) == VTK_POLYHEDRON) return PolyhedronSplitter(grid).split();
  }
  return &grid;
}

}  // namespace inkvis::io
