// Weighs every label, and then pushes the nodes of those that are off along their voxel normals, in rounds that go over
// only those nodes.
#include "inkvis/device/scanner.hpp"
#include "inkvis/labels/label_sums.hpp"
#include "inkvis/labels/relaxing.hpp"

namespace inkvis::labelling {
namespace {

/// Calls `visit(label, a bit for each corner that has it)` for each of a node's labels.
template <class Visit>
INKVIS_HD void for_each_label(const NetView& net, uint64_t number, const Node& node, Visit visit) {
  if (!node.is_junction()) {
    visit(node.labels[0], node.corners ^ 0xffU);
    return visit(node.labels[1], node.corners);
  }
  uint32_t labels[8], seen = 0;
  net.labels_of(number, node, labels);
  INKVIS_UNROLL
  for (int first = 0; first < 8; ++first) {
    if ((seen >> first & 1) != 0) continue;
    uint32_t corners = 0;
    INKVIS_UNROLL
    for (int corner = first; corner < 8; ++corner) corners |= (labels[corner] == labels[first] ? 1U : 0U) << corner;
    seen |= corners;
    visit(labels[first], corners);
  }
}

/// Where nodes lie, in whole numbers, so that volumes add up exactly.
struct Scale {
  /// To the mean voxel along each axis.
  static constexpr int kUnits = 1024;
  struct alignas(8) Cell {
    int32_t middle, width;
  };
  /// Null for an even axis.
  const Cell* tables[3];

  template <bool kIsEven>
  INKVIS_HD Cell at(int axis, int cell) const {
    return kIsEven || tables[axis] == nullptr ? Cell{cell * kUnits, kUnits} : tables[axis][cell];
  }
};

/// The columns of a label's sums: six times what it has gained, in cubic units; twice its volume at rest, in voxels
/// times kUnits; and half of how fast it gains by pushing, likewise.
constexpr int kGained = 0, kAtRest = 1, kStiffness = 2;
using Weights = LabelSums<3>;

/// Each triangle has one odd node, which accounts for it.
template <bool kIsEven>
struct WeighLabels {
  NetView net;
  Scale scale;
  /// Null for all the odd nodes. Only with a list is the stiffness summed.
  const uint32_t* list;

  template <class Add>
  INKVIS_HD void operator()(uint64_t item, Add add) const {
    const uint64_t number = list != nullptr ? list[item] : net.evens + item;
    const Node node = net.nodes[number];
    const Site site = net.sites[number];
    look_ahead(net.nodes + number), look_ahead(net.sites + number), look_ahead(net.sites + node.next[4]);
    look_ahead(net.sites + node.next[3]), look_ahead(net.nodes + node.next[3]), look_ahead(net.nodes + node.next[4]);
    const Int3 cell = site.cell();
    const Scale::Cell own[] = {scale.at<kIsEven>(0, cell.x), scale.at<kIsEven>(1, cell.y),
                               scale.at<kIsEven>(2, cell.z)};
    const auto shift = [](uint64_t state, int axis, int width) {
      const int offset = Site::lane(state, axis) - Site::kVoxel;
      return kIsEven ? offset >> 2 : static_cast<int>(int64_t{offset} * width >> 12);
    };
    static_assert(Site::kVoxel == 1 << 12 && Scale::kUnits == 1 << 10);
    const Int3 here{shift(site.state, 0, own[0].width), shift(site.state, 1, own[1].width),
                    shift(site.state, 2, own[2].width)};

    // For each link: its length at rest, and where it leads now.
    const uint32_t links = net.tables->patterns[node.pattern].links;
    int lengths[kCellFaces];
    Int3 ways[kCellFaces];
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      const int linked = static_cast<int>(links >> face & 1), step = (face & 1) * 2 - 1;
      const Scale::Cell there = scale.at<kIsEven>(face / 2, cell[face / 2] + (kIsEven ? step : step * linked));
      const uint64_t state = net.sites[node.across(face) & -linked].state;
      const auto along = [&](int axis) {
        return axis == face / 2 ? lengths[face] + shift(state, axis, there.width) : shift(state, axis, own[axis].width);
      };
      lengths[face] = there.middle - own[face / 2].middle;
      ways[face] = Int3{along(0), along(1), along(2)} - here;
    }

