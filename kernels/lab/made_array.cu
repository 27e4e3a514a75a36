#include "inkvis/lab/made_array.hpp"

#include <algorithm>
#include <numeric>

#include "inkvis/core/error.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis::lab {
namespace {

constexpr uint64_t kStretch = 256;

/// Elements as bytes, so that one set of kernels serves every width.
struct Elements {
  const uint8_t* bytes;
  uint32_t width;

  INKVIS_HD bool is_odd(uint64_t i) const { return (bytes[i * width] & 1) != 0; }

  INKVIS_HD uint64_t hash(uint64_t i) const {
    uint64_t folded = 0;
    for (uint32_t k = 0; k < width; ++k) folded = folded * 257 + bytes[i * width + k];
    return scramble(folded);
  }

  /// The sum of this is the same for the same kept elements, in any order.
  INKVIS_HD uint64_t operator()(uint64_t i) const { return is_odd(i) ? hash(i) : 0; }
};

struct MakeElement {
  uint8_t* bytes;
  ArrayRecipe recipe;

  INKVIS_HD void operator()(uint64_t i) const {
    const bool keep = static_cast<double>(scramble(i / recipe.cluster) >> 11) < recipe.share * 0x1p53;
    const uint64_t value[2] = {scramble(~i) << 1 | (keep ? 1 : 0), i};
    for (uint32_t k = 0; k < recipe.width; ++k)
      bytes[i * recipe.width + k] = static_cast<uint8_t>(value[k / 8] >> k % 8 * 8);
  }
};

struct CountStretch {
  Elements input;
  uint64_t size;
  uint32_t* counts;

  INKVIS_HD void operator()(uint64_t stretch) const {
    uint32_t count = 0;
    for (uint64_t i = stretch * kStretch; i < lesser(size, (stretch + 1) * kStretch); ++i)
      count += input.is_odd(i) ? 1 : 0;
    counts[stretch] = count;
  }
};

struct CountMisplaced {
  Elements input;
  Elements output;
  uint64_t size;
  const uint32_t* starts;

  INKVIS_HD uint64_t operator()(uint64_t stretch) const {
    uint64_t place = starts[stretch];
    uint64_t misplaced = 0;
    for (uint64_t i = stretch * kStretch; i < lesser(size, (stretch + 1) * kStretch); ++i) {
      if (input.is_odd(i) && input.hash(i) != output.hash(place++)) ++misplaced;
    }
    return misplaced;
  }
};

/// With its padding. Throws if there can be no such array.
uint64_t array_bytes(const ArrayRecipe& recipe) {
  if (recipe.size > kMaxArrayElements)
    throw Error("an array has at most " + std::to_string(kMaxArrayElements) + " elements");
  if (std::ranges::count(kElementWidths, recipe.width) == 0) throw Error("an element has 1, 2, 4, 8 or 16 bytes");
  if (!(recipe.share >= 0 && recipe.share <= 1)) throw Error("the share that is kept lies between 0 and 1");
  if (recipe.cluster == 0) throw Error("a cluster has at least one element");
  return (recipe.size + kArrayPadding) * recipe.width;
}

}  // namespace

MadeArray::MadeArray(Device& device, const ArrayRecipe& recipe)
    : input_(array_bytes(recipe), device.memory()),
      output_(input_.size(), device.memory()),
      starts_(device.memory()),
      array_{{input_.data(), output_.data(), recipe.size}, recipe.width} {
  device.fill(input_.data() + recipe.size * recipe.width, 0, kArrayPadding * recipe.width);
  for_each(device, "make array", recipe.size, MakeElement{input_.as<uint8_t>(), recipe});
  const uint64_t stretches = divide_up(recipe.size, kStretch);
  auto* counts = starts_.reserve_for<uint32_t>(stretches);
  for_each(device, "count array", stretches, CountStretch{{input_.as<uint8_t>(), recipe.width}, recipe.size, counts});
  std::vector<uint32_t> starts = device.download(counts, stretches);
  kept_ = std::reduce(starts.begin(), starts.end());
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  device.copy(counts, starts.data(), stretches * sizeof(uint32_t));
}

void MadeArray::spoil_output(Device& device) const { device.fill(output_.data(), 0, output_.size()); }

bool MadeArray::matches(Device& device, uint64_t count, Ordering ordering) const {
  if (count != kept_) return false;
  const Elements input{input_.as<uint8_t>(), array_.width};
  const Elements output{output_.as<uint8_t>(), array_.width};
  if (ordering != Ordering::kept) {
    return sum_each(device, "sum input", array_.size, input) == sum_each(device, "sum output", count, output);
  }
  return sum_each(device, "compare arrays", divide_up(array_.size, kStretch),
                  CountMisplaced{input, output, array_.size, starts_.as<uint32_t>()}) == 0;
}

}  // namespace inkvis::lab
