#include "inkvis/labels/voxels.hpp"

#include "inkvis/labels/label_sums.hpp"

namespace inkvis {
namespace labelling {
namespace {

/// The least power of two that is greater than a value's size, as a float64 has it: raised by 1022.
INKVIS_HD uint32_t exponent_above(double value) { return reinterpret_bits<uint64_t>(value) >> 52 & 0x7ff; }

/// What takes the values with at most that exponent to under 1.
double scale_for(uint32_t exponent) { return std::ldexp(1.0, 1022 - static_cast<int>(greater(exponent, 1U))); }

/// An item is so many voxels of a row. Sums are of whole numbers, so that their order does not matter.
struct TallyRun {
  static constexpr int kVoxels = 32;
  /// A scaled value of 1 is so many units of a sum, which leaves room for 2^35 voxels of one label. A second sum has so
  /// many to each of those units.
  static constexpr double kUnits = 1 << 28;
  VolumeView map;
  int first_layer;
  Box box;
  Extent runs;
  TalliedValues other;
  /// These two are by label, or null without values. The second gets the highest exponent of a label's values.
  const double* scales;
  uint32_t* exponents;

  INKVIS_HD double value_of(Int3 voxel) const {
    Float3 there;
    return other.places.find(voxel.as<float>(), there) ? value_between(other.volume, there) : NAN;
  }

  template <class Add>
  INKVIS_HD void operator()(uint64_t item, Add add) const {
    Int3 at = box.low + position_of(item, runs) * Int3{kVoxels, 1, 1};
    const int end = lesser(at.x + kVoxels, box.high.x + 1);
    const auto label_here = [&] { return label_at(map, at - Int3{0, 0, first_layer}); };
    while (at.x < end) {
      const uint32_t label = label_here();
      uint32_t voxels = 0, valued = 0, exponent = 0;
      double sum = 0;
      for (; at.x < end && label_here() == label; ++at.x, ++voxels) {
        const double value = scales != nullptr && label != 0 ? value_of(at) : NAN;
        if (!std::isfinite(value)) continue;
        sum += value * scales[label] * kUnits, ++valued;
        exponent = greater(exponent, exponent_above(value));
      }
      add(label, 0, voxels);
      if (valued == 0) continue;
      atomic_raise(exponents + label, exponent);
      const double whole = std::floor(sum + 0.5);
      add(label, 1, valued);
      add(label, 2, static_cast<uint64_t>(static_cast<int64_t>(whole)));
      add(label, 3, static_cast<uint64_t>(static_cast<int64_t>(std::floor((sum - whole) * kUnits + 0.5))));
    }
  }
};

struct ReadLabel {
  VolumeView map;
  const Int3* voxels;
  uint32_t* labels;

  INKVIS_HD void operator()(uint64_t i) const { labels[i] = label_at(map, voxels[i]); }
};

struct SpreadEntry {
  const uint32_t *labels, *by_label;
  uint32_t* out;

  INKVIS_HD void operator()(uint64_t i) const { out[i] = by_label[labels[i]]; }
};

template <class T>
Buffer as_overhead(Device& device, const std::vector<T>& items) {
  Buffer resident(items.size() * sizeof(T), device.overhead_memory());
  device.copy(resident.data(), items.data(), resident.size());
  return resident;
}

}  // namespace
}  // namespace labelling

void tally_labels(Device& device, const VolumeView& map, int first_layer, Box box, const TalliedValues* other,
                  std::vector<LabelTally>& tallies) {
  using labelling::TallyRun;
  const Extent runs{divide_up(box.extent().x, TallyRun::kVoxels), box.extent().y, box.extent().z};
  Buffer room(device.overhead_memory());
  labelling::LabelSums<4> adder(device, static_cast<uint32_t>(tallies.size() - 1), room);
  const auto add_up = [&](const TalliedValues& values, const double* scales, uint32_t* exponents) {
    return adder.sum("labels: tally", sample_count(runs),
                     TallyRun{map, first_layer, box, runs, values, scales, exponents});
  };
  if (other == nullptr) {
    const auto sums = add_up({map, {.reader = ValueReader(map)}, 0}, nullptr, nullptr);
    for (size_t label = 1; label < tallies.size(); ++label) tallies[label].voxels += sums[label][0];
    return;
  }

  const uint32_t highest = labelling::exponent_above(other->reach);
  std::vector<double> scales(tallies.size(), labelling::scale_for(highest));
  const Buffer found = labelling::as_overhead(device, std::vector<uint32_t>(tallies.size()));
  auto sums = add_up(*other, labelling::as_overhead(device, scales).as<double>(), found.as<uint32_t>());
  // A fill value or a hot voxel elsewhere must not cost a label its digits. If one would, each takes its own scale.
  constexpr uint32_t kSpareBits = 12;
  const std::vector<uint32_t> exponents = device.download(found.as<uint32_t>(), tallies.size());
  if (std::ranges::any_of(exponents, [&](uint32_t own) { return own != 0 && own + kSpareBits < highest; })) {
    std::ranges::transform(exponents, scales.begin(), labelling::scale_for);
    sums = add_up(*other, labelling::as_overhead(device, scales).as<double>(), found.as<uint32_t>());
  }
  constexpr long double kUnits = TallyRun::kUnits;
  for (size_t label = 1; label < tallies.size(); ++label) {
    tallies[label].voxels += sums[label][0];
    tallies[label].valued += sums[label][1];
    tallies[label].sum += (sums[label][2] + sums[label][3] / kUnits) / kUnits / scales[label];
  }
}

std::vector<uint32_t> labels_at(Device& device, const VolumeView& map, const std::vector<Int3>& voxels) {
  if (voxels.empty()) return {};
  const Buffer resident = labelling::as_overhead(device, voxels);
  auto* labels = device.temporary().reserve_for<uint32_t>(voxels.size());
  for_each(device, "labels: read", voxels.size(), labelling::ReadLabel{map, resident.as<Int3>(), labels});
  return device.download(labels, voxels.size());
}

void spread_by_label(Device& device, const uint32_t* labels, uint64_t count, const std::vector<uint32_t>& by_label,
                     uint32_t* out) {
  const Buffer resident = labelling::as_overhead(device, by_label);
  for_each(device, "labels: spread", count, labelling::SpreadEntry{labels, resident.as<uint32_t>(), out});
  device.wait();
}

}  // namespace inkvis
