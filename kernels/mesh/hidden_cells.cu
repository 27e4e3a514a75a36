// This follows extraction, rather than being part of it, so that volumes with nothing hidden pay nothing.
#include "inkvis/mesh/hidden_cells.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/mesh/subset.hpp"

namespace inkvis {
namespace {

struct CollapseHidden {
  MeshSpan mesh;
  BitGridView hidden;
  Int3 last_cell;

  INKVIS_HD void operator()(uint64_t triangle) const {
    uint32_t* corner = mesh.indices + 3 * triangle;
    const auto at = [&](int i) { return mesh.vertices[corner[i]].position; };
    // Only a cap lies flat in a face of its cell, so along each axis some corner is short of the next cell.
    if (hidden[lesser(lesser(lesser(at(0), at(1)), at(2)).as<int>(), last_cell)]) corner[1] = corner[2] = corner[0];
  }
};

}  // namespace

MeshSize drop_hidden_cells(Device& device, const MeshSpan& mesh, BitGridView hidden, Box box) {
  for_each(device, "hidden cells", mesh.size.triangles, CollapseHidden{mesh, hidden, box.high - Int3{1, 1, 1}});
  return drop_collapsed(device, mesh);
}

}  // namespace inkvis
