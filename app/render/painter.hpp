// What draws a frame once its meshes are extracted: our own kernels, or OpenGL.
#pragma once

#include "render/mesh_store.hpp"

namespace inkvis {

struct Painted {
  /// Unset if nothing was traced.
  std::optional<RayReport> rays;
  /// By the device's own clock.
  double milliseconds = 0;
  /// False if the frame was spoiled, and the picture is still the one before.
  bool is_whole = true;
};

class Painter {
 public:
  virtual ~Painter() = default;

  virtual MeshStore& store() = 0;
  /// Gives back the memory of the meshes, and of what drawing them takes.
  virtual void release_meshes() = 0;
  /// Whether a frame that runs out of room could leave the last picture in its place, and so need not be waited for.
  virtual bool can_spoil(const Projection& /*view*/) const { return false; }
  /// The device may still be at work when it returns. Throws TooLarge.
  virtual void paint(const Shot& shot) = 0;
  /// Waits for that frame.
  virtual Painted finish() = 0;

  /// These two are of the last frame. Colours are premultiplied, red is the lowest byte, and rows run from the bottom
  /// up.
  virtual std::vector<uint32_t> read_colours() const = 0;
  /// Along the view, of the opaque surface at a pixel within the picture.
  virtual std::optional<double> depth_at(int x, int y, const Projection& view) const = 0;
};

}  // namespace inkvis
