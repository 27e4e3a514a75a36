// The kernels of the multi-kernel tracer that hand on a list of rays. Each is a producer; see compaction/list.cuh.
#pragma once

#include "inkvis/rays/surface_scene.hpp"

namespace inkvis::rays {

static_assert(kMaxSurfaces < 16, "a band has four bits in StoredState");

/// A RayState between kernels. Rays themselves are not stored: making one again is cheaper than reading it.
struct alignas(16) StoredState {
  /// 20 bits for each index of the cell, then the band.
  uint64_t place;
  float t;
  /// The ray's end, with the status in its three lowest bits.
  uint32_t end;

  INKVIS_HD static StoredState of(const RayState& state) {
    const Vec3<uint64_t> cell = (state.cell.as<uint32_t>()).as<uint64_t>();
    const auto field = [](uint64_t index) { return index % kMaxAxis; };
    return {field(cell.x) | field(cell.y) << 20 | field(cell.z) << 40 | uint64_t{state.band} << 60, state.t,
            (reinterpret_bits<uint32_t>(state.end) + 7) / 8 * 8 | static_cast<uint32_t>(state.status)};
  }

  INKVIS_HD RayState restore() const {
    const auto field = [&](int shift) { return static_cast<int>((place >> shift) % kMaxAxis); };
    return {{field(0), field(20), field(40)},
            t,
            reinterpret_bits<float>(end & ~7U),
            static_cast<uint32_t>(place >> 60),
            static_cast<Status>(end & 7)};
  }
};

/// Ray numbers in the device's memory. Without `items` it stands for every ray, whatever its state.
struct RayList {
  uint64_t* items = nullptr;
  uint64_t* count = nullptr;
};

/// What every pass works on.
struct PassContext {
  SurfaceScene scene;
  StoredState* states;
  PixelState* pixels;
  RayKind kind;
  /// For camera rays, how many translucent surfaces they have passed.
  int layer;
  RayList input;

  INKVIS_HD uint64_t slots() const { return input.items != nullptr ? *input.count : scene.frame.rays; }
  INKVIS_HD uint32_t ray_in(uint64_t slot) const {
    return static_cast<uint32_t>(input.items != nullptr ? input.items[slot] : slot);
  }
  INKVIS_HD Ray ray_of(uint32_t id) const { return scene.ray_of(kind, id, pixels[id]); }
  INKVIS_HD Search search() const { return kind == RayKind::camera ? Search::exact : Search::any_hit; }
};

enum class PassKind {
  /// Starts rays, and keeps those that meet the volume.
  generate,
  /// Keeps the rays that reach a brick which may hold their hit.
  traverse,
  /// Keeps the rays that found no hit there.
  intersect,
  /// Keeps the rays with a hit to shade.
  gather_hits,
  /// Keeps the pixels with an opaque hit to light.
  gather_opaque
};

template <PassKind kPass>
struct Pass : PassContext {
  /// Cells that one `intersect` pass tests before it lets the other rays catch up.
  static constexpr int kCellBudget = 32;

  uint64_t max_slots;

  INKVIS_HD uint64_t item(uint64_t slot) const { return ray_in(slot); }

  INKVIS_HD uint32_t operator()(uint64_t slot) const {
    const uint32_t id = ray_in(slot);
    if constexpr (kPass == PassKind::gather_opaque) return pixels[id].surface != PixelState::kNothing ? 1 : 0;
    if constexpr (kPass == PassKind::gather_hits) return states[id].restore().is_hit() ? 1 : 0;
    RayState state;
    if constexpr (kPass == PassKind::generate) {
      if (kind == RayKind::camera && layer > 0) return states[id].restore().status == Status::live ? 1 : 0;
      if (kind == RayKind::camera) pixels[id] = {};
      const bool wanted =
          kind == RayKind::camera ? scene.frame.shows(scene.frame.pixel_of(id)) : scene.needs_ray(kind, pixels[id]);
      if (wanted) state = scene.start(kind, ray_of(id));
    } else {
      state = states[id].restore();
      if (state.status != Status::live) return 0;
      const Ray ray = ray_of(id);
      scene.grid.specialise([&](const Grid& grid) INKVIS_INLINE {
        const Walker walker(grid, ray);
        if constexpr (kPass == PassKind::traverse) {
          traverse(grid, scene.bands, walker, state);
        } else {
          intersect(grid, scene.bands, ray, walker, search(), kCellBudget, state);
        }
      });
    }
    states[id] = StoredState::of(state);
    return state.status == Status::live ? 1 : 0;
  }
};

/// Carries a pass through a Lister.
struct AnyPass {
  PassKind which;
  PassContext context;
  RayList output;

  template <class Visitor>
  void visit(Visitor visitor) const {
    const uint64_t rays = context.scene.frame.rays;
    switch (which) {
      case PassKind::generate: return visitor(Pass<PassKind::generate>{context, rays});
      case PassKind::traverse: return visitor(Pass<PassKind::traverse>{context, rays});
      case PassKind::intersect: return visitor(Pass<PassKind::intersect>{context, rays});
      case PassKind::gather_hits: return visitor(Pass<PassKind::gather_hits>{context, rays});
      case PassKind::gather_opaque: return visitor(Pass<PassKind::gather_opaque>{context, rays});
    }
  }
};

}  // namespace inkvis::rays
