#include "inkvis/analysis/widen.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct FromFloat16 {
  INKVIS_HD float operator()(uint16_t bits) const {
    const uint32_t size = bits & 0x7fffU, moved = size << 13;
    // Below the normal numbers it counts steps. Those beyond the finite ones get float32's highest exponent.
    const float value = size < 0x400 ? static_cast<float>(size) * 0x1p-24F
                                     : reinterpret_bits<float>(moved + ((size < 0x7c00 ? 112U : 224U) << 23));
    return bits > size ? -value : value;
  }
};

struct FromBfloat16 {
  INKVIS_HD float operator()(uint16_t bits) const { return reinterpret_bits<float>(uint32_t{bits} << 16); }
};

struct FromInteger {
  template <class T>
  INKVIS_HD double operator()(T value) const {
    return static_cast<double>(value);
  }
};

template <class From, class To, class Convert>
struct WidenSample {
  const From* from;
  To* to;
  INKVIS_HD void operator()(uint64_t i) const { to[i] = Convert{}(from[i]); }
};

template <class From, class Convert>
Array widen_with(Device& device, const Array& packed) {
  using To = decltype(Convert{}(From{}));
  const uint64_t count = sample_count(packed.extent);
  Buffer out(count * sizeof(To), device.memory());
  for_each(device, "widen", count, WidenSample<From, To, Convert>{static_cast<const From*>(packed.data), out.as<To>()});
  device.wait();
  return Array::owning(std::move(out), std::is_same_v<To, float> ? SampleType::float32 : SampleType::float64,
                       packed.extent, packed.device);
}

}  // namespace

Array widened(Device& device, const Array& packed, ForeignType type) {
  switch (type) {
    case ForeignType::float16: return widen_with<uint16_t, FromFloat16>(device, packed);
    case ForeignType::bfloat16: return widen_with<uint16_t, FromBfloat16>(device, packed);
    case ForeignType::int64: return widen_with<int64_t, FromInteger>(device, packed);
    case ForeignType::uint64: break;
  }
  return widen_with<uint64_t, FromInteger>(device, packed);
}

}  // namespace inkvis
