// What is drawn over the 3D view and over slices, laid out once for the window and for saved pictures.
#pragma once

#include "render/canvas.hpp"
#include "scene/slices.hpp"
#include "session/contents.hpp"

namespace inkvis {

/// What reads well on the background. `clear` says that it is transparent.
Float3 ink_for(const View& view, bool clear);

/// On a canvas that the 3D view fills: the scale bar, colour bars, orientation marker, measurements and axes. What
/// finds no room beside those before it is left out. `scene` has its defaults resolved.
void annotate(Canvas& canvas, const Scene& scene, const Contents& contents, Float3 ink);

/// Likewise on a slice: its name and number, the directions, a scale bar, the crosshair and the measurements in it.
void annotate_slice(Canvas& canvas, const SliceView& slice, const RayCamera& camera, const Scene& scene,
                    const Contents& contents);
/// The direction on the canvas, of unit length, of the line where the other slice crosses this one.
Point crossing_of(const SliceView& slice, const SliceView& other);
/// Whether a point counts as lying in the slice.
bool is_in_slice(Double3 point, const RayCamera& camera, const Scene& scene, const Contents& contents);

/// The parts that both have. The bar is in the lower right corner.
void draw_scale_bar(Canvas& canvas, double world_per_pixel, const std::string& unit, Float3 ink, bool on_chip);
void draw_measure(Canvas& canvas, const RayCamera& camera, const Measure& measure, const std::string& unit);
/// Along three outer edges of the box.
void draw_axes(Canvas& canvas, const RayCamera& camera, const BoxCorners& corners, const Geometry& world, Float3 ink);

/// With as many digits as tell the places along `range` apart.
std::string label_in(Range range, double value);

/// The greatest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at most `value`.
double round_step_below(double value);

}  // namespace inkvis
