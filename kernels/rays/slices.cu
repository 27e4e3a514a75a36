// A plane through the samples: thin and with the contours of the surfaces, or as a slab.
#include "inkvis/device/for_each.hpp"
#include "inkvis/rays/frame.hpp"
#include "inkvis/rays/renderer.hpp"
#include "inkvis/rays/transfer.hpp"

namespace inkvis {
namespace {

using namespace rays;

struct SlicePixel {
  Grid grid;
  Frame frame;
  Transfer transfer;
  float opacity;
  bool is_nearest;
  /// A ray meets the plane where t is the first of these over the second. Each is dotted with (x, y, 1), in pixels.
  Float3 reach, rate;
  bool has_depth;

  /// The grid axis that is most nearly across the slab, a way across that goes 1 along it, and half the thickness in
  /// such ways. That is 0 for a thin slice.
  int axis;
  Float3 across;
  float half;
  /// 0 for a slab's mean. For its maximum, -1 where the rescale turns the order of the samples round, or else 1.
  float sign;

  float contour_width;
  int contours;
  float levels[kMaxSurfaces];
  Float3 colours[kMaxSurfaces];

  INKVIS_HD float t_at(float x, float y) const { return dot(reach, Float3{x, y, 1}) / dot(rate, Float3{x, y, 1}); }
  INKVIS_HD Float3 point_at(float x, float y) const { return frame.ray_at(x, y).at(t_at(x, y)); }

  /// NaN where nothing is shown.
  INKVIS_HD float value_at(Float3 point) const {
    const Place place = grid.place_of(point);
    // The nearest sample holds out to the faces of the outermost voxels.
    const float slack = is_nearest ? 0.5F : 0.01F;
    const Float3 low = lesser(place.within, Float3{1, 1, 1} - place.within);
    if (dot(grid.clip_normal, point) > grid.clip_offset || !(lesser(low.x, lesser(low.y, low.z)) >= -slack)) return NAN;
    Corners corners = grid.corners(place.cell);
    if (corners.finite() && !grid.unless_hidden(place.cell, corners).finite()) return NAN;
    // A sample that has no share in the value may be missing, so it gives way to the one across the cell.
    const float margin = is_nearest ? 0.5F : 1e-3F;
    INKVIS_UNROLL
    for (int along = 0; along < 3; ++along) {
      INKVIS_UNROLL
      for (int near = 0; near < 8; ++near) {
        const int far = near | 1 << along;
        if (place.within[along] < margin) corners.v[far] = corners.v[near];
        if (place.within[along] >= 1 - margin) corners.v[near] = corners.v[far];
      }
    }
    return corners.finite() ? corners.value(place.within) : NAN;
  }

  /// It is sampled where it crosses the grid's planes, so that a maximum misses no sample. For the mean, each of those
  /// counts for as much of its voxel as lies in the slab.
  INKVIS_HD float slab_at(Float3 point, float middle_value) const {
    const int first = grid.box.low[axis], last = grid.box.high[axis];
    const float middle = point[axis], low = middle - half, high = middle + half;
    const int cell = grid.cell_on(axis, middle, first, last - 1);
    // On an even grid, the blend of two slices is the mean through one voxel's thickness.
    if (sign == 0 && !is_nearest && 2 * half <= grid.plane(axis, cell + 1) - grid.plane(axis, cell))
      return middle_value;
    float sum = 0, weights = 0, best = std::isnan(middle_value) ? -INFINITY : sign * middle_value;
    INKVIS_ROLLED
    for (int k = grid.cell_on(axis, low, first, last), end = lesser(grid.cell_on(axis, high, first, last) + 1, last);
         k <= end; ++k) {
      const float own = grid.plane(axis, k), value = value_at(point + across * (own - middle));
      if (std::isnan(value)) continue;
      // An outermost voxel reaches as far out as in.
      const float below = std::fabs(own - grid.plane(axis, k > first ? k - 1 : k + 1)) / 2;
      const float above = std::fabs(own - grid.plane(axis, k < last ? k + 1 : k - 1)) / 2;
      const float weight = greater(lesser(own + above, high) - greater(own - below, low), 0.0F);
      sum += weight * value, weights += weight;
      if (std::fabs(own - middle) <= half + 1e-3F) best = greater(best, sign * value);
    }
    if (sign == 0) return weights > 0 ? sum / weights : middle_value;
    return best > -INFINITY ? sign * best : NAN;
  }

