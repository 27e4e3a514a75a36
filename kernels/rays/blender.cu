#include "inkvis/rays/blender.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/rays/joint_marcher.hpp"
#include "inkvis/rays/stored_sampler.hpp"

#ifdef __CUDACC__
#include "inkvis/rays/texture_copy.hpp"
#endif

namespace inkvis {
namespace {

using namespace rays;

/// Stands in for a JointMarcher where there is no volume.
struct NoMarcher {
  struct State {};
  INKVIS_HD void start(const Frame& /*frame*/, uint32_t /*id*/, State& /*state*/) const {}
  INKVIS_HD void advance(const Frame& /*frame*/, float /*limit*/, State& /*state*/, Colour& /*sum*/) const {}
};

/// The clip plane's depth, which is a ratio of two linear functions of the pixel's middle.
struct PlaneDepth {
  /// Those of one pixel. Empty without a plane.
  struct Range {
    float middle, reach;
  };

  Float3 above, below{0, 0, 1};

  static PlaneDepth of(const RayRequest& view) {
    if (!view.clip) return {};
    const RayCamera& camera = view.camera;
    const Double3 normal = normalized(view.clip->normal);
    const double right = dot(normal, camera.right), up = dot(normal, camera.up);
    const Double3 aside{
        2 * right * camera.part_size[0] / view.width, 2 * up * camera.part_size[1] / view.height,
        right * (camera.part_centre[0] - camera.part_size[0]) + up * (camera.part_centre[1] - camera.part_size[1])};
    const Double3 away{0, 0, dot(normal, view.clip->point - camera.position)}, ahead{0, 0, dot(normal, camera.forward)};
    if (camera.orthographic) return {(away - aside).as<float>(), ahead.as<float>()};
    return {away.as<float>(), (ahead + aside).as<float>()};
  }

  INKVIS_HD Range range_in(Frame::Pixel at) const {
    const Float3 place{static_cast<float>(at.x) + 0.5F, static_cast<float>(at.y) + 0.5F, 1};
    const float facing = dot(below, place);
    // No cut is seen from the side that is kept.
    if (!(facing < 0)) return {0, -1};
    const float depth = dot(above, place) / facing;
    const Float3 slope = (above - below * depth) / facing;
    return {depth, 0.55F * (std::fabs(slope.x) + std::fabs(slope.y)) + 1e-4F * depth};
  }
};

template <class Marcher>
struct BlendPixel {
  static constexpr int kBlocks = std::is_same_v<Marcher, NoMarcher> ? 12 : 5;
  Frame frame;
  const BlendedFilm* films;
  int film_count;
  PlaneDepth clip;
  Marcher marcher;

  /// The next surface of one film, whose sheets are followed by its opaque surface.
  struct Cursor {
    float depth;
    /// The light that those before it let through.
    float clear;
    uint8_t passed, sheets;

    /// Each film has the cut's depth at another point of the pixel. Made equal, they leave it to the films' order.
    INKVIS_HD void read_depth(const BlendedFilm& blended, size_t pixel, PlaneDepth::Range cut) {
      const Film& film = blended.film;
      depth = passed < sheets    ? film.sheets.depths[passed * film.pixels() + pixel]
              : passed == sheets ? film.depths[pixel]
                                 : INFINITY;
      if (std::fabs(depth - cut.middle) <= cut.reach && blended.has_cut) depth = cut.middle - cut.reach;
    }
  };

