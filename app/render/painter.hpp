// What draws a frame once its meshes are extracted: our own kernels, or OpenGL.
#pragma once

#include "inkvis/film/colour.hpp"
#include "inkvis/rays/request.hpp"
#include "render/mesh_store.hpp"
#include "render/projection.hpp"

namespace inkvis {

inline int coarsened(int pixels, double coarseness) { return static_cast<int>(std::ceil(pixels / coarseness)); }

struct RayRows {
  int first;
  int count;
};

struct FrameOptions {
  int width = 0;
  int height = 0;
  /// Unset: the scene's camera over the whole picture.
  std::optional<RayCamera> camera;
  /// Sample 0 starts the picture again. Later ones refine what is traced in it, and must be of the same view.
  int sample = 0;
  /// Rays are traced for one pixel in so many along each side.
  double coarseness = 1;
  /// In pixels.
  float line_width = 1;
  /// Whether the scene's transparent background applies.
  bool allow_transparent = false;
  /// Shown in place of the raw surfaces, if it was made from this layer.
  SharedSurfaceSet surface_set;
  /// Whether it may be timed, and be drawn by the other painter as a trial. The parts of a figure must all look alike.
  bool is_live = false;
  /// Set to trace only so many rows of a sample, for a view that has been drawn already. Pieces go from the bottom up,
  /// and the picture changes with the last.
  std::optional<RayRows> piece;

  bool continues() const { return sample > 0 || piece; }
  bool ends_sample() const { return !piece || piece->first + piece->count >= height; }
};

/// One frame, and what both painters make of it alike.
struct Shot {
  /// An edge of the crop box, with its ends in projection space and in front of the near plane.
  struct Edge {
    Double3 from, to;
    /// Of everything in the box.
    bool in_front;
  };

  static constexpr Colour kOutlineColour{{0.26F, 0.285F, 0.33F}, 0.5F};

  /// It has its defaults resolved.
  const Scene& scene;
  const Volume& volume;
  const FrameOptions& options;
  Projection view;
  /// Whether the store's surfaces are shown, and whether the last frame showed the same ones from the same place.
  bool has_meshes;
  bool has_same_meshes;

  Colour background() const;
  std::vector<Edge> outline() const;
  /// Unset if nothing is traced.
  std::optional<RayRequest> rays(const Device& device) const;
};

class Painter {
 public:
  virtual ~Painter() = default;

  virtual MeshStore& store() = 0;
  /// Gives back the memory of the meshes, and of what drawing them takes.
  virtual void release_meshes() = 0;
  /// Returns the rays' report, if there were any. The device may still be at work. Throws TooLarge.
  virtual std::optional<RayReport> paint(const Shot& shot) = 0;
  virtual void wait() = 0;

  /// These two are of the last frame. Colours are premultiplied, red is the lowest byte, and rows run from the bottom
  /// up.
  virtual std::vector<uint32_t> read_colours() const = 0;
  /// Along the view, of the opaque surface at a pixel within the picture.
  virtual std::optional<double> depth_at(int x, int y, const Projection& view) const = 0;
};

inline constexpr int kColourMapSteps = 256;
/// The colours at the middles of so many equal steps along a colour map.
std::vector<Float3> tabulate_colour_map(std::string_view name);

}  // namespace inkvis
