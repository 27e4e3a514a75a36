#include "inkvis/analysis/pack.hpp"

#include <cstring>

#include "inkvis/core/error.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

/// `Word` has the sample's size. The source may be misaligned, so it is read as bytes.
template <class Word>
struct GatherSample {
  const std::byte* origin;
  Array::Strides strides;
  Extent extent;
  Word* out;

  INKVIS_HD void operator()(uint64_t i) const {
    Word word;
    memcpy(&word, origin + dot(position_of(i, extent).as<int64_t>(), strides), sizeof word);
    out[i] = word;
  }

  /// Row by row, which saves dividing for each sample.
  void run(uint64_t begin, uint64_t end) const {
    while (begin < end) {
      const Int3 first = position_of(begin, extent);
      const std::byte* from = origin + dot(first.as<int64_t>(), strides);
      const auto count = static_cast<int64_t>(lesser<uint64_t>(extent.x - first.x, end - begin));
      if (strides.x == sizeof(Word)) {
        memcpy(out + begin, from, count * sizeof(Word));
      } else {
        for (int64_t i = 0; i < count; ++i) memcpy(out + begin + i, from + i * strides.x, sizeof(Word));
      }
      begin += count;
    }
  }
};

/// Calls `run(functor)` with the functor that packs `array`, whose first sample is now at `origin`, into `out`.
template <class Run>
void with_gather(const Array& array, const std::byte* origin, const Buffer& out, Run run) {
  const auto as = [&]<class Word>(Word) {
    run(GatherSample<Word>{origin, array.strides, array.extent, out.as<Word>()});
  };
  switch (size_of(array.type)) {
    case 1: return as(uint8_t{});
    case 2: return as(uint16_t{});
    case 4: return as(uint32_t{});
    default: return as(uint64_t{});
  }
}

/// The bytes that hold an array's samples, counted from its first sample.
struct Reach {
  int64_t low = 0;
  uint64_t bytes;

  explicit Reach(const Array& array) : bytes(size_of(array.type)) {
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t across = array.strides[axis] * (array.extent[axis] - 1);
      low += lesser<int64_t>(across, 0);
      bytes += std::abs(across);
    }
  }
};

}  // namespace

Array packed_on(Device& device, const Array& array) {
  const int ordinal = device.info().ordinal;
  const bool is_there = array.device == ordinal;
  if (is_there && array.is_packed()) return array;
  if (!is_there && !device.on_gpu()) throw Error("the samples are on a GPU, so the CPU cannot work on them");

  const uint64_t count = sample_count(array.extent);
  Buffer packed(count * size_of(array.type), device.memory());
  const auto* origin = static_cast<const std::byte*>(array.data);
  const auto on_device = [&](const auto& gather) { for_each(device, "pack", count, gather); };
  if (is_there) {
    with_gather(array, origin, packed, on_device);
  } else if (array.is_packed()) {
    device.start_copy(packed.data(), origin, packed.size());
  } else if (const Reach reach(array); array.device != kHost || reach.bytes <= 2 * packed.size()) {
    const Buffer moved(reach.bytes, device.memory());
    device.start_copy(moved.data(), origin + reach.low, reach.bytes);
    with_gather(array, moved.data() - reach.low, packed, on_device);
    device.wait();
  } else {
    // A thin part of a large host array would bring all that lies between its samples along.
    const Buffer staged(packed.size());
    with_gather(array, origin, staged, [&](const auto& gather) { gather.run(0, count); });
    device.copy(packed.data(), staged.data(), packed.size());
  }
  device.wait();
  return Array::owning(std::move(packed), array.type, array.extent, ordinal);
}

}  // namespace inkvis