  INKVIS_HD void operator()(uint64_t number) const {
    const auto id = static_cast<uint32_t>(number);
    const Frame::Pixel at = frame.pixel_of(id);
    if (!frame.shows(at)) return;
    const auto pixel = static_cast<size_t>(frame.place_of(at));
    Cursor cursors[kMostBlendedFilms];
    const PlaneDepth::Range cut = clip.range_in(at);
    float opaque_depth = INFINITY;
    for (int i = 0; i < film_count; ++i) {
      const Film& film = films[i].film;
      opaque_depth = lesser(opaque_depth, film.depths[pixel]);
      Cursor first{0, 1, 0, film.sheets.counts != nullptr ? film.sheets.counts[pixel] : uint8_t{0}};
      first.read_depth(films[i], pixel, cut);
      cursors[i] = first;
    }
    frame.film.depths[pixel] = std::fabs(opaque_depth - cut.middle) <= cut.reach ? cut.middle : opaque_depth;
    typename Marcher::State state;
    marcher.start(frame, id, state);
    Colour sum;
    while (sum.alpha < kOpaque) {
      int nearest = -1;
      float depth = INFINITY;
      for (int i = 0; i < film_count; ++i) {
        if (cursors[i].depth < depth) depth = cursors[i].depth, nearest = i;
      }
      marcher.advance(frame, depth / frame.unit, state, sum);
      if (nearest < 0) break;
      const auto& [film, silhouettes, has_cut] = films[nearest];
      Cursor cursor = cursors[nearest];
      const bool is_opaque = cursor.passed == cursor.sheets;
      Colour colour = is_opaque ? film.colours[pixel] : film.sheets.colours[cursor.passed * film.pixels() + pixel];
      // The two loads are under way together.
      ++cursor.passed;
      cursor.read_depth(films[nearest], pixel, cut);
      if (is_opaque && silhouettes.radius > 0) colour.rgb = colour.rgb * silhouettes.light_left(film, at.x, at.y);
      // Its own film has dimmed it already, which leaves what the others take away.
      if (cursor.clear > 1e-4F) sum = sum + colour * quick_divide(1 - sum.alpha, cursor.clear);
      cursor.clear -= colour.alpha;
      cursors[nearest] = cursor;
    }
    frame.film.colours[pixel] = sum.alpha >= kOpaque ? Colour{sum.rgb / sum.alpha, 1} : sum;
  }
};

}  // namespace

void Blender::blend(const std::vector<BlendedFilm>& films, std::span<const BlendedVolume> volumes,
                    const RayRequest& view, const Film& film) {
  INKVIS_ASSERT(films.size() <= kMostBlendedFilms && volumes.size() <= kMostBlendedVolumes);
  Frame frame = RayRenderer::make_frame(view, GridSpace(volumes.empty() ? Geometry{} : *volumes[0].geometry));
  frame.film = film;
  const BlendedFilm* resident = films_.hold(films);
  const auto pixels = [&]<class Marcher>(const Marcher& marcher) {
    return BlendPixel<Marcher>{frame, resident, static_cast<int>(films.size()), PlaneDepth::of(view), marcher};
  };

  JointMarcher<StoredSampler<void, false>, kMostBlendedVolumes> marcher{};
  std::vector<const BlendedVolume*> shown;
  for (const BlendedVolume& volume : volumes) {
    const GridSpace space(*volume.geometry);
    Grid grid = volume.renderer->make_grid(volume.samples, *volume.geometry, space, volume.request);
    if (!grid.box.has_cells()) continue;
    grid.bricks = volume.index->bricks();
    grid.blocks = volume.index->blocks();
    const Frame own = RayRenderer::make_frame(view, space);
    const auto in_common = [&](Ray ray) { return Ray{ray.origin, ray.direction * (frame.unit / own.unit)}; };
    marcher.media[marcher.count++] = {grid,
                                      in_common(own.corner),
                                      in_common(own.per_x),
                                      in_common(own.per_y),
                                      volume.renderer->make_transfer(grid, volume.request.transfer),
                                      volume.request.step,
                                      voxel_of(grid),
                                      volume.request.lit,
                                      {}};
    shown.push_back(&volume);
  }
  if (shown.empty()) return for_each(device_, "blend surfaces", frame.rays, pixels(NoMarcher{}));
#ifdef __CUDACC__
  if (cuda::Queue* queue = device_.queue()) {
    for (const BlendedVolume* volume : shown) {
      if (!volume->renderer->textures_) volume->renderer->textures_ = std::make_shared<TextureCopy>(device_);
    }
    const auto lock = shown[0]->renderer->textures_->hold();
    JointMarcher<TextureSampler, kMostBlendedVolumes> textured{};
    for (int i = 0; i < marcher.count; ++i) {
      const auto& [grid, corner, per_x, per_y, transfer, step, voxel, lit, stored] = marcher.media[i];
      if (!grid.is_plain()) break;
      if (const auto sampler =
              shown[i]->renderer->textures_->sampler(grid, *shown[i]->index, transfer.bins_per_value * voxel))
        textured.media[textured.count++] = {grid, corner, per_x, per_y, transfer, step, voxel, lit, *sampler};
    }
    if (textured.count == marcher.count && marcher.count <= 2) {
      const JointMarcher<TextureSampler, 2> few{{textured.media[0], textured.media[1]}, textured.count};
      return for_each(*queue, "blend volumes", frame.rays, pixels(few));
    }
    if (textured.count == marcher.count) return for_each(*queue, "blend volumes", frame.rays, pixels(textured));
  }
#endif
  for_each(device_, "blend volumes", frame.rays, pixels(marcher));
}

}  // namespace inkvis
