#include "inkvis/analysis/builtin.hpp"

#include <numbers>
#include <vector>

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

constexpr FieldInfo kFields[] = {
    {Field::vortex, "vortex", "a vortex ring of twisting filaments around a swirling jet", 0.4},
    {Field::gyroid, "gyroid", "a triply periodic surface; the benchmark's field", 0.5},
    {Field::sphere, "sphere", "1 at the centre, falling linearly to 0 at the corners", 0.5},
    {Field::marschner_lobb, "marschner-lobb", "the 1994 test signal for reconstruction", 0.5},
    {Field::noise, "noise", "independent uniform samples; the worst case", 0.5},
};

/// The Gaussian cores of `strands` filaments that wind round an axis, at `offset` from it.
INKVIS_HD float braid(float u, float v, float offset, float phase, int strands, float core) {
  const float sector = 2 * kPi / static_cast<float>(strands);
  const float radius = std::sqrt(u * u + v * v);
  float angle = std::atan2(v, u) - phase;
  angle -= sector * std::floor(angle / sector);
  const auto strand = [&](float away) {
    return std::exp(-(radius * radius + offset * offset - 2 * radius * offset * std::cos(away)) / (core * core));
  };
  return strand(angle) + strand(sector - angle);
}

/// `p` runs from -1 to 1, as in the next two.
INKVIS_HD float vortex(Float3 p) {
  const float around = std::atan2(p.y, p.x);
  const float u = std::sqrt(p.x * p.x + p.y * p.y) - 0.62F;
  const float v = p.z + 0.1F - 0.06F * std::sin(3 * around);
  const float ring = braid(u, v, 0.115F, 5 * around / 3, 3, 0.075F);
  const float sheath = 0.72F * braid(u, v, 0.27F, -10 * around / 5, 5, 0.032F);
  const float taper = greater(1 - p.z * p.z * p.z * p.z * 1.15F, 0.0F);
  const float jet = taper * braid(p.x, p.y, 0.085F + 0.3F * (p.z + 0.1F) * (p.z + 0.1F), 4.5F * p.z, 4, 0.05F);
  return 1 - std::exp(-1.6F * (ring + sheath + jet));
}

INKVIS_HD float sphere(Float3 p) { return 1 - length(p) / std::numbers::sqrt3_v<float>; }

/// Marschner and Lobb, "An Evaluation of Reconstruction Filters for Volume Rendering", 1994.
INKVIS_HD float marschner_lobb(Float3 p) {
  const float ripple = std::cos(12 * kPi * std::cos(kPi * std::sqrt(p.x * p.x + p.y * p.y) / 2));
  return (1 - std::sin(kPi * p.z / 2) + 0.25F * (1 + ripple)) / 2.5F;
}

struct Wave {
  double sine, cosine;
};

template <class T>
struct Generate {
  Field field;
  Extent extent;
  double scale;
  /// The gyroid's angle at each index of x, then y, then z. Made on the host, so both back ends get the same bits.
  const Wave* waves;
  T* samples;

  INKVIS_HD double value(uint64_t index) const {
    if (field == Field::noise) return static_cast<double>(scramble(index) >> 40) * 0x1p-24;
    const Int3 at = position_of(index, extent);
    if (field == Field::gyroid) {
      const Wave x = waves[at.x];
      const Wave y = waves[extent.x + at.y];
      const Wave z = waves[extent.x + extent.y + at.z];
      return (std::fma(x.sine, y.cosine, std::fma(y.sine, z.cosine, z.sine * x.cosine)) + 1.5) / 3;
    }
    const auto centred = [](int i, int size) { return size > 1 ? 2.0F * i / (size - 1) - 1 : 0.0F; };
    const Float3 p{centred(at.x, extent.x), centred(at.y, extent.y), centred(at.z, extent.z)};
    return field == Field::vortex ? vortex(p) : field == Field::sphere ? sphere(p) : marschner_lobb(p);
  }

  INKVIS_HD void operator()(uint64_t index) const {
    samples[index] = static_cast<T>(clamped(value(index), 0.0, 1.0) * scale);
  }
};

}  // namespace

std::span<const FieldInfo> builtin_fields() { return kFields; }

double full_scale(SampleType type) {
  return visit_type(type,
                    []<class T>(T) { return std::is_integral_v<T> ? double{std::numeric_limits<T>::max()} : 1.0; });
}

Buffer generate_field(Device& device, Field field, Extent extent, SampleType type, double periods) {
  std::vector<Wave> waves;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < extent[axis]; ++i) {
      const double angle = 2 * std::numbers::pi * periods * i / extent[axis];
      waves.push_back({std::sin(angle), std::cos(angle)});
    }
  }
  const Buffer resident_waves = device.upload(waves);
  Buffer samples(sample_count(extent) * size_of(type), device.memory());
  visit_type(type, [&]<class T>(T) {
    for_each(device, "generate field", sample_count(extent),
             Generate<T>{field, extent, full_scale(type), resident_waves.as<Wave>(), samples.as<T>()});
  });
  device.wait();
  return samples;
}

}  // namespace inkvis
