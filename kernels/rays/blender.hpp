// Makes one film of several layers: their surfaces in order of depth, and their volumes sampled together between those.
#pragma once

#include <span>

#include "inkvis/film/silhouette.hpp"
#include "inkvis/rays/renderer.hpp"

namespace inkvis {

/// A layer may have two films: its surfaces, and what the clip plane cuts. Three slices and the atoms have one each.
inline constexpr size_t kMostBlendedFilms = 68;
inline constexpr size_t kMostBlendedVolumes = 6;

struct BlendedFilm {
  /// Of the picture's size, with `is_layer` set.
  Film film;
  Silhouettes silhouettes;
  /// False if what lies within a pixel of the clip plane is still behind the other films' cuts.
  bool has_cut = true;
};

struct BlendedVolume {
  /// It keeps the volume's tables and textures, so each volume has its own.
  RayRenderer* renderer;
  VolumeView samples;
  const BrickIndex* index;
  const Geometry* geometry;
  /// Of RayMode::volume, and of the picture's view.
  RayRequest request;
};

class Blender {
 public:
  explicit Blender(Device& device) : device_(device) {}

  /// Writes the rows of `view` in `film`, with the depths of the nearest opaque surfaces. Only the size, the camera,
  /// the clip plane, the rows and the sample of `view` matter. Of surfaces that coincide, as cuts do, the earlier
  /// film's is in front. On a GPU it only enqueues that.
  void blend(const std::vector<BlendedFilm>& films, std::span<const BlendedVolume> volumes, const RayRequest& view,
             const Film& film);

 private:
  Device& device_;
  ResidentTable films_{device_};
};

}  // namespace inkvis
