// What VTK's own XML readers leave undone.
#pragma once

#include <vtkUnstructuredGrid.h>

#include "volume/formats/vtk_document.hpp"

namespace inkvis::io {

/// Reports a grid in one of the serial formats that lacks any of the values that it claims. On such a file, VTK's
/// readers hang, crash, or leave part of an array unread.
void check_xml_grid(const VtkDocument& document);

/// VTK writes the faces of polyhedra in another form from 9.4 on, which older releases pass over. This reads those of a
/// file with one piece, given the grid that VTK has made of it.
void add_newer_faces(const VtkDocument& document, vtkUnstructuredGrid& grid);

}  // namespace inkvis::io
