// One slice through all of a scene's layers: those of values in their order, and then the labels.
#pragma once

#include <map>

#include "inkvis/rays/renderer.hpp"
#include "scene/label_looks.hpp"
#include "session/contents.hpp"

namespace inkvis {

class SlicePainter {
 public:
  explicit SlicePainter(Device& device) : device_(device) {}

  /// `scene` has its defaults resolved. On a GPU the work may only be enqueued. The film holds until the next call.
  /// Throws TooLarge.
  Film paint(const Scene& scene, const Contents& contents, const RayCamera& camera, int width, int height);
  /// Of a layer of labels.
  const LabelLooks& looks_of(const Scene& scene, const Contents& contents, size_t layer);

 private:
  Device& device_;
  RayRenderer renderer_{device_};
  FilmBuffer film_{device_}, layer_film_{device_};
  ResidentTable colours_{device_};
  /// By the layers' places.
  std::map<size_t, KeptLabelLooks> looks_;
};

}  // namespace inkvis
