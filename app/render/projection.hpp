// A camera over a picture of some size.
#pragma once

#include <array>

#include "scene/camera.hpp"

namespace inkvis {

/// Projection space has the eye at its origin, looking down -z. Its unit is the far distance, so that float32 holds
/// scenes of any size.
struct Projection {
  RayCamera camera;
  int width;
  int height;

  Matrix3<double> rotation() const { return camera.axes().transposed(); }

  Double3 from_world(Double3 world) const { return rotation() * (world - camera.position) / camera.far; }

  /// From projection space to pixels from the lower left.
  Double3 to_pixels(Double3 point) const {
    const double scale = camera.orthographic ? camera.far : -1 / point.z;
    const auto along = [&](int axis, Double3 side, int pixels) {
      return ((point[axis] * scale / length(side) - camera.part_centre[axis]) / camera.part_size[axis] + 1) * pixels /
             2;
    };
    return {along(0, camera.right, width), along(1, camera.up, height)};
  }

  /// For OpenGL, by columns.
  std::array<float, 16> projection() const {
    const double unit = camera.far;
    const double near = camera.near / unit;
    const double far = camera.far / unit;
    const double scale = camera.orthographic ? unit : 1;
    const double x = scale / length(camera.right) / camera.part_size[0];
    const double y = scale / length(camera.up) / camera.part_size[1];
    const double shift_x = camera.part_centre[0] / camera.part_size[0];
    const double shift_y = camera.part_centre[1] / camera.part_size[1];
    const double middle = -(far + near) / (far - near);
    const std::array<double, 16> matrix =
        camera.orthographic
            ? std::array<double, 16>{x, 0, 0, 0, 0, y, 0, 0, 0, 0, -2 / (far - near), 0, -shift_x, -shift_y, middle, 1}
            : std::array<double, 16>{
                  x, 0, 0, 0, 0, y, 0, 0, shift_x, shift_y, middle, -1, 0, 0, -2 * far * near / (far - near), 0};
    std::array<float, 16> result{};
    std::copy(matrix.begin(), matrix.end(), result.begin());
    return result;
  }

  /// Along the view, of a depth buffer's value.
  double depth_of(float stored) const {
    const double range = camera.far - camera.near;
    return camera.orthographic ? camera.near + stored * range
                               : camera.near * camera.far / (camera.far - stored * range);
  }
};

}  // namespace inkvis
