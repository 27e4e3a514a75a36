// The CPU's rivals on active cells. Each goes from the plane's bits to all that the product's select stage leaves.
#pragma once

#include "inkvis/core/buffer.hpp"
#include "inkvis/surface/cpu/selector.hpp"

namespace inkvis::cpu {

struct CellMethod {
  uint64_t (*scratch_bytes)(const surface::BitPlane&);
  /// Returns the numbers of cells, vertices and triangles, whatever fitted.
  SinglePass::Counts (*select)(const surface::BitPlane&, const surface::CellList&, std::byte* scratch);
};

extern const CellMethod kCellsSerially;
extern const CellMethod kCellsByScan;
extern const CellMethod kCellsBySort;
extern const CellMethod kCellsByAtomics;
extern const CellMethod kWordsByAtomics;

}  // namespace inkvis::cpu
