// One slice through all of a scene's layers: those of values in their order, and then the labels.
#pragma once

#include <map>

#include "inkvis/rays/renderer.hpp"
#include "render/shot.hpp"
#include "scene/label_looks.hpp"

namespace inkvis {

class SlicePainter {
 public:
  explicit SlicePainter(Device& device) : device_(device) {}

  /// `scene` has its defaults resolved. On a GPU the work may only be enqueued. The film holds until the next call.
  /// The slice faces the frame's camera, unless it has a `normal`: it is then a plane in a 3D view, with depths. Throws
  /// TooLarge.
  Film paint(const Scene& scene, const Contents& contents, const FrameOptions& frame,
             std::optional<Double3> normal = std::nullopt);

 private:
  Device& device_;
  RayRenderer renderer_{device_};
  FilmBuffer film_{device_}, layer_film_{device_};
  ResidentTable colours_{device_};
  /// By the layers' places.
  std::map<size_t, KeptLabelLooks> looks_;
};

}  // namespace inkvis
