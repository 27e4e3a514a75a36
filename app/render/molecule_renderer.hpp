// Draws atoms and bonds as balls and sticks, into a film that is blended with those of the layers.
#pragma once

#include "inkvis/raster/rasteriser.hpp"
#include "inkvis/rays/blender.hpp"
#include "render/shot.hpp"

namespace inkvis {

/// Those of the drawn layers that show theirs.
std::vector<std::shared_ptr<const Molecule>> shown_molecules(const Scene& scene, const Contents& contents);

class MoleculeRenderer {
 public:
  explicit MoleculeRenderer(Device& device) : device_(device) {}

  /// There is at least one. The film holds until the next call. Throws TooLarge.
  BlendedFilm draw(const std::vector<std::shared_ptr<const Molecule>>& molecules, const View& view,
                   const FrameOptions& options);

 private:
  void build();

  Device& device_;
  Rasteriser rasteriser_{device_};
  /// What the mesh is of.
  std::vector<std::shared_ptr<const Molecule>> molecules_;
  Geometry geometry_;
  MeshSize size_;
  Buffer vertices_, indices_, colours_;
};

}  // namespace inkvis
