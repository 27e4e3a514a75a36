// Which label is at a place in the world.
#pragma once

#include "engine/label_set.hpp"
#include "inkvis/film/camera.hpp"
#include "scene/label_looks.hpp"

namespace inkvis {

/// The number of the label of the voxel that has the point in it, if `looks` shows that, and otherwise 0.
uint32_t label_in_voxel(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 point);

/// A label's centroid, or if that is not in one of its voxels, as with ribs or a horn, a voxel's middle near it.
/// `labels` was made of `map`.
Double3 point_in_label(Device& device, const Volume& map, const LabelSet& labels, uint32_t number);

/// How a point on the labels' surfaces or their cut is seen.
struct Sight {
  /// The first is on the camera's near plane.
  Double3 from, point;
  std::optional<ClipPlane> clip;
  bool has_solid_cut = false;
};

/// A label's number, or 0. Smoothing and simplifying move walls off their voxels, so the voxels only say whose
/// triangles are worth trying. `labels` was made of `map`.
uint32_t label_seen(Device& device, const Volume& map, Box box, const LabelLooks& looks, const LabelSet& labels,
                    const Sight& sight);

}  // namespace inkvis
