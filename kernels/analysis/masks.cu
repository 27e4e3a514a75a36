#include "inkvis/analysis/masks.hpp"

#include "inkvis/core/bit_grid.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct HideCellsOfWord {
  Samples<uint8_t> mask;
  Extent extent;
  /// 1 for a mask of samples, and 0 for one of cells.
  int reach;
  uint32_t* words;

  INKVIS_HD void operator()(uint64_t word) const {
    const Int3 first = position_of(word, {divide_up(extent.x, 32), extent.y, extent.z}) * Int3{32, 1, 1};
    const int cells = first.y + 1 < extent.y && first.z + 1 < extent.z ? lesser(32, extent.x - 1 - first.x) : 0;
    uint64_t gaps = 0;
    for (int row = 0; cells > 0 && row < 1 + 3 * reach; ++row) {
      const uint8_t* entries = mask.address(first + Int3{0, row & 1, row >> 1});
      for (int i = 0; i < cells + reach; ++i) gaps |= uint64_t{entries[i] == 0} << i;
    }
    words[word] = static_cast<uint32_t>((gaps | gaps >> reach) & ((uint64_t{1} << cells) - 1));
  }
};

template <class From, class To>
struct HideSample {
  const From* from;
  const uint8_t* mask;
  To* to;
  INKVIS_HD void operator()(uint64_t i) const { to[i] = mask[i] != 0 ? static_cast<To>(from[i]) : To{NAN}; }
};

}  // namespace

std::vector<uint32_t> cells_hidden_by(Device& device, const Array& mask, Extent extent) {
  const uint64_t count = BitGridView{nullptr, extent}.row_words() * extent.y * extent.z;
  const Buffer words(count * sizeof(uint32_t), device.memory());
  for_each(device, "mask: cells", count,
           HideCellsOfWord{Samples<uint8_t>({mask.data, mask.type, mask.extent, {}}), extent,
                           mask.extent == extent ? 1 : 0, words.as<uint32_t>()});
  return device.download(words.as<uint32_t>(), count);
}

Array with_nan_outside(Device& device, const Array& packed, const Array& mask) {
  return visit_type(packed.type, [&]<class From>(From) {
    constexpr bool kIsNarrow = sizeof(From) <= 2 || std::is_same_v<From, float>;
    using To = std::conditional_t<kIsNarrow, float, double>;
    const uint64_t count = sample_count(packed.extent);
    Buffer out(count * sizeof(To), device.memory());
    for_each(device, "mask: samples", count,
             HideSample<From, To>{static_cast<const From*>(packed.data), static_cast<const uint8_t*>(mask.data),
                                  out.as<To>()});
    device.wait();
    return Array::owning(std::move(out), kIsNarrow ? SampleType::float32 : SampleType::float64, packed.extent,
                         packed.device);
  });
}

}  // namespace inkvis
