#include "session/mask_fit.hpp"

#include <algorithm>

#include "engine/prepare.hpp"

namespace inkvis {
namespace {

/// The share of a step by which headers may round.
constexpr double kSameStep = 1e-3;

/// Tools write this where they are told no origin, whether or not they are told a spacing.
bool is_placeholder(const Geometry& geometry) { return geometry.is_even() && geometry.origin == Double3{}; }

/// The level of a store with that many samples, or else a plain file's own grid.
std::optional<ImageGrid> grid_of_size(const VolumeInfo& info, Extent extent) {
  ImageGrid loaded{info.extent, info.geometry};
  if (info.extent == extent) return loaded;
  const auto level = std::ranges::find(info.resolutions, extent, &Resolution::extent);
  if (level == info.resolutions.end()) return std::nullopt;
  const Resolution& own = info.resolutions[info.resolution];
  return ImageGrid{extent, loaded.resampled(extent, (level->origin - own.origin) / own.step, level->step / own.step)};
}

Extent finest_extent(const VolumeInfo& info) {
  return info.resolutions.empty() ? info.extent : info.resolutions[0].extent;
}

/// The image's, with its axes in the mask's order of storage.
std::optional<ImageGrid> grid_by_array_order(const VolumeInfo& mask, const VolumeInfo& image) {
  Int3 from;
  Extent extent;
  for (int axis = 0; axis < 3; ++axis) {
    while (image.array_order[from[axis]] != mask.array_order[axis]) ++from[axis];
    extent[from[axis]] = finest_extent(mask)[axis];
  }
  const std::optional<ImageGrid> grid = grid_of_size(image, extent);
  return grid ? std::optional(grid->reordered(from)) : std::nullopt;
}

/// In the mask's space and unit.
Geometry like_mask(const Geometry& image, const Geometry& mask) {
  VolumeInfo converted{.geometry = image};
  apply_placement(converted, {.space = mask.space, .unit = mask.unit});
  return converted.geometry;
}

/// An array's axes follow its order in memory, so its ends may meet any of the image's.
bool lies_on(const Geometry& mask, const ImageGrid& image, bool is_array) {
  const Geometry wanted = like_mask(image.geometry, mask);
  const Double3 last = (image.extent - Int3{1, 1, 1}).as<double>();
  const std::array ends{Double3{last.x, 0, 0}, Double3{0, last.y, 0}, Double3{0, 0, last.z}};
  const auto meets = [&](Double3 own, Double3 other) {
    return length(wanted.to_index(mask.to_world(own)) - other) < 0.1;
  };
  const auto fits = [&](Double3 own) {
    return is_array ? std::ranges::any_of(ends, [&](Double3 other) { return meets(own, other); }) : meets(own, own);
  };
  return meets({}, {}) && std::ranges::all_of(ends, fits);
}

/// A file may lack the spacing of only some axes, and still give an origin or directions.
bool contradicts(const Geometry& mask, Int3 array_order, const Geometry& image) {
  const Geometry wanted = like_mask(image, mask);
  if (mask.origin != Double3{} && length(wanted.to_index(mask.origin)) > kSameStep) return true;
  for (int axis = 0; axis < 3; ++axis) {
    const double stated = mask.spacing()[axis];
    const Double3 way = normalized(mask.axes.column[axis]);
    if ((stated != 1 && std::abs(stated / wanted.spacing()[axis] - 1) > kSameStep) ||
        (way[array_order[axis]] < 1 - kSameStep && length(way - normalized(wanted.axes.column[axis])) > kSameStep))
      return true;
  }
  return false;
}

}  // namespace

bool may_need_image(const Input& input, const VolumeInfo& header) {
  if (input.load.spacing) return false;
  const bool is_part = input.load.crop || input.load.bin > 1;
  return header.lacks_spacing || header.lacks_slices || input.load.image ||
         (input.load.as_labels && (is_part || is_placeholder(header.geometry)));
}

MaskFit fit_mask(const Input& mask, const VolumeInfo& of_mask, const Input& image, const VolumeInfo& of_image,
                 bool sets_frame) {
  using Kind = MaskFit::Kind;
  const std::optional<ImageGrid>& had = mask.load.image;
  const std::optional<ImageGrid>& borrowed = image.load.image;
  const bool is_same_array = image.file == mask.file && of_image.array == of_mask.array &&
                             of_image.chosen_series == of_mask.chosen_series && of_image.drawn_on == of_mask.drawn_on;
  if (is_builtin(image.file) || is_same_array || (had && had->file != image.file) ||
      (borrowed && borrowed->file == mask.file && image.file != mask.file))
    return {};
  if (of_image.lacks_spacing && !borrowed && of_image.geometry.spacing() == Double3{1, 1, 1})
    return {had ? Kind::loses_grid : Kind::unrelated};
  const auto with_what_is_said = [&](ImageGrid grid) {
    // What is only said of the first layer reaches the mask anyway.
    if (!sets_frame && grid.geometry.space == Space::none) grid.geometry.space = image.space;
    if (!sets_frame && grid.geometry.unit.empty()) grid.geometry.unit = image.unit;
    grid.file = image.file;
    return grid;
  };
  if (!of_mask.lacks_spacing && !of_mask.drawn_on.empty()) {
    const bool takes = (of_mask.lacks_slices || had) && of_mask.drawn_on == of_image.series_uid;
    return {takes ? Kind::takes_slices : Kind::unrelated, with_what_is_said({of_image.extent, of_image.geometry})};
  }
  if (had && !of_mask.lacks_spacing) return {Kind::loses_grid};

  // The arrays of nibabel and pynrrd run x, y, z and are stored as their files are, whereas NumPy's users mean z, y, x.
  const std::optional<ImageGrid> as_array = grid_by_array_order(of_mask, of_image);
  const std::optional<ImageGrid> as_stored = grid_of_size(of_image, finest_extent(of_mask));
  if (as_array && as_stored && as_array != as_stored) return {Kind::misses};
  if (!as_array && !as_stored) {
    const Extent own = finest_extent(of_mask);
    return {of_mask.lacks_spacing && grid_of_size(of_image, {own.z, own.y, own.x}) ? Kind::misses : Kind::unrelated};
  }
  const ImageGrid grid = with_what_is_said(as_array ? *as_array : *as_stored);
  // Its header then shows the geometry that it took last time.
  if (had) return {Kind::takes_grid, grid};
  const Geometry own = grid_of_size(of_mask, grid.extent).value().geometry;
  if (grid == ImageGrid{grid.extent, own, grid.file}) return {Kind::lies_on};
  if (of_mask.lacks_spacing)
    return {contradicts(own, of_mask.array_order, grid.geometry) ? Kind::misses : Kind::takes_grid, grid};
  if (lies_on(own, grid, of_mask.users_index != nullptr)) return {Kind::lies_on};
  const auto is_placed = [](const Input& input) { return input.move != Double3{} || input.turn != Double3{}; };
  return {is_placeholder(own) && !is_placed(mask) && !is_placed(image) ? Kind::misses : Kind::unrelated};
}

}  // namespace inkvis
