// Finished pictures of any size.
#pragma once

#include "render/renderer.hpp"

namespace inkvis {

/// Rows run from the top down. sRGB, not premultiplied; red is the lowest byte.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<uint32_t> pixels;
};

struct FigureOptions {
  int width = 1280;
  int height = 960;
  /// Pixels drawn for each along a side.
  int supersample = 1;
  /// Of traced pictures; 0 lets the back end's speed decide.
  int samples = 0;
  /// Saves smoothing and simplifying again, if it is of the scene.
  std::shared_ptr<const Product> product;
};

inline constexpr int kMaxFigureSide = 32768;

/// Enough samples for the picture to look finished on this back end.
int finishing_samples(const Look& look, const Backend& backend);

/// The smoothed and simplified surfaces, if the picture needs them: `known`, or else made now.
std::shared_ptr<const Product> finished_product(Renderer& renderer, const Scene& scene, const SharedDataset& dataset,
                                                const std::shared_ptr<const Product>& known);

/// Draws in tiles, with the scale bar and legend. `scene` is settled.
Image draw_figure(Renderer& renderer, const Scene& scene, const SharedDataset& dataset, const FigureOptions& options);

void write_png(const Image& image, const std::filesystem::path& path);

}  // namespace inkvis
