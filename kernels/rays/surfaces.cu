// The two isosurface tracers: one kernel per picture, and a chain of kernels that hand on compacted lists of rays.
//
// The chain is after Hughes, Lim, Jones, Knoll and Spencer, "InK-Compact", 2013.
#include <algorithm>

#include "inkvis/device/for_each.hpp"
#include "inkvis/rays/pass.hpp"
#include "inkvis/rays/renderer.hpp"

namespace inkvis {
namespace {

using namespace rays;

/// Rounds of traverse and intersect. The host cannot see when rays run out without waiting, so after these, one
/// kernel takes the few that are left to their end.
constexpr int kRounds = 2;
constexpr int kMaxPasses = (SurfaceScene::kMaxLayers + 2) * (2 * kRounds + 2);

SurfaceScene make_scene(const Grid& grid, const Frame& frame, const RayRequest& request) {
  struct Edge {
    StoredLevel level;
    RaySurface surface;
  };
  std::vector<Edge> edges;
  edges.reserve(request.surfaces.size());
  for (const RaySurface& surface : request.surfaces) {
    edges.push_back({store_level(grid.volume, surface.level, surface.inside), surface});
  }
  std::stable_sort(edges.begin(), edges.end(),
                   [](const Edge& a, const Edge& b) { return a.level.crossing < b.level.crossing; });

  SurfaceScene scene{grid, frame};
  Bands& bands = scene.bands;
  bands.surfaces = edges.size();
  std::fill(std::begin(bands.edges), std::end(bands.edges), INFINITY);
  std::fill(std::begin(bands.safe), std::end(bands.safe), ValueRange{-INFINITY, INFINITY});
  std::fill(std::begin(scene.caps), std::end(scene.caps), PixelState::kNothing);
  bands.edges[0] = -INFINITY;
  bands.centre = static_cast<float>(grid.centre.value);
  bands.centre_rest = static_cast<float>(grid.centre.value - bands.centre);
  scene.layers = 1;
  for (size_t i = 0; i < edges.size(); ++i) {
    const auto& [level, surface] = edges[i];
    // Keeps samples on the side that the exact test puts them, even where the level rounds onto one.
    const float above_low_side = std::nextafter(static_cast<float>(level.below_cut - grid.centre.value), INFINITY);
    bands.edges[i + 1] = std::max(static_cast<float>(level.crossing - grid.centre.value), above_low_side);
    const RangeTest test(level);
    bands.safe[i].high = test.cut_down();
    bands.safe[i + 1].low = test.cut_up();
    scene.colours[i] = surface.colour;
    scene.opacities[i] = surface.opacity;
    if (surface.opacity < 1) scene.layers = SurfaceScene::kMaxLayers;
    // The innermost surface caps a band.
    for (size_t band = 0; band <= kMaxSurfaces; ++band) {
      const bool inside = (band > i) == level.inside_is_high;
      if (inside && (level.inside_is_high || scene.caps[band] == PixelState::kNothing)) scene.caps[band] = i;
    }
  }
  scene.capped = request.cap;
  scene.shadows = request.shadows && request.sample > 0;
  scene.occlusion = request.occlusion && request.sample > 0;
  scene.lift = 0.5F * std::cbrt(std::fabs(grid.to_world.determinant()));
  scene.reach = 0.12F * length(grid.to_world * grid.volume.extent.as<float>());
  return scene;
}

/// The baseline: a thread keeps its pixel from the camera to the last shadow ray.
template <bool kSecondary>
struct TracePixel {
  SurfaceScene scene;

  INKVIS_HD void operator()(uint64_t number) const {
    const auto id = static_cast<uint32_t>(number);
    if (!scene.frame.shows(scene.frame.pixel_of(id))) return;
    PixelState pixel;
    const Ray ray = scene.ray_of(RayKind::camera, id, pixel);
    RayState state = scene.start(RayKind::camera, ray);
    for (int layer = 0; state.status != Status::done; ++layer) {
      trace_to_end(scene.grid, scene.bands, ray, state);
      if (state.is_hit()) scene.shade(ray, layer, state, pixel);
    }
    INKVIS_ROLLED
    for (int i = 0; kSecondary && i < 2 && pixel.surface != PixelState::kNothing; ++i) {
      const RayKind kind = i == 0 ? RayKind::shadow : RayKind::occlusion;
      if (!(kind == RayKind::shadow ? scene.shadows : scene.occlusion)) continue;
      const Ray secondary = scene.ray_of(kind, id, pixel);
      state = scene.start(kind, secondary);
      trace_to_end(scene.grid, scene.bands, secondary, state);
      scene.note(kind, state, pixel);
    }
    scene.resolve(id, pixel);
  }
};

/// The kernels of the chain that hand on no list.
enum class Step { finish, shade, note, resolve };

template <Step kStep>
struct ForEachListed : PassContext {
  INKVIS_HD void operator()(uint64_t slot) const {
    if (slot >= slots()) return;
    const uint32_t id = ray_in(slot);
    if constexpr (kStep == Step::resolve) {
      scene.resolve(id, pixels[id]);
    } else if constexpr (kStep == Step::note) {
      scene.note(kind, states[id].restore(), pixels[id]);
    } else {
      RayState state = states[id].restore();
      if (kStep == Step::finish ? state.status != Status::live : !state.is_hit()) return;
      if constexpr (kStep == Step::finish) {
        trace_to_end(scene.grid, scene.bands, ray_of(id), state);
      } else {
        scene.shade(ray_of(id), layer, state, pixels[id]);
      }
      states[id] = StoredState::of(state);
    }
  }
};

/// Enqueues one picture's kernels. Counts never leave the device's memory on the way.
class PassChain {
 public:
  PassChain(Device& device, Lister& lister, const PassContext& context, uint64_t* lists, uint64_t* counts)
      : device_(device), lister_(lister), context_(context), lists_(lists), counts_(counts) {}

