// The grids of one time step, as VTK holds them.
#pragma once

#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include "volume/row_source.hpp"

namespace inkvis::io {

struct GridBlocks {
  /// Each has cells with a volume, and has been checked to be safe for VTK's filters.
  std::vector<vtkSmartPointer<vtkDataSet>> grids;
  std::vector<double> times{0.0};
  std::string format;
  /// All that were read.
  std::vector<std::string> files;

  /// Adds a grid, and passes over a surface. Reports one that is inconsistent.
  void add(vtkDataObject* data);
};

/// Adds those of the request's file and step, in any of VTK's formats. `depth` files refer to that one in a chain.
void read_blocks(const Request& request, GridBlocks& blocks, int depth = 0);
void read_hdf_blocks(const Request& request, GridBlocks& blocks);

/// Runs `work`, on one thread at a time, and reports the first thing that VTK complains of meanwhile.
void minding_vtk(const std::function<void()>& work);

}  // namespace inkvis::io
