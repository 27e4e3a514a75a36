// VTK's probe interpolates within a polyhedron wrongly, by up to half a cell, unless its faces suit it.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

namespace inkvis::io {

/// The grid with each polyhedron split into tetrahedra, from its faces to the mean of its points. Its arrays follow.
/// Reports faces that are missing or damaged.
vtkSmartPointer<vtkUnstructuredGrid> without_polyhedra(vtkUnstructuredGrid& grid);

}  // namespace inkvis::io
