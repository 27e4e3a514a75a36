#include "render/figure.hpp"

#include <algorithm>

#include "inkvis/core/stopwatch.hpp"
#include "render/image_canvas.hpp"
#include "render/slice_column.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

/// In drawn pixels. A memory limit can make them smaller.
int tile_side(const Device& device) {
  constexpr uint64_t kMostBytesPerPixel = 128;
  const uint64_t room = std::max(MemoryBudget::kFreeOverhead / 2, device.budget().left() / 4);
  return static_cast<int>(std::min(2048.0, std::sqrt(static_cast<double>(room) / kMostBytesPerPixel)));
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
  const Look& look = scene.first().look;
  const bool noisy =
      look.mode != Mode::volume && look.mode != Mode::mip && (scene.view.shadows || scene.view.occlusion);
  return device.on_gpu() ? (noisy ? 96 : 12) : (noisy ? 12 : 1);
}

Figure::Figure(Renderer& renderer, Scene scene, SharedVolume volume, const FigureOptions& options,
               const SharedSurfaceSet& surface_set)
    : renderer_(renderer),
      scene_(std::move(scene)),
      volume_(std::move(volume)),
      block_(options.supersample),
      tile_side_(std::max(tile_side(renderer.device()) / block_, 1)),
      samples_(options.samples > 0 ? options.samples : finishing_samples(scene_, renderer.device())),
      slices_width_(scene_.view.slices ? slice_column_width(options.width, options.height) : 0),
      image_{options.width - slices_width_, options.height,
             std::vector<uint32_t>(static_cast<size_t>(options.width - slices_width_) * options.height)},
      columns_(divide_up(image_.width, tile_side_)),
      tiles_(columns_ * divide_up(options.height, tile_side_)),
      frame_{.camera = view_of(scene_, *volume_, static_cast<double>(image_.width) / options.height),
             .line_width = static_cast<float>(block_) *
                           std::max(1.0F, static_cast<float>(std::min(options.width, options.height)) / 900),
             .allow_transparent = true} {
  if (options.is_paced) pace_.emplace(renderer.device());
  if (!scene_.first().is_drawn_finished() || !scene_.first().look.shows_meshes() || volume_->overview_bin > 1) return;
  if (surface_set && is_of(*surface_set, scene_.first())) {
    frame_.surface_set = surface_set;
    return;
  }
  // The finished meshes will replace those that are held, and may need their memory meanwhile.
  renderer_.release_meshes();
  finishing_ = std::make_unique<Job<SharedSurfaceSet>>([this](Progress& progress) {
    const std::unique_ptr<Device> device = renderer_.device().sibling();
    return std::make_shared<const SurfaceSet>(
        make_surfaces(*device, volume_, scene_.first().extraction(),
                      {export_options(scene_, *device, Measuring::none).measuring}, progress));
  });
}

bool Figure::draw_piece() {
  if (pace_) frame_.piece = {rows_, pace_->rows(frame_.width, frame_.height - rows_)};
  renderer_.draw(scene_, volume_, frame_);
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
    if (finishing_->ready(kMoment)) frame_.surface_set = std::exchange(finishing_, nullptr)->take();
    return true;
  }
  if (!is_lit_) {
    is_lit_ = renderer_.light_meshes(scene_, volume_, frame_, Pace::kFrameMilliseconds);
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
  annotate(canvas, scene_, *volume_, scene_.view.transparent, frame_.surface_set.get());
  if (slices_width_ > 0) image_ = with_slice_column(image_, slices_width_, renderer_.device(), scene_, *volume_);
  return false;
}

double Figure::share() const { return (tile_ + static_cast<double>(frame_.sample) / samples_) / tiles_; }

}  // namespace inkvis
