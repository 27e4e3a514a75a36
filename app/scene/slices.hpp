// Which planes a scene's slices lie in, and how each fills its picture.
#pragma once

#include "scene/camera.hpp"

namespace inkvis {

struct SliceView {
  std::string_view name;
  Double3 right;
  Double3 up;
  /// Which of `slice_views` it is, or is nearest to.
  int number = 0;

  /// Away from the eye.
  Double3 forward() const { return cross(up, right); }
};

/// What settings call the three: by the axis that they lie across.
inline constexpr std::string_view kSliceAxes[] = {"z", "y", "x"};

/// Anatomical ones follow the radiological convention: the patient's right is on the left.
std::array<SliceView, 3> slice_views(Space space, Double3 turn = {});
/// For x, y, z, axial, coronal or sagittal, in any letter case.
std::optional<int> slice_number(std::string_view word);
/// The one that `look.alone` names. Throws UsageError.
SliceView lone_slice(const SliceLook& look, Space space);
/// Whether that one of `slice_views` is drawn in the 3D view.
bool has_plane(const SliceLook& look, int number);

/// The angles that go on from `turn` by so many degrees about `axis`.
Double3 turned_further(Double3 turn, Double3 axis, double degrees);

/// Through the view's crosshair. Without zoom, the box fills a picture of that size.
RayCamera slice_camera(const SliceView& slice, const BoxCorners& corners, const View& view, double width,
                       double height);

/// The least turn that lays the slices along a grid's own.
Double3 turn_onto_grid(const Geometry& geometry);
/// Such as "67 / 133", counting from 1. Where the grid is tilted, "~67 / 133" holds at the crosshair. A slice that has
/// been turned away from the grid gives its distance from that one's middle.
std::string slice_place(const SliceView& slice, const VolumeInfo& info, Double3 crosshair);
/// So many slices towards the eye, and within the grid. Slices that lie along the grid land on its samples.
Double3 stepped_through(const SliceView& slice, const VolumeInfo& info, Double3 crosshair, int steps);

struct WindowPreset {
  std::string_view name;
  Range range;
};

/// In Hounsfield units.
inline constexpr WindowPreset kWindowPresets[] = {{"soft-tissue", {-160, 240}},
                                                  {"lung", {-1350, 150}},
                                                  {"bone", {-500, 1300}},
                                                  {"brain", {0, 80}},
                                                  {"vessels", {-100, 600}}};

}  // namespace inkvis
