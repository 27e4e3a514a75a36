// An optional copy of a volume and its gradients in textures, so that a value or a gradient takes one fetch. Only nvcc
// compiles this.
#pragma once

#include <functional>

#include "inkvis/core/cuda.hpp"
#include "inkvis/device/device.hpp"
#include "inkvis/rays/grid.hpp"

namespace inkvis::rays {

/// Stands in for a StoredSampler of a plain grid. The hardware places a sample to 1/256 of a voxel.
struct TextureSampler {
  static constexpr bool kIsPlain = true;
  static constexpr bool kHasTextures = true;

  cudaTextureObject_t values, gradients;
  float gradient_unit;

  /// A texel's centre lies half a step from its corner.
  INKVIS_HD static Ray shifted(const Ray& ray) { return {ray.origin + Float3{0.5F, 0.5F, 0.5F}, ray.direction}; }

  INKVIS_HD float value(const Grid& /*grid*/, Float3 point) const { return fetch<float>(values, point); }

  INKVIS_HD Float3 gradient(const Grid& /*grid*/, Float3 point, float /*weight*/, float scale) const {
    const auto stored = fetch<float4>(gradients, point);
    return Float3{stored.x, stored.y, stored.z} * (gradient_unit * scale);
  }

  /// The host's version exists only because kernels' bodies are compiled for it too.
  template <class Texel>
  INKVIS_HD static Texel fetch([[maybe_unused]] cudaTextureObject_t texture, [[maybe_unused]] Float3 point) {
#ifdef __CUDA_ARCH__
    return tex3D<Texel>(texture, point.x, point.y, point.z);
#else
    return {};
#endif
  }
};

/// It takes 12 bytes a sample, on loan from the budget.
class TextureCopy {
 public:
  explicit TextureCopy(Device& device);
  ~TextureCopy();

  /// Keeps all the copies on this device from being recalled. Hold it to get a sampler and to enqueue what reads that,
  /// and allocate nothing meanwhile.
  std::unique_lock<std::mutex> hold() const { return loan_.hold(); }

  /// Unset unless there is a copy, or room to make one. Gradients times `steepness` are held well from a thousandth
  /// upward.
  ///
  /// A volume is copied only when it is asked for again, so that steps of a series that show once are not.
  std::optional<TextureSampler> sampler(const Grid& grid, const BrickIndex& index, float steepness);

 private:
  class Texture;

  /// All that the contents depend on.
  struct Key {
    uint64_t serial = 0;
    double centre = 0;
    Float3 from_world[3];
    float gradient_unit = 0;

    bool operator==(const Key&) const = default;
  };

  bool allocate(Extent extent);
  void fill(const Grid& grid, float gradient_unit);

  Device& device_;
  Extent extent_;
  std::unique_ptr<Texture> values_, gradients_;
  Key held_;
  uint64_t last_serial_ = 0;
  /// Last, since its end frees the textures.
  Loan loan_;
};

}  // namespace inkvis::rays
