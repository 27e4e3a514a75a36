#include "session/mask_refitter.hpp"

#include "scene/layers.hpp"
#include "session/layer_opener.hpp"
#include "session/mask_fit.hpp"

namespace inkvis {

bool MaskRefitter::update(Scene& scene, const Contents& contents) {
  Grids grids;
  bool has_mask = false, is_loading = false;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const Input& input = scene.layers[i].input;
    const SharedVolume& volume = contents[i].volume;
    Input grid{.file = input.file, .load = input.load, .space = input.space, .unit = input.unit};
    grid.load.time = 0;
    grid.load.image.reset();
    grids.emplace_back(std::move(grid), volume != nullptr, mean_source_of(scene, i));
    has_mask = has_mask || (volume && may_need_image(input, volume->unplaced));
    is_loading = is_loading || (volume && volume->input.load != input.load);
  }
  if (fitting_.wanted() != grids) fitting_.forget();
  if (has_mask && !is_loading && grids.size() > 1)
    fitting_.want(grids,
                  [scene, contents](Progress& progress) { return LayerOpener(scene, contents, progress).scene; });
  if (!fitting_.poll()) return false;
  bool has_changed = false;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const std::optional<ImageGrid>& image = fitting_.result().value().layers[i].input.load.image;
    has_changed = std::exchange(scene.layers[i].input.load.image, image) != image || has_changed;
  }
  return has_changed;
}

}  // namespace inkvis