    // A closed surface's volume is the sum of its triangles' mean x times their areas as seen along x.
    uint32_t labels[8];
    if (node.is_junction()) net.labels_of(number, node, labels);
    uint64_t higher_gain = 0, higher_rest = 0;
    const auto credit = [&](uint32_t inner, uint32_t outer, uint64_t gain, uint64_t rest) {
      add(inner, kGained, gain), add(inner, kAtRest, rest);
      add(outer, kGained, 0 - gain), add(outer, kAtRest, 0 - rest);
    };
    for_each_edge(node.pattern, [&](int edge) {
      const int first = first_face_of(edge), second = second_face_of(edge);
      const Int3 a = ways[first], b = ways[second];
      const int64_t x = own[0].middle, area_at_rest = int64_t{lengths[first]} * lengths[second] * (edge < 4 ? 1 : 0);
      const uint64_t gain =
          static_cast<uint64_t>(3 * (x + here.x) + a.x + b.x) * (int64_t{a.y} * b.z - int64_t{a.z} * b.y) -
          static_cast<uint64_t>(3 * x) * area_at_rest;
      const uint64_t rest = kIsEven ? x * (area_at_rest >> 20) : x * (area_at_rest / Scale::kUnits) / Scale::kUnits;
      const uint64_t sign = 1 - uint64_t{2} * ((first ^ second ^ (node.corners >> high_corner_of(edge))) & 1);
      if (node.is_junction())
        return credit(labels[low_corner_of(edge)], labels[high_corner_of(edge)], sign * gain, sign * rest);
      higher_gain += sign * gain;
      higher_rest += sign * rest;
    });
    credit(node.labels[1], node.labels[0], higher_gain, higher_rest);

    if (list == nullptr) return;
    const Float3 size = Int3{own[0].width, own[1].width, own[2].width}.as<float>() / Scale::kUnits;
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      const Float3 normal = voxel_normal(corners, node.pins);
      add(label, kStiffness,
          static_cast<uint64_t>(dot(normal, normal) / 16 * size.x * size.y * size.z * Scale::kUnits));
    });
  }
};

/// In place of a push: the label's nodes go part of the way back to rest.
constexpr float kRetreat = 1e30F;

struct Pushing {
  NetView net;
  /// By label, in the state's units for each of the voxel normal's.
  const float* pushes;
};

/// Marks the nodes of the labels that have a push, and the odd nodes of the other triangles that those move.
struct MarkPushed : Pushing {
  uint8_t* marks;

  INKVIS_HD void operator()(uint64_t number) const {
    const Node& node = net.nodes[number];
    look_ahead(&node);
    look_ahead(net.nodes + net.first_beside(number) + node.next[3]),
        look_ahead(net.nodes + net.first_beside(number) + node.next[4]);
    bool is_pushed = pushes[node.labels[0]] + pushes[node.labels[1]] > 0;
    if (node.is_junction()) {
      uint32_t labels[8];
      net.labels_of(number, node, labels);
      INKVIS_UNROLL
      for (const uint32_t label : labels) is_pushed |= pushes[label] > 0;
    }
    if (!is_pushed) return;
    atomic_store(marks + number, 1);
    const uint32_t links = number < net.evens && node.is_junction() ? net.tables->patterns[node.pattern].links : 0;
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      if ((links >> face & 1) != 0) atomic_store(marks + net.evens + node.across(face), 1);
    }
  }
};

/// An item is so many marks, of which those from `begin` up to `end` count.
struct ListMarked {
  static constexpr uint64_t kMarks = 8;
  const uint64_t* marks;
  uint64_t begin, end;
  uint32_t* list;

  template <class Visit>
  INKVIS_HD uint32_t count(uint64_t item, Visit visit) const {
    uint32_t found = 0;
    uint64_t number = (begin / kMarks + item) * kMarks;
    for (uint64_t left = marks[number / kMarks]; left != 0; left >>= 8, ++number) {
      if ((left & 1) != 0 && number >= begin && number < end) visit(found++, static_cast<uint32_t>(number));
    }
    return found;
  }
  INKVIS_HD uint32_t count(uint64_t item) const {
    return count(item, [](uint32_t, uint32_t) {});
  }
  INKVIS_HD void put(uint64_t item, uint64_t start) const {
    count(item, [&](uint32_t i, uint32_t number) { list[start + i] = number; });
  }
};

