#include "volume/formats/vtk_grid.hpp"

#include "volume/placement.hpp"

namespace inkvis::io {

VtkExtent VtkExtent::from(std::span<const double> bounds) {
  for (const double bound : bounds) {
    if (!(std::abs(bound) < 0x1p31) || bound != std::trunc(bound)) fail_damaged({"its extent holds ", bound});
  }
  const auto low = vector_at(bounds.data(), 2).as<int64_t>();
  const auto sizes = greater(vector_at(&bounds[1], 2).as<int64_t>() - low + Vec3<int64_t>{1, 1, 1}, Vec3<int64_t>{});
  return {low, checked_extent(sizes.x, sizes.y, sizes.z)};
}

Geometry image_geometry(const VtkExtent& extent, Double3 origin, Double3 spacing, std::span<const double> direction) {
  Geometry geometry;
  if (!direction.empty()) geometry.axes = matrix_from_rows(direction.data());
  scale_axes(geometry, spacing);
  geometry.origin = origin + geometry.axes * extent.low.as<double>();
  return geometry;
}

Extent use_array(Source& source, int index, Extent points) {
  const ArrayInfo& array = source.info.arrays[index];
  source.info.array = index;
  source.type = *stored_named(array.type);
  // Several bytes a sample are colours.
  source.is_vector = source.type != Stored::uint8;
  if (!array.on_cells) return points;
  move_to_cell_centres(source.info.geometry, points);
  source.note({"The array ", quote(array.name), " is cell data, so its samples lie at the centres of the cells."});
  return cells_of(points);
}

void refuse_data_set(std::string_view kind) {
  std::string key = lowered(kind);
  std::erase(key, '_');
  if (contains(key, "polydata"))
    fail({"it holds a surface (polygonal data), not a volume; open the volume that it came from"});
  if (contains(key, "multiblock") || contains(key, "partitioned")) {
    fail({"it is a multi-block data set; open one of its image blocks, or apply Resample To Image in ParaView"});
  }
  const std::string name = contains(key, "unstructured")     ? "an unstructured grid"
                           : contains(key, "structuredgrid") ? "a curvilinear (structured) grid"
                           : contains(key, "amr") || contains(key, "hierarchical")
                               ? "AMR data"
                               : "a data set of type " + quote(kind);
  fail({"it holds ", name,
        ", and only regular and rectilinear grids are supported; apply Resample To Image in "
        "ParaView and save the result as .vti"});
}

}  // namespace inkvis::io
