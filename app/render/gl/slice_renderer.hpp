// A window's three slices and the value at their crosshair. Each is made again only when it has changed.
#pragma once

#include "inkvis/film/compositor.hpp"
#include "render/gl/gl_interop.hpp"
#include "render/slice_painter.hpp"

namespace inkvis {

class SliceRenderer {
 public:
  explicit SliceRenderer(GlInterop& interop) : interop_(interop) {}

  /// The texture of one of the `slice_views`, or 0 if there is no memory for it.
  GLuint texture(int number, const Scene& scene, const Contents& contents, const RayCamera& camera, int width,
                 int height);

  /// Whether a texture has changed since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

  /// In rescaled units. `at` is within the volume.
  double value_at(const SharedVolume& volume, Int3 at);
  /// The label that the slices show there in a layer of labels, or null.
  const Label* label_at(const Scene& scene, const Contents& contents, size_t layer, Double3 point);

 private:
  struct Slice {
    std::optional<SharedPicture> picture;
    Scene scene;
    SeenContents contents;
    std::pair<int, int> size;
    bool fitted = false;
  };

  GlInterop& interop_;
  SlicePainter painter_{interop_.device()};
  Compositor compositor_{interop_.device()};
  Buffer bytes_{interop_.device().overhead_memory()};
  std::array<Slice, 3> slices_;
  bool has_news_ = false;
  struct Probe {
    std::weak_ptr<const Volume> volume;
    Int3 at;
    double value;
  };
  /// The last of each volume.
  std::vector<Probe> probes_;
};

}  // namespace inkvis