struct PushNode : Pushing {
  const uint32_t* list;
  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t number = list[item];
    const Node node = net.nodes[number];
    Float3 offset = net.sites[number].offset() * Site::kVoxel;
    Float3 push;
    bool retreats = false;
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      retreats |= pushes[label] == kRetreat;
      if (pushes[label] != 0 && pushes[label] != kRetreat)
        push = push + voxel_normal(corners, node.pins) * pushes[label];
    });
    offset = (retreats ? (offset * 0.75F).as<int>().as<float>() : offset) + push;
    net.sites[number].state = Site::as_lane(offset.x, Site::kMostOffset, 0) |
                              Site::as_lane(offset.y, Site::kMostOffset, 1) |
                              Site::as_lane(offset.z, Site::kMostOffset, 2);
  }
};

std::vector<Scale::Cell> cells_along(const WallRequest& request, int axis) {
  const Geometry& geometry = request.geometry;
  if (geometry.tables[axis].size() < 2) return {};
  const double mean = geometry.spacing()[axis] / length(geometry.axes.column[axis]);
  const auto place = [&](double index) {
    const double from_start = geometry.coordinate(axis, index) - geometry.coordinate(axis, request.box.low[axis] - 0.5);
    return static_cast<int32_t>(std::lround(from_start / mean * Scale::kUnits));
  };
  std::vector<Scale::Cell> cells;
  for (int voxel = request.box.low[axis]; voxel <= request.box.high[axis] + 1; ++voxel)
    cells.push_back({place(voxel - 0.5), place(voxel) - place(voxel - 1)});
  return cells;
}

