#include "inkvis/labels/sections.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/film/lighting.hpp"
#include "inkvis/labels/cut_labels.hpp"
#include "inkvis/labels/voxels.hpp"

namespace inkvis {
namespace labelling {
namespace {

struct SectionPixel {
  VolumeView map;
  /// Its axes take a way in the world to the grid's coordinates.
  Placement placement;
  /// From here on, positions count from the grid's origin.
  RayCamera camera;
  bool is_clipped, is_cut, has_plane;
  ClipPlane clip, plane;
  Box box;
  const uint32_t* colours;
  float fill;
  /// In pixels, or 0 for none.
  int outline;
  Reflection light;
  Film film;
  bool is_first;
  /// By pixel, or null.
  const Enclosing* enclosing = nullptr;
  uint32_t highest = 0;

  /// The label that is shown at the middle of a pixel, or 0.
  INKVIS_HD uint32_t label_seen(int column, int row, double& depth) const {
    const double x = camera.part_centre[0] + camera.part_size[0] * ((2 * column + 1.0) / film.width - 1);
    const double y = camera.part_centre[1] + camera.part_size[1] * ((2 * row + 1.0) / film.height - 1);
    const Double3 aside = camera.right * x + camera.up * y;
    Double3 point = camera.orthographic ? camera.position + aside : camera.position;
    if (has_plane) {
      const Double3 way = camera.orthographic ? camera.forward : camera.forward + aside;
      depth = dot(plane.point - point, plane.normal) / dot(way, plane.normal);
      if (!(depth > camera.near) || (is_cut && dot(way, plane.normal) >= 0)) return 0;
      point = point + way * depth;
    }
    if (enclosing != nullptr) {
      const Enclosing own = enclosing[static_cast<uint64_t>(row) * film.width + column];
      if (const uint32_t label = own.only_label(highest); label != 0 || own.sum == 0) return is_first ? label : 0;
    }
    if (is_clipped && !is_cut && dot(point - clip.point, clip.normal) > 0) return 0;
    const Double3 index = placement.index_at(placement.axes * point) + Double3{0.5, 0.5, 0.5};
    for (int axis = 0; axis < 3; ++axis) {
      if (!(index[axis] >= box.low[axis] && index[axis] < box.high[axis] + 1)) return 0;
    }
    const uint32_t label = label_at(map, index.as<int>());
    return colours[label] != 0 ? label : 0;
  }

  INKVIS_HD void operator()(uint64_t pixel) const {
    const auto column = static_cast<int>(pixel % film.width), row = static_cast<int>(pixel / film.width);
    if (is_first) {
      film.colours[pixel] = {};
      film.depths[pixel] = INFINITY;
    }
    double depth = 0;
    const uint32_t label = label_seen(column, row, depth);
    if (label == 0) return;
    float opacity = fill;
    INKVIS_ROLLED
    for (int side = 0; outline > 0 && side < 4; ++side) {
      const int step = (side % 2 * 2 - 1) * outline;
      double beside = 0;
      if (label_seen(column + (side < 2 ? step : 0), row + (side < 2 ? 0 : step), beside) != label) opacity = 1;
    }
    const Float3 colour = light.of(to_linear(colour_from_bytes(colours[label])));
    film.colours[pixel] = (Colour{colour, 1} * opacity).over(film.colours[pixel]);
    film.depths[pixel] = static_cast<float>(depth);
  }
};

}  // namespace
}  // namespace labelling

void draw_section(Device& device, std::span<const VolumeView> planes, const Geometry& geometry,
                  const LabelSection& section, const Film& film) {
  const ResidentPlacement resident(device, geometry);
  labelling::SectionPixel body{{},
                               resident.view(),
                               section.camera,
                               section.clip.has_value(),
                               section.is_cut,
                               section.is_cut || section.plane,
                               section.clip.value_or(ClipPlane{}),
                               section.plane.value_or(section.clip.value_or(ClipPlane{})),
                               section.box,
                               section.colours,
                               section.fill,
                               section.outlines ? section.outline_width : 0,
                               {1, 0},
                               film,
                               true};
  body.placement.axes = geometry.axes.inverse();
  body.camera.position = body.camera.position - geometry.origin;
  body.clip.point = body.clip.point - geometry.origin;
  body.plane.point = body.plane.point - geometry.origin;
  // The middle of a map often lies just between two slices, where rounding would choose one for each pixel.
  if (body.has_plane)
    body.plane.point = body.plane.point - normalized(body.plane.normal) * (1e-5 * length(geometry.spacing()));
  if (section.is_cut && section.shells != nullptr && section.shells->mesh().size.triangles > 0) {
    INKVIS_ASSERT(!section.outlines);
    // The same for walls, which are in float32.
    const ClipPlane plane{body.plane.point - normalized(body.plane.normal) * (1e-3 * length(geometry.spacing())),
                          body.plane.normal};
    body.enclosing =
        labelling::cut_shells(device, *section.shells, section.colours, resident.view(), body.camera, plane, film);
    body.highest = static_cast<uint32_t>(section.shells->starts.size() - 2);
  }
  if (section.is_cut)
    body.light = Lighting().reflect({}, normalized(section.camera.axes().transposed() * body.clip.normal).as<float>(),
                                    {0, 0, 1});
  for (const VolumeView& plane : planes) {
    body.map = plane;
    for_each(device, "labels: section", film.pixels(), body);
    body.is_first = false;
  }
  device.wait();
}

}  // namespace inkvis