  /// Returns the name of each list whose length is in the counts.
  std::vector<std::string_view> run() {
    const SurfaceScene& scene = context_.scene;
    RayList hits;
    for (context_.layer = 0; context_.layer < scene.layers; ++context_.layer) {
      trace(RayKind::camera, "generate", hits);
      hits = pass(PassKind::gather_hits, "hits", {}, hit);
      step<Step::shade>("shade", hits);
    }
    if (scene.layers > 1 && (scene.shadows || scene.occlusion)) hits = pass(PassKind::gather_opaque, "opaque", {}, hit);
    if (scene.shadows) light(RayKind::shadow, "shadow", hits);
    if (scene.occlusion) light(RayKind::occlusion, "occlusion", hits);
    step<Step::resolve>("resolve", {});
    return names_;
  }

 private:
  enum List { travelling, arrived, hit };

  void trace(RayKind kind, const char* name, RayList from) {
    context_.kind = kind;
    RayList live = pass(PassKind::generate, name, from, travelling);
    for (int round = 0; round < kRounds; ++round) {
      live = pass(PassKind::traverse, "traverse", live, arrived);
      live = pass(PassKind::intersect, "intersect", live, travelling);
    }
    step<Step::finish>("finish", live);
  }

  void light(RayKind kind, const char* name, RayList hits) {
    trace(kind, name, hits);
    step<Step::note>("light", hits);
  }

  RayList pass(PassKind which, const char* name, RayList input, List into) {
    context_.input = input;
    const RayList output{lists_ + uint64_t{context_.scene.frame.rays} * into, counts_ + names_.size()};
    if (!lister_.run({which, context_, output})) return {};
    names_.emplace_back(name);
    return output;
  }

  template <Step kStep>
  void step(const char* name, RayList input) {
    context_.input = input;
    for_each(device_, name, context_.scene.frame.rays, ForEachListed<kStep>{context_});
  }

  Device& device_;
  Lister& lister_;
  PassContext context_;
  uint64_t* lists_;
  uint64_t* counts_;
  std::vector<std::string_view> names_;
};

}  // namespace

void RayRenderer::trace_surfaces(const Grid& grid, const Frame& frame, const RayRequest& request, RayReport& report) {
  const SurfaceScene scene = make_scene(grid, frame, request);
  if (request.strategy.empty()) {
    report.launches = 1;
    report.milliseconds = device_.milliseconds([&] {
      if (scene.shadows || scene.occlusion)
        return for_each(device_, "trace and light", frame.rays, TracePixel<true>{scene});
      for_each(device_, "trace", frame.rays, TracePixel<false>{scene});
    });
    return;
  }

  if (!lister_ || lister_name_ != request.strategy) {
    lister_ = make_lister(device_, request.strategy, rivals_);
    lister_name_ = request.strategy;
  }
  const PassContext context{scene, states_.reserve_for<StoredState>(frame.rays),
                            pixels_.reserve_for<PixelState>(frame.rays)};
  PassChain chain(device_, *lister_, context, lists_.reserve_for<uint64_t>(3ULL * frame.rays),
                  counts_.reserve_for<uint64_t>(kMaxPasses));
  report.queue_bytes +=
      frame.rays * (sizeof(StoredState) + sizeof(PixelState) + 3 * sizeof(uint64_t)) + lister_->prepare(frame.rays);
  std::vector<std::string_view> names;
  const int launches_before = device_.launches();
  report.milliseconds = device_.milliseconds([&] { names = chain.run(); });
  report.launches = device_.launches() - launches_before;
  const std::vector<uint64_t> counts = device_.download(counts_.as<uint64_t>(), names.size());
  for (size_t i = 0; i < names.size(); ++i) report.passes.push_back({names[i], counts[i]});
}

}  // namespace inkvis
