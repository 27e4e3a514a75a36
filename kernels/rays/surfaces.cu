// The two isosurface tracers: one kernel per picture, and a chain of kernels that hand on compacted lists of rays.
//
// The chain is after Hughes, Lim, Jones, Knoll and Spencer, "InK-Compact", 2013.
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
      trace_to_end(scene.grid, scene.bands, ray, Search::exact, state);
      if (state.is_hit()) scene.shade(id, ray, layer, state, pixel);
    }
    INKVIS_ROLLED
    for (int i = 0; kSecondary && i < 2; ++i) {
      const RayKind kind = i == 0 ? RayKind::shadow : RayKind::occlusion;
      if (!scene.needs_ray(kind, pixel)) continue;
      const Ray secondary = scene.ray_of(kind, id, pixel);
      state = scene.start(kind, secondary);
      trace_to_end(scene.grid, scene.bands, secondary, Search::any_hit, state);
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
        trace_to_end(scene.grid, scene.bands, ray_of(id), search(), state);
      } else {
        scene.shade(id, ray_of(id), layer, state, pixels[id]);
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

void RayRenderer::trace_surfaces(const Grid& grid, const Frame& frame, const RayRequest& request) {
  const SurfaceScene scene = make_scene(grid, frame, request);
  if (request.strategy.empty()) {
    report_.launches = 1;
    return timed([&] {
      if (scene.shadows || scene.occlusion)
        return for_each(device_, "trace and light", frame.rays, TracePixel<true>{scene});
      for_each(device_, "trace", frame.rays, TracePixel<false>{scene});
    });
  }

  if (!lister_ || lister_name_ != request.strategy) {
    lister_ = make_lister(device_, request.strategy, rivals_);
    lister_name_ = request.strategy;
  }
  const PassContext context{scene, states_.reserve_for<StoredState>(frame.rays),
                            pixels_.reserve_for<PixelState>(frame.rays)};
  PassChain chain(device_, *lister_, context, lists_.reserve_for<uint64_t>(3ULL * frame.rays),
                  counts_.reserve_for<uint64_t>(kMaxPasses));
  report_.queue_bytes +=
      frame.rays * (sizeof(StoredState) + sizeof(PixelState) + 3 * sizeof(uint64_t)) + lister_->prepare(frame.rays);
  auto* counted = host_counts_.reserve_for<uint64_t>(kMaxPasses);
  const int launches_before = device_.launches();
  timed([&] {
    for (const std::string_view name : chain.run()) report_.passes.push_back({name, 0});
  });
  report_.launches = device_.launches() - launches_before;
  device_.start_copy(counted, counts_.data(), report_.passes.size() * sizeof(uint64_t));
}

}  // namespace inkvis
