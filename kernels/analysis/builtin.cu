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

/// A promise that spares a GPU's sine and cosine their float64 branch for huge angles.
INKVIS_HD float few_turns(float angle) {
#ifdef __CUDA_ARCH__
  __builtin_assume(std::fabs(angle) < 1000.0F);
#endif
  return angle;
}

INKVIS_HD float sine(float angle) { return std::sin(few_turns(angle)); }
INKVIS_HD float cosine(float angle) { return std::cos(few_turns(angle)); }

/// The Gaussian cores of `strands` filaments that wind round an axis, at `offset` from it.
INKVIS_HD float braid(float u, float v, float offset, float phase, int strands, float core) {
  const float sector = 2 * kPi / static_cast<float>(strands);
  const float radius = std::sqrt(u * u + v * v);
  float angle = std::atan2(v, u) - phase;
  angle -= sector * std::floor(angle / sector);
  const auto strand = [&](float away) {
    return std::exp(-(radius * radius + offset * offset - 2 * radius * offset * cosine(away)) / (core * core));
  };
  return strand(angle) + strand(sector - angle);
}

/// `p` runs from -1 to 1, as in the next two.
INKVIS_HD float vortex(Float3 p) {
  const float around = std::atan2(p.y, p.x);
  const float u = std::sqrt(p.x * p.x + p.y * p.y) - 0.62F;
  const float v = p.z + 0.1F - 0.06F * sine(3 * around);
  const float ring = braid(u, v, 0.115F, 5 * around / 3, 3, 0.075F);
  const float sheath = 0.72F * braid(u, v, 0.27F, -10 * around / 5, 5, 0.032F);
  const float taper = greater(1 - p.z * p.z * p.z * p.z * 1.15F, 0.0F);
  const float jet = taper * braid(p.x, p.y, 0.085F + 0.3F * (p.z + 0.1F) * (p.z + 0.1F), 4.5F * p.z, 4, 0.05F);
  return 1 - std::exp(-1.6F * (ring + sheath + jet));
}

INKVIS_HD float sphere(Float3 p) { return 1 - length(p) / std::numbers::sqrt3_v<float>; }

/// Marschner and Lobb, "An Evaluation of Reconstruction Filters for Volume Rendering", 1994.
INKVIS_HD float marschner_lobb(Float3 p) {
  const float ripple = cosine(12 * kPi * cosine(kPi * std::sqrt(p.x * p.x + p.y * p.y) / 2));
  return (1 - sine(kPi * p.z / 2) + 0.25F * (1 + ripple)) / 2.5F;
}

/// Every field but the gyroid.
INKVIS_HD float value_of(Field field, Extent extent, uint64_t index) {
  if (field == Field::noise) return static_cast<float>(static_cast<uint32_t>(scramble(index) >> 40)) * 0x1p-24F;
  const Int3 at = position_of(index, extent);
  const auto centred = [](int i, int size) { return size > 1 ? 2.0F * i / (size - 1) - 1 : 0.0F; };
  const Float3 p{centred(at.x, extent.x), centred(at.y, extent.y), centred(at.z, extent.z)};
  const float value = field == Field::vortex ? vortex(p) : field == Field::sphere ? sphere(p) : marschner_lobb(p);
  return clamped(value, 0.0F, 1.0F);
}

/// The gyroid's angle at an index. Made on the host, so both back ends get the same bits.
template <class Number>
struct Wave {
  Number sine, cosine;
};

struct FieldSamples {
  Field field;
  Extent extent;
  /// The full scale of an integer type, and 0 for the others.
  uint32_t top;
  size_t sample_bytes;
  void* samples;

  /// `waves` has those of x, then y, then z.
  template <class Number>
  INKVIS_HD Vec3<Wave<Number>> waves_at(const Wave<Number>* waves, uint64_t index) const {
    const Int3 at = position_of(index, extent);
    return {waves[at.x], waves[extent.x + at.y], waves[extent.x + extent.y + at.z]};
  }

  INKVIS_HD void store(uint64_t index, uint32_t bits) const {
    if (sample_bytes == 1) static_cast<uint8_t*>(samples)[index] = static_cast<uint8_t>(bits);
    if (sample_bytes == 2) static_cast<uint16_t*>(samples)[index] = static_cast<uint16_t>(bits);
    if (sample_bytes == 4) static_cast<uint32_t*>(samples)[index] = bits;
  }
};

/// What defines the samples. It makes those of float64, and those that GenerateInFixedPoint leaves in doubt.
struct GenerateInFloat64 : FieldSamples {
  const Wave<double>* waves;
  /// Null for all samples.
  const uint64_t* list;