  /// They are smooth however the slice is sampled.
  INKVIS_HD Colour with_contours(Colour colour, float x, float y) const {
    const auto smooth_at = [&](float right, float up) {
      const Place place = grid.place_of(point_at(x + right * contour_width, y + up * contour_width));
      return grid.corners(place.cell).value(place.within);
    };
    const float value = smooth_at(0, 0);
    float low = value, high = value, squares = 0;
    INKVIS_ROLLED
    for (int side = 0; side < 4; ++side) {
      const float step = side % 2 == 0 ? 1.0F : -1.0F, beside = side < 2 ? smooth_at(step, 0) : smooth_at(0, step);
      low = lesser(low, beside);
      high = greater(high, beside);
      squares += (beside - value) * (beside - value) / 2;
    }
    for (int i = 0; i < contours; ++i) {
      if (!(low < levels[i] && levels[i] <= high)) continue;
      const float widths_away = std::fabs(value - levels[i]) / std::sqrt(squares);
      colour = (Colour{colours[i], 1} * clamped(1.3F * contour_width * (1 - widths_away), 0.0F, 1.0F)).over(colour);
    }
    return colour;
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const Frame::Pixel pixel = frame.pixel_of(static_cast<uint32_t>(number));
    if (!frame.shows(pixel)) return;
    const float x = static_cast<float>(pixel.x) + frame.offset_x, y = static_cast<float>(pixel.y) + frame.offset_y;
    const float t = t_at(x, y);
    if (has_depth && !(t > frame.near && t < INFINITY)) return frame.write(pixel, {});
    const Float3 point = point_at(x, y);
    const float middle = value_at(point), value = half > 0 ? slab_at(point, middle) : middle;
    if (std::isnan(value)) return frame.write(pixel, {});
    Colour colour = transfer.bins[transfer.bin(value)] * opacity;
    if (contours > 0 && half == 0) colour = with_contours(colour, x, y);
    if (colour.alpha == 0) return frame.write(pixel, {});
    frame.write(pixel, {to_linear(colour.rgb) / colour.alpha, colour.alpha}, has_depth ? t : INFINITY);
  }
};

void aim_at_plane(SlicePixel& slice, const RayCamera& camera, const ClipPlane& plane) {
  // How far the picture's point at a pixel lies aside from the view's axis, along the plane's normal.
  const double right = dot(camera.right, plane.normal), up = dot(camera.up, plane.normal);
  const Double3 aside{
      2 * right * camera.part_size[0] / slice.frame.width, 2 * up * camera.part_size[1] / slice.frame.height,
      right * (camera.part_centre[0] - camera.part_size[0]) + up * (camera.part_centre[1] - camera.part_size[1])};
  const Double3 reach{0, 0, dot(plane.point - camera.position, plane.normal)};
  const Double3 rate{0, 0, dot(camera.forward, plane.normal)};
  slice.reach = ((camera.orthographic ? reach - aside : reach) / slice.frame.unit).as<float>();
  slice.rate = (camera.orthographic ? rate : rate + aside).as<float>();
  slice.has_depth = true;
}

}  // namespace

void RayRenderer::draw_slice(const Grid& grid, const Frame& frame, const RayRequest& request) {
  const SliceRequest& wanted = request.slice;
  const Rescale rescale = grid.volume.rescale;
  SlicePixel slice{grid, frame,    make_transfer(grid, request.transfer), request.slice_opacity, wanted.is_nearest,
                   {},   {0, 0, 1}};
  if (wanted.plane) aim_at_plane(slice, request.camera, *wanted.plane);
  const Float3 across = grid.from_world * (wanted.plane ? wanted.plane->normal : request.camera.forward).as<float>();
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(across[axis]) > std::abs(across[slice.axis])) slice.axis = axis;
  }
  slice.across = across / across[slice.axis];
  slice.half = static_cast<float>(std::min(wanted.thickness / 2 / frame.unit * std::abs(across[slice.axis]), 1e30));
  slice.sign = !wanted.takes_maximum ? 0 : rescale.slope < 0 ? -1 : 1;
  slice.contour_width = wanted.contour_width;
  for (const RaySurface& surface : request.surfaces) {
    slice.levels[slice.contours] = static_cast<float>(rescale.to_sample(surface.level) - grid.centre.value);
    slice.colours[slice.contours++] = surface.colour;
  }
  report_.launches = 1;
  timed([&] { for_each(device_, "slice", frame.rays, slice); });
}

}  // namespace inkvis
