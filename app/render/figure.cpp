#include "render/figure.hpp"

#include <algorithm>

#include "inkvis/core/stopwatch.hpp"
#include "render/annotations.hpp"
#include "render/captions.hpp"
#include "render/image_canvas.hpp"

namespace inkvis {
namespace {

/// In drawn pixels. A memory limit can make them smaller.
int tile_side(const Device& device, const Scene& scene) {
  constexpr int kBytesPerLayer = 128, kBytesForSheets = 161;
  const bool is_stack = scene.layers.size() > 1 || scene.first().has_labels() || scene.first().look.atoms ||
                        !scene.view.slice.planes.empty();
  double bytes_per_pixel = (is_stack ? kBytesPerLayer : 0) + (scene.view.slice.planes.empty() ? 0 : kBytesPerLayer);
  for (const Layer& layer : scene.layers) {
    const bool is_translucent =
        std::ranges::any_of(layer.surfaces, [](const Surface& one) { return one.opacity.value_or(1) < 1; });
    bytes_per_pixel += kBytesPerLayer + (is_stack && is_translucent ? kBytesForSheets : 0);
  }
  const uint64_t room = std::max(MemoryBudget::kFreeOverhead / 2, device.budget().left() / 4);
  return static_cast<int>(std::min(2048.0, std::sqrt(static_cast<double>(room) / bytes_per_pixel)));
}

/// One part of a pane, in pixels from that one's lower left.
struct Tile {
  Rect pane;
  int left, bottom, width, height;

  Tile(Rect of, int side, int number) : pane(of) {
    const int across = static_cast<int>(pane.width()), columns = divide_up(across, side);
    left = number % columns * side;
    bottom = number / columns * side;
    width = std::min(side, across - left);
    height = std::min(side, static_cast<int>(pane.height()) - bottom);
  }

  static int count(Rect pane, int side) {
    return divide_up(static_cast<int>(pane.width()), side) * divide_up(static_cast<int>(pane.height()), side);
  }