  INKVIS_HD double gyroid(uint64_t index) const {
    const auto [x, y, z] = waves_at(waves, index);
    return clamped((std::fma(x.sine, y.cosine, std::fma(y.sine, z.cosine, z.sine * x.cosine)) + 1.5) / 3, 0.0, 1.0);
  }

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t index = list != nullptr ? list[item] : item;
    const double value = field == Field::gyroid ? gyroid(index) : value_of(field, extent, index);
    if (sample_bytes == sizeof value) static_cast<double*>(samples)[index] = value;
    store(index, top != 0 ? static_cast<uint32_t>(value * top) : reinterpret_bits<uint32_t>(static_cast<float>(value)));
  }
};

/// Makes the same bits without float64, which most cards run at a 64th of their speed. It lists the few samples of the
/// gyroid that lie so near a step of their type that float64's own rounding decides.
struct GenerateInFixedPoint : FieldSamples {
  static constexpr int64_t kOne = int64_t{1} << 60;
  /// A wave's 1, so that the upper half of a product has kOne.
  static constexpr double kWaveOne = 0x1p62;
  /// Eight times as much as the two ways can differ by.
  static constexpr int64_t kDoubt = kOne >> 48;

  const Wave<int64_t>* waves;
  uint64_t *doubtful, *doubts;
  uint64_t room;

  INKVIS_HD static int64_t upper_half(int64_t a, int64_t b) { return static_cast<int64_t>(__int128_t{a} * b >> 64); }

  INKVIS_HD uint32_t bits_of(int64_t value) const {
    value = clamped<int64_t>(value, 0, kOne);
    if (top != 0) return static_cast<uint32_t>(upper_half(value, int64_t{top} << 4));
    return reinterpret_bits<uint32_t>(static_cast<float>(value) / kOne);
  }

  INKVIS_HD void operator()(uint64_t index) const {
    if (field != Field::gyroid) {
      const float value = value_of(field, extent, index);
      return store(index, top != 0 ? bits_of(static_cast<int64_t>(value * kOne)) : reinterpret_bits<uint32_t>(value));
    }
    const auto [x, y, z] = waves_at(waves, index);
    const int64_t sum = upper_half(x.sine, y.cosine) + upper_half(y.sine, z.cosine) + upper_half(z.sine, x.cosine);
    const int64_t value = sum / 3 + kOne / 2;
    const uint32_t bits = bits_of(value - kDoubt);
    if (bits == bits_of(value + kDoubt)) return store(index, bits);
    if (const uint64_t place = atomic_add(doubts, uint64_t{1}); place < room) doubtful[place] = index;
  }
};

}  // namespace

std::span<const FieldInfo> builtin_fields() { return kFields; }

double full_scale(SampleType type) {
  return visit_type(type,
                    []<class T>(T) { return std::is_integral_v<T> ? double{std::numeric_limits<T>::max()} : 1.0; });
}

Buffer generate_field(Device& device, Field field, Extent extent, SampleType type, double periods) {
  std::vector<Wave<double>> waves;
  std::vector<Wave<int64_t>> fixed_waves;
  const auto fixed = [](double value) { return int64_t{std::llrint(value * GenerateInFixedPoint::kWaveOne)}; };
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < extent[axis]; ++i) {
      const double angle = 2 * std::numbers::pi * periods * i / extent[axis];
      waves.push_back({std::sin(angle), std::cos(angle)});
      fixed_waves.push_back({fixed(waves.back().sine), fixed(waves.back().cosine)});
    }
  }
  const uint64_t count = sample_count(extent);
  Buffer samples(count * size_of(type), device.memory());
  const FieldSamples target{field, extent, is_integer(type) ? static_cast<uint32_t>(full_scale(type)) : 0,
                            size_of(type), samples.data()};
  // A period of a few samples puts many on the steps. Past this room, all are made again.
  const uint64_t room = std::min<uint64_t>(count / 16, 1 << 18);
  const Buffer list((room + 1) * sizeof(uint64_t), device.overhead_memory());
  auto* const doubtful = list.as<uint64_t>();
  uint64_t doubts = UINT64_MAX;
  if (type != SampleType::float64) {
    const Buffer resident = device.upload(fixed_waves);
    device.fill(doubtful + room, 0, sizeof doubts);
    for_each(device, "generate field", count,
             GenerateInFixedPoint{target, resident.as<Wave<int64_t>>(), doubtful, doubtful + room, room});
    doubts = device.download(doubtful + room, 1)[0];
  }
  const Buffer resident = device.upload(waves);
  for_each(device, "generate field in float64", doubts <= room ? doubts : count,
           GenerateInFloat64{target, resident.as<Wave<double>>(), doubts <= room ? doubtful : nullptr});
  device.wait();
  return samples;
}

}  // namespace inkvis
