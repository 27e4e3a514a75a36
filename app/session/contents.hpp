// What a scene's layers are drawn from.
#pragma once

#include "engine/label_set.hpp"
#include "engine/surface_set.hpp"
#include "scene/camera.hpp"

namespace inkvis {

/// Any part may be null. Without a volume, the layer is not drawn.
struct LayerContents {
  SharedVolume volume;
  /// Shown in place of the raw surfaces, if it was made from the layer.
  SharedSurfaceSet surfaces;
  /// Of a label map on the volume's grid. Without it, the labels show only in slices.
  SharedLabelSet labels;
  /// Finer samples round the slices across each grid axis.
  std::array<SharedVolume, 3> sections;
};

/// One entry for each layer, of which at least one has a volume.
class Contents : public std::vector<LayerContents> {
 public:
  using vector::vector;
  /// For a scene of one layer.
  template <class AnyConst>
  Contents(std::shared_ptr<AnyConst> volume) : vector{LayerContents{std::move(volume)}} {}

  /// The first one, whose space and unit all share.
  const Volume& lead() const;
  /// Those of the layer that has most.
  int steps() const;
  /// All that the volumes were read from.
  std::vector<std::string> files() const;
};

/// Tells whether contents are the same as before, without keeping them alive.
class SeenContents {
 public:
  SeenContents() = default;
  explicit SeenContents(const Contents& contents);
  bool operator==(const SeenContents& other) const;

 private:
  std::vector<std::weak_ptr<const void>> parts_;
};

/// Those that are visible and have a volume.
std::vector<size_t> drawn_layers(const Scene& scene, const Contents& contents);
/// A box round the drawn layers, or round all if none is drawn. For one layer it is that one's own.
BoxCorners corners_of(const Scene& scene, const Contents& contents, bool within_crop_boxes);
RayCamera view_of(const Scene& scene, const Contents& contents, double aspect);

/// Moves each layer that has steps to that one, or to its last.
void set_time(Scene& scene, const Contents& contents, int step);
int time_of(const Scene& scene, const Contents& contents);
/// As `link_layers` does, by the layers' volumes.
void link_layers(Scene& scene, const Contents& contents);

/// Whether the drawn layers have the surface sets and the label sets that their pictures are of.
bool is_complete(const Scene& scene, const Contents& contents);
/// Makes those. Throws Error, TooLarge or Cancelled.
Contents completed(Device& device, const Scene& scene, Contents contents, Progress& progress);

}  // namespace inkvis
