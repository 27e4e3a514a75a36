// The last step of a picture: averages its films, lays them over each other, tone-maps them, and rounds to bytes.
#pragma once

#include "inkvis/film/silhouette.hpp"

namespace inkvis {

/// In pixels from the lower left. It lies either behind or in front of everything else.
struct ScreenLine {
  float from_x, from_y, to_x, to_y;
  bool in_front;
};

struct Composition {
  static constexpr size_t kMaxLines = 12;

  int width = 0;
  int height = 0;
  /// Like the lines' colour, it is sRGB, and is blended as a viewer would blend a picture that was saved without it.
  Colour background;
  /// Either may be empty. The first has the picture's size, and the second is stretched over it.
  Film meshes;
  Film traced;
  std::vector<ScreenLine> lines;
  Colour line_colour;
  /// In pixels.
  float line_width = 1;
  /// Of the meshes if there are any, and otherwise of what was traced. That film needs normals and ids.
  Silhouettes silhouettes;
};

class Compositor {
 public:
  explicit Compositor(Device& device) : device_(device) {}

  /// Writes premultiplied sRGB bytes, from the bottom row up, or leaves them all as they are if the meshes' film is
  /// spoiled. On a GPU it only enqueues that.
  void compose(const Composition& composition, uint32_t* picture);

 private:
  Device& device_;
  Buffer tile_lines_{device_.overhead_memory()};
};

/// Those bytes for one film, on the host.
std::vector<uint32_t> develop(Device& device, const Film& film, Colour background = {});

/// Enqueues what a pass that meets nothing would write.
void clear(Device& device, const Film& film);

}  // namespace inkvis
