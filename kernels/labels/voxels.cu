#include "inkvis/labels/voxels.hpp"

#include "inkvis/labels/label_sums.hpp"

namespace inkvis {
namespace labelling {
namespace {

/// An item is so many voxels of a row.
struct TallyRun {
  static constexpr int kVoxels = 32;
  /// A value at the reach is so many units of a sum, which leaves room for 2^35 voxels of one label.
  static constexpr double kUnits = 1 << 28;
  VolumeView map;
  int first_layer;
  Box box;
  Extent runs;
  bool has_values;
  ForeignValues values;
  double units_per_value;

  template <class Add>
  INKVIS_HD void operator()(uint64_t item, Add add) const {
    Int3 at = box.low + position_of(item, runs) * Int3{kVoxels, 1, 1};
    const int end = lesser(at.x + kVoxels, box.high.x + 1);
    const auto label_here = [&] { return label_at(map, at - Int3{0, 0, first_layer}); };
    while (at.x < end) {
      const uint32_t label = label_here();
      uint32_t voxels = 0, valued = 0;
      double sum = 0;
      for (; at.x < end && label_here() == label; ++at.x, ++voxels) {
        const float value = has_values && label != 0 ? values.at(at.as<float>()) : NAN;
        if (std::isfinite(value)) sum += value, ++valued;
      }
      add(label, 0, voxels);
      add(label, 1, valued);
      add(label, 2, static_cast<uint64_t>(static_cast<int64_t>(std::floor(sum * units_per_value + 0.5))));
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
  const double units = other != nullptr && other->reach > 0 ? TallyRun::kUnits / other->reach : 1;
  const ForeignValues values = other != nullptr ? other->values : ForeignValues{.reader = ValueReader(map)};
  Buffer room(device.overhead_memory());
  const auto sums = labelling::LabelSums<3>(device, static_cast<uint32_t>(tallies.size() - 1), room)
                        .sum("labels: tally", sample_count(runs),
                             TallyRun{map, first_layer, box, runs, other != nullptr, values, units});
  for (size_t label = 1; label < tallies.size(); ++label) {
    tallies[label].voxels += sums[label][0];
    tallies[label].valued += sums[label][1];
    tallies[label].sum += static_cast<double>(sums[label][2]) / units;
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