  /// It is drawn `block` times as large, with `apron` more pixels all round.
  void frame(FrameOptions& options, int block, int apron) const {
    options.width = width * block + 2 * apron;
    options.height = height * block + 2 * apron;
    RayCamera& camera = options.camera.value();
    camera.part_size[0] = static_cast<double>(options.width) / block / pane.width();
    camera.part_size[1] = static_cast<double>(options.height) / block / pane.height();
    camera.part_centre[0] = (2.0 * left + width) / pane.width() - 1;
    camera.part_centre[1] = (2.0 * bottom + height) / pane.height() - 1;
  }
};

/// Averages blocks of a premultiplied, bottom-up tile into the image. `stride` is the length of its rows.
void place_tile(const uint32_t* tile, size_t stride, int block, const Tile& place, Image& image) {
  for (int y = 0; y < place.height; ++y) {
    uint32_t* row = &image.pixels[(static_cast<size_t>(place.pane.bottom) - 1 - place.bottom - y) * image.width +
                                  static_cast<size_t>(place.pane.left) + place.left];
    for (int x = 0; x < place.width; ++x) {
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
      is_frame_(options.is_frame),
      block_(options.supersample),
      tile_side_(std::max(tile_side(renderer.device(), scene_) / block_, 1)),
      samples_(options.samples > 0 ? options.samples : finishing_samples(scene_, renderer.device())),
      image_{options.width, options.height},
      text_height_(std::max(12.0F, static_cast<float>(std::min(options.width, options.height)) / 36)),
      frame_{.line_width = static_cast<float>(block_) *
                           std::max(1.0F, static_cast<float>(std::min(options.width, options.height)) / 900),
             .allow_transparent = true} {
  if (options.is_paced) pace_.emplace(renderer.device());
  if (is_complete(scene_, contents_) || (!scene_.view.slice.alone.empty() && !scene_.view.captions.legend)) return;
  // The finished meshes will replace those that are held, and may need their memory meanwhile.
  renderer_.release_meshes();
  finishing_ = std::make_unique<Job<Contents>>(
      [&device = renderer_.device(), scene = scene_, held = contents_](Progress& progress) {
        return completed(*device.sibling(), scene, held, progress);
      });
}

float Figure::text_height_in(Rect pane) const {
  return std::clamp(std::min(pane.width(), pane.height()) / 26, 12.0F, text_height_);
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

void Figure::lay_out() {
  const View& view = scene_.view;
  image_.pixels.assign(static_cast<size_t>(image_.width) * image_.height,
                       view.transparent ? 0 : Colour{view.background, 1}.to_bytes());
  const Rect whole{0, 0, static_cast<float>(image_.width), static_cast<float>(image_.height)};
  ImageCanvas canvas(image_, whole, text_height_), small(image_, whole, std::max(12.0F, 0.7F * text_height_));
  const Rect area = Captioner(is_frame_).draw(canvas, small, scene_, contents_, ink_for(view, view.transparent));
  const Panes& panes = panes_.emplace(
      arrange_panes(view, contents_.lead().info.geometry.space, area, {std::min(area.width(), area.height()) / 3}));
  if (!panes.view) return;
  if (!panes.slices.empty()) canvas.rectangle(area, pane_rule(view.style), 1);
  tiles_ = Tile::count(*panes.view, tile_side_);
  frame_.camera = view_of(scene_, contents_, static_cast<double>(panes.view->width()) / panes.view->height());
}

bool Figure::advance_view() {
  const Rect pane = panes_.value().view.value();
  if (!is_lit_) {
    is_lit_ = renderer_.light_meshes(scene_, contents_, frame_, Pace::kFrameMilliseconds);
    if (!is_lit_) return true;
  }
  const Tile tile(pane, tile_side_, tile_);
  // A silhouette looks at the pixels round it, so those of the next tile are drawn too.
  const int apron = scene_.view.silhouettes ? frame_.silhouette_radius() : 0;
  tile.frame(frame_, block_, apron);
  const Stopwatch stopwatch;
  while (!draw_piece()) {
    if (!pace_ || stopwatch.milliseconds() > Pace::kFrameMilliseconds / 2) return true;
  }

  const size_t stride = frame_.width;
  place_tile(&renderer_.painter().read_colours()[apron * (stride + 1)], stride, block_, tile, image_);
  frame_.sample = 0;
  if (++tile_ < tiles_) return true;
  ImageCanvas canvas(image_, pane, text_height_in(pane));
  annotate(canvas, scene_, contents_, ink_for(scene_.view, scene_.view.transparent));
  return false;
}

void Figure::draw_slice(const SliceView& slice, Rect area) {
  const View& view = scene_.view;
  const RayCamera camera = slice_camera(slice, corners_of(scene_, contents_, true), view, area.width(), area.height());
  const Colour backdrop =
      view.transparent && !view.slice.alone.empty() ? Colour{} : Colour{slice_backdrop(view.style), 1};
  SlicePainter painter(renderer_.device());
  FrameOptions frame{.camera = camera, .line_width = frame_.line_width};
  for (int number = 0; number < Tile::count(area, tile_side_); ++number) {
    const Tile tile(area, tile_side_, number);
    tile.frame(frame, block_, 0);
    place_tile(develop(renderer_.device(), painter.paint(scene_, contents_, frame), backdrop).data(), frame.width,
               block_, tile, image_);
  }
  ImageCanvas canvas(image_, area, text_height_in(area));
  annotate_slice(canvas, slice, camera, scene_, contents_);
}

bool Figure::advance() {
  if (finishing_) {
    if (finishing_->ready(kMoment)) contents_ = std::exchange(finishing_, nullptr)->take();
    return true;
  }
  if (!panes_) lay_out();
  Panes& panes = panes_.value();
  if (panes.view) {
    if (!advance_view()) panes.view.reset();
  } else if (!panes.slices.empty()) {
    draw_slice(panes.slices.back().first, panes.slices.back().second);
    panes.slices.pop_back();
  }
  return panes.view || !panes.slices.empty();
}

double Figure::share() const { return (tile_ + static_cast<double>(frame_.sample) / samples_) / tiles_; }

}  // namespace inkvis
