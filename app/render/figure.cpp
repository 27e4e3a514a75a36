#include "render/figure.hpp"

#include <algorithm>

#include "inkvis/core/stopwatch.hpp"
#include "render/image_canvas.hpp"
#include "render/slice_column.hpp"

namespace inkvis {
namespace {

/// In drawn pixels. A memory limit can make them smaller.
int tile_side(const Device& device, const Scene& scene) {
  constexpr int kBytesPerLayer = 128, kBytesForSheets = 161;
  const bool is_stack = scene.layers.size() > 1 || scene.first().has_labels();
  double bytes_per_pixel = is_stack ? kBytesPerLayer : 0;
  for (const Layer& layer : scene.layers) {
    const bool is_translucent =
        std::ranges::any_of(layer.surfaces, [](const Surface& one) { return one.opacity.value_or(1) < 1; });
    bytes_per_pixel += kBytesPerLayer + (is_stack && is_translucent ? kBytesForSheets : 0);
  }
  const uint64_t room = std::max(MemoryBudget::kFreeOverhead / 2, device.budget().left() / 4);
  return static_cast<int>(std::min(2048.0, std::sqrt(static_cast<double>(room) / bytes_per_pixel)));
}

/// Averages blocks of a premultiplied, bottom-up tile into the image. `stride` is the length of its rows.
void place_tile(const uint32_t* tile, size_t stride, int block, int left, int bottom, int width, int height,
                Image& image) {
  for (int y = 0; y < height; ++y) {
    uint32_t* row = &image.pixels[static_cast<size_t>(image.height - 1 - bottom - y) * image.width + left];
    for (int x = 0; x < width; ++x) {
      if (const uint32_t only = block == 1 ? tile[y * stride + x] : 0; channel(only, 3) == 255) {
        row[x] = only;
        continue;
      }
      uint32_t sums[4] = {};
      for (int i = 0; i < block * block; ++i) {
        const uint32_t pixel = tile[(y * block + i / block) * stride + (x * block + i % block)];
        for (int c = 0; c < 4; ++c) sums[c] += channel(pixel, c);
      }
      row[x] = (sums[3] + block * block / 2) / (block * block) << 24;
      for (int c = 0; c < 3 && sums[3] != 0; ++c)
        row[x] |= std::min((sums[c] * 255 + sums[3] / 2) / sums[3], 255U) << (8 * c);
    }
  }
}

}  // namespace

int finishing_samples(const Scene& scene, const Device& device) {
  const auto any_is = [&](Mode mode) {
    return std::ranges::any_of(scene.layers, [&](const Layer& layer) { return layer.visible && layer.mode() == mode; });
  };
  // Where there are only meshes, samples are of the rays that stand in for them.
  const bool traces_surfaces = any_is(Mode::rays) || !(any_is(Mode::volume) || any_is(Mode::mip));
  const bool noisy = traces_surfaces && (scene.view.shadows || scene.view.occlusion);
  return device.on_gpu() ? (noisy ? 96 : 12) : (noisy ? 12 : 1);
}

Figure::Figure(Renderer& renderer, Scene scene, Contents contents, const FigureOptions& options)
    : renderer_(renderer),
      scene_(std::move(scene)),
      contents_(std::move(contents)),
      block_(options.supersample),
      tile_side_(std::max(tile_side(renderer.device(), scene_) / block_, 1)),
      samples_(options.samples > 0 ? options.samples : finishing_samples(scene_, renderer.device())),
      slices_width_(scene_.view.slices ? slice_column_width(options.width, options.height) : 0),
      image_{options.width - slices_width_, options.height,
             std::vector<uint32_t>(static_cast<size_t>(options.width - slices_width_) * options.height)},
      columns_(divide_up(image_.width, tile_side_)),
      tiles_(columns_ * divide_up(options.height, tile_side_)),
      frame_{.camera = view_of(scene_, contents_, static_cast<double>(image_.width) / options.height),
             .line_width = static_cast<float>(block_) *
                           std::max(1.0F, static_cast<float>(std::min(options.width, options.height)) / 900),
             .allow_transparent = true} {
  if (options.is_paced) pace_.emplace(renderer.device());
  if (is_complete(scene_, contents_)) return;
  // The finished meshes will replace those that are held, and may need their memory meanwhile.
  renderer_.release_meshes();
  finishing_ = std::make_unique<Job<Contents>>(
      [&device = renderer_.device(), scene = scene_, held = contents_](Progress& progress) {
        return completed(*device.sibling(), scene, held, progress);
      });
}

bool Figure::draw_piece() {
  if (pace_) frame_.piece = {rows_, pace_->rows(frame_.width, frame_.height - rows_)};
  renderer_.draw(scene_, contents_, frame_);
  const std::optional<RayReport>& rays = renderer_.status().rays;
  if (!rays) return true;
  if (pace_)
    pace_->record_piece(rays->milliseconds, static_cast<double>(frame_.width) * frame_.piece->count,
                        frame_.ends_sample());
  rows_ = frame_.ends_sample() ? 0 : rows_ + frame_.piece->count;
  return rows_ == 0 && ++frame_.sample == samples_;
}

bool Figure::advance() {
  if (finishing_) {
    if (finishing_->ready(kMoment)) contents_ = std::exchange(finishing_, nullptr)->take();
    return true;
  }
  if (!is_lit_) {
    is_lit_ = renderer_.light_meshes(scene_, contents_, frame_, Pace::kFrameMilliseconds);
    if (!is_lit_) return true;
  }
  const int left = tile_ % columns_ * tile_side_;
  const int bottom = tile_ / columns_ * tile_side_;
  const int across = std::min(tile_side_, image_.width - left);
  const int up = std::min(tile_side_, image_.height - bottom);
  // A silhouette looks at the pixels round it, so those of the next tile are drawn too.
  const int apron = scene_.view.silhouettes ? frame_.silhouette_radius() : 0;
  frame_.width = across * block_ + 2 * apron;
  frame_.height = up * block_ + 2 * apron;
  frame_.camera->part_size[0] = static_cast<double>(frame_.width) / block_ / image_.width;
  frame_.camera->part_size[1] = static_cast<double>(frame_.height) / block_ / image_.height;
  frame_.camera->part_centre[0] = (2.0 * left + across) / image_.width - 1;
  frame_.camera->part_centre[1] = (2.0 * bottom + up) / image_.height - 1;
  const Stopwatch stopwatch;
  while (!draw_piece()) {
    if (!pace_ || stopwatch.milliseconds() > Pace::kFrameMilliseconds / 2) return true;
  }

  const size_t stride = frame_.width;
  place_tile(&renderer_.painter().read_colours()[apron * (stride + 1)], stride, block_, left, bottom, across, up,
             image_);
  frame_.sample = 0;
  if (++tile_ < tiles_) return true;
  ImageCanvas canvas(image_);
  annotate(canvas, scene_, contents_, scene_.view.transparent);
  if (slices_width_ > 0) image_ = with_slice_column(image_, slices_width_, renderer_.device(), scene_, contents_);
  return false;
}

double Figure::share() const { return (tile_ + static_cast<double>(frame_.sample) / samples_) / tiles_; }

}  // namespace inkvis