class VolumeRestorer {
 public:
  VolumeRestorer(Device& device, const NetView& net, const WallRequest& request, void* scratch)
      : device_(device),
        net_(net),
        is_even_(request.geometry.is_even()),
        weights_(device, request.highest),
        pushes_(request.highest + 1),
        is_listed_(pushes_.size()),
        marks_(static_cast<uint64_t*>(scratch)),
        list_(reinterpret_cast<uint32_t*>(marks_ + mark_words())) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const std::vector<Scale::Cell> cells = cells_along(request, axis); !cells.empty())
        tables_[axis] = device.upload(cells);
      scale_.tables[axis] = tables_[axis].as<Scale::Cell>();
    }
    all_ = weigh(nullptr, net.odds);
  }

  /// Returns whether there was anything to do.
  bool run_round(int round) {
    /// Labels are pushed until none is beyond this share of its volume. After so many rounds they retreat instead,
    /// which must end since at rest they are exact.
    constexpr double kLimit = 0.01;
    constexpr int kPushRounds = 20;
    const bool retreats = round >= kPushRounds;
    const auto is_beyond = [&](size_t label, double share) {
      return std::abs(gained(label)) > share * (is_even_ && voxels(label) < 27 ? 5 : 1) * voxels(label);
    };
    // Those that are well on the way are listed too, or each might need a list of its own later.
    const auto is_wanted = [&](size_t label) { return is_beyond(label, kLimit * 0.6); };
    bool has_new = false, has_work = false;
    size_t wanted = 0, listed = 0;
    for (size_t label = 1; label < all_.size(); ++label) {
      listed += is_listed_[label];
      if (!is_wanted(label)) continue;
      ++wanted;
      has_work = has_work || is_beyond(label, kLimit);
      has_new = has_new || (is_listed_[label] == 0 && is_beyond(label, kLimit));
    }
    if (!has_work) return false;
    if (has_new || wanted < listed / 4) {
      for (size_t label = 1; label < all_.size(); ++label) is_listed_[label] = is_wanted(label) ? 1 : 0;
      make_list();
    }
    for (size_t label = 1; label < all_.size(); ++label) {
      pushes_[label] = is_listed_[label] == 0                                           ? 0
                       : is_beyond(label, kLimit) && (retreats || has_collapsed(label)) ? kRetreat
                       : retreats                                                       ? 0
                                                                                        : push_for(label);
    }
    for_each(device_, "labels: push", listed_evens_ + listed_odds_, wide(PushNode{pushing(), list_}));
    const std::vector<Weights::Row> before = std::exchange(of_list_, weigh_list());
    for (size_t label = 1; label < all_.size(); ++label)
      all_[label][kGained] +=
          static_cast<int64_t>(static_cast<uint64_t>(of_list_[label][kGained]) - before[label][kGained]);
    return true;
  }

 private:
  uint64_t mark_words() const { return divide_up(net_.size(), ListMarked::kMarks); }

  /// These two are in mean voxels.
  double gained(size_t label) const {
    return static_cast<double>(all_[label][kGained]) * (1.0 / 6 / Scale::kUnits / Scale::kUnits / Scale::kUnits);
  }
  double voxels(size_t label) const { return std::abs(static_cast<double>(all_[label][kAtRest])) / 2 / Scale::kUnits; }

  /// Whether it is so far off that thin parts must have collapsed. Retreating gives the volume back where it was lost,
  /// whereas a push would give it to the whole label, and so move its centroid. But it also brings back some of the
  /// steps, which show more on a large label.
  bool has_collapsed(size_t label) const {
    return std::abs(gained(label)) > std::clamp(0.004 * std::sqrt(voxels(label)), 0.035, 0.14) * voxels(label);
  }

  float push_for(size_t label) const {
    /// Both labels of a wall may push it, so each does only part.
    constexpr double kDamping = 0.8;
    // A small label's volume goes with the cube of its width.
    const double wanted = -gained(label) * (1 - gained(label) / std::max(3 * voxels(label), 1e-9));
    const double stiffness = 2 * static_cast<double>(std::max<int64_t>(of_list_[label][kStiffness], 1)) / Scale::kUnits;
    return static_cast<float>(kDamping * wanted / stiffness * Site::kVoxel / 4);
  }

  std::vector<Weights::Row> weigh(const uint32_t* list, uint64_t count) {
    return is_even_ ? weights_.sum("labels: weigh", count, WeighLabels<true>{net_, scale_, list})
                    : weights_.sum("labels: weigh", count, WeighLabels<false>{net_, scale_, list});
  }
  std::vector<Weights::Row> weigh_list() { return weigh(list_ + listed_evens_, listed_odds_); }

  Pushing pushing() {
    device_.start_copy(resident_.reserve_for<float>(pushes_.size()), pushes_.data(), pushes_.size() * sizeof(float));
    return {net_, resident_.as<float>()};
  }

  void make_list() {
    device_.fill(marks_, 0, mark_words() * sizeof(uint64_t));
    std::ranges::copy(is_listed_, pushes_.begin());
    for_each(device_, "labels: mark", net_.size(), wide(MarkPushed{pushing(), reinterpret_cast<uint8_t*>(marks_)}));
    const auto list = [&](uint64_t begin, uint64_t end, uint32_t* into) {
      return scanner_.scan("labels: pushed", divide_up(end, ListMarked::kMarks) - begin / ListMarked::kMarks,
                           ListMarked{marks_, begin, end, into});
    };
    listed_evens_ = list(0, net_.evens, list_);
    listed_odds_ = list(net_.evens, net_.size(), list_ + listed_evens_);
    of_list_ = weigh_list();
  }

  Device& device_;
  NetView net_;
  bool is_even_;
  Buffer tables_[3]{Buffer(), Buffer(), Buffer()};
  Scale scale_{};
  Weights weights_;
  /// By label: the sums over all odd nodes, and over those in the list.
  std::vector<Weights::Row> all_, of_list_;
  std::vector<float> pushes_;
  std::vector<uint8_t> is_listed_;
  Buffer resident_{device_.overhead_memory()};
  /// A byte for each node, and the nodes that are marked: the even ones first.
  uint64_t* marks_;
  uint32_t* list_;
  uint64_t listed_evens_ = 0, listed_odds_ = 0;
  Scanner scanner_{device_};
};

}  // namespace

void restore_volumes(Device& device, const NetView& net, const WallRequest& request, void* scratch,
                     Progress& progress) {
  /// Retreating takes a node to rest in 25 rounds, but can set off its neighbours.
  constexpr int kMostRounds = 400;
  VolumeRestorer restorer(device, net, request, scratch);
  for (int round = 0; round < kMostRounds && restorer.run_round(round); ++round) progress.report(progress.share());
}

}  // namespace inkvis::labelling
