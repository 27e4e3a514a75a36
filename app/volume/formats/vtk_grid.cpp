#include "volume/formats/vtk_grid.hpp"

#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

constexpr std::string_view kGhosts = "vtkGhostType", kValidPoints = "vtkValidPointMask";
/// Bits of vtkGhostType, from vtkDataSetAttributes. The others mark copies, which are data.
constexpr uint8_t kHiddenPoint = 2, kHiddenCell = 32;

bool holds_flags(const ArrayInfo& array) { return array.name == kGhosts || array.name == kValidPoints; }

}  // namespace

VtkExtent VtkExtent::from(std::span<const double> bounds) {
  for (const double bound : bounds) {
    if (!(std::abs(bound) < 0x1p31) || bound != std::trunc(bound)) fail_damaged("its extent holds {:g}", bound);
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

int choose_vtk_array(const std::vector<ArrayInfo>& arrays, const std::string& wanted, std::string_view active) {
  const int chosen = choose_array(arrays, wanted, active);
  if (!wanted.empty() || !holds_flags(arrays[chosen])) return chosen;
  const auto rank = [](const ArrayInfo& array) { return std::pair(holds_flags(array), array.on_cells); };
  return static_cast<int>(std::ranges::min_element(arrays, {}, rank) - arrays.begin());
}

bool Blanking::wants(const ArrayInfo& array) const {
  // Whoever asks for the flags themselves wants the boundary of the data.
  return holds_flags(array) && !holds_flags(shown_) && array.components == 1;
}

void Blanking::add(const ArrayInfo& array, const RowSource& flags, Int3 low) {
  std::optional<BitGrid>& hidden = array.on_cells ? hidden_cells_ : hidden_points_;
  const bool is_mask = array.name == kValidPoints;
  const uint8_t bit = array.on_cells ? kHiddenCell : kHiddenPoint;
  const Extent extent = flags.info.extent;
  const std::unique_ptr<RowReader> reader = flags.open(0);
  std::vector<std::byte> row(flags.row_bytes());
  std::vector<double> values(extent.x);
  for (int z = 0; z < extent.z; ++z) {
    request_.check_cancelled();
    for (int y = 0; y < extent.y; ++y) {
      reader->read({z, y, 1}, row.data());
      to_doubles(flags.type, row.data(), 1, values);
      for (int x = 0; x < extent.x; ++x) {
        const double value = values[x];
        if (is_mask ? value != 0 : !(value > 0 && value < 256) || (static_cast<int>(value) & bit) == 0) continue;
        if (!hidden) hidden.emplace(points_);
        hidden->set(low + Int3{x, y, z});
      }
    }
  }
  reader->finish();
}

void Blanking::apply(RowSource& source) {
  if (!shown_.on_cells) {
    // Where a file hides only cells, the points within them hold nothing either.
    if (hidden_cells_ && !hidden_points_) {
      if (BitGrid enclosed = hidden_cells_->enclosed_samples(); enclosed.count() > 0)
        hidden_points_ = std::move(enclosed);
    }
    if (hidden_points_) source.hidden_samples = std::make_shared<const BitGrid>(std::move(*hidden_points_));
    if (hidden_cells_) source.hidden_cells = std::make_shared<const BitGrid>(std::move(*hidden_cells_));
    return;
  }
  if (!hidden_points_ && !hidden_cells_) return;
  // The samples are the cells, and as in VTK, a hidden point hides those round it.
  if (!hidden_cells_) hidden_cells_.emplace(points_);
  if (hidden_points_) hidden_cells_->set_touching(*hidden_points_);
  BitGrid samples(cells_of(points_));
  hidden_cells_->for_each_set([&, last = samples.extent() - Int3{1, 1, 1}](Int3 cell) {
    if (lesser(cell, last) == cell) samples.set(cell);
  });
  source.hidden_samples = std::make_shared<const BitGrid>(std::move(samples));
}

Extent use_array(RowSource& source, int index, Extent points) {
  const ArrayInfo& array = source.info.arrays[index];
  source.info.array = index;
  source.type = *stored_named(array.type);
  // Several bytes a sample are colours.
  source.is_vector = source.type != Stored::uint8;
  if (!array.on_cells) return points;
  move_to_cell_centres(source.info.geometry, points);
  source.note("The array {} is cell data, so its samples lie at the centres of the cells.", quote(array.name));
  return cells_of(points);
}

}  // namespace inkvis::io
