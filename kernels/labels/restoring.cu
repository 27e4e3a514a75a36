// Weighs every label, and then pushes the nodes of those that are off along their voxel normals, in rounds that go over
// only those nodes.
#include "inkvis/labels/account.hpp"
#include "inkvis/labels/steering.hpp"

namespace inkvis::labelling {
namespace {

struct Audit {
  uint32_t off, off_unlisted, listed, worth_listing;
};

/// Takes the sums of a weighing, counts the labels, and chooses their next pushes.
struct Book {
  Also also;
  bool is_whole;
  const int64_t* sums;
  Account* accounts;
  Audit* audit;
  float* pushes;
  bool is_even, must_retreat;

  INKVIS_HD void operator()(uint64_t label) const {
    const int64_t* own = sums + 3 * label;
    Account& account = accounts[label];
    if (is_whole) {
      account = {own[kGained], also == Also::at_rest ? own[kAtRest] : account.at_rest, 0, 0, 0, false, is_even};
    } else {
      // The sums of a part of a label wrap round, but their difference is exact.
      if (also == Also::nothing)
        account.gain += static_cast<int64_t>(static_cast<uint64_t>(own[kGained]) - account.listed_gain);
      if (also == Also::stiffness) account.stiffness = own[kStiffness];
      account.listed_gain = own[kGained];
    }
    pushes[label] = account.push(must_retreat);
    if (account.is_off()) atomic_add(&audit->off, 1U);
    if (account.is_off() && !account.is_listed) atomic_add(&audit->off_unlisted, 1U);
    if (account.is_listed) atomic_add(&audit->listed, 1U);
    if (account.is_worth_listing()) atomic_add(&audit->worth_listing, 1U);
  }
};

/// For MarkPushed, each that is chosen gets a push of 1.
struct ChooseListed {
  Account* accounts;
  float* pushes;
  /// Or else from the list, which cannot bring in all the nodes of another label.
  bool is_from_net;

  INKVIS_HD void operator()(uint64_t label) const {
    Account& account = accounts[label];
    account.is_listed = account.is_worth_listing() && (is_from_net || account.is_listed);
    pushes[label] = account.is_worth_listing() ? 1 : 0;
    if (!account.is_worth_listing()) account.gained_when_left = account.gained();
  }
};

/// Marks the nodes of the labels that have a push, and the odd nodes of all the triangles that those move. Each such
/// even node is linked to an odd one with the same label, so only the odd ones are searched.
struct MarkPushed {
  static constexpr int kBlocks = 12;
  NetView net;
  const float* pushes;
  /// Of the odd nodes to search, or null for all.
  const uint32_t* list;
  uint8_t* marks;

  INKVIS_HD bool is_pushed(uint64_t number, const Node& node) const {
    if (!node.is_junction()) return pushes[node.labels[0]] + pushes[node.labels[1]] > 0;
    uint32_t labels[8];
    net.labels_of(number, node, labels);
    float sum = 0;
    INKVIS_UNROLL
    for (const uint32_t label : labels) sum += pushes[label];
    return sum > 0;
  }

  /// Marks it, and calls `visit(number)` for each node that it is linked to.
  template <class Visit>
  INKVIS_HD void mark(uint64_t number, Visit visit) const {
    atomic_store(marks + number, 1);
    const Node& node = net.nodes[number];
    for (uint32_t links = net.tables->patterns[node.pattern].links; links != 0; links &= links - 1)
      visit(net.first_beside(number) + node.across(static_cast<int>(lowest_bit(links))));
  }

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t number = list != nullptr ? list[item] : net.evens + item;
    const Node node = net.nodes[number];
    look_ahead(net.nodes + number), look_ahead(net.nodes + node.next[3]), look_ahead(net.nodes + node.next[4]);
    if (!is_pushed(number, node)) return;
    mark(number, [&](uint64_t even) {
      if (atomic_load(marks + even) == 0 && is_pushed(even, Node(net.nodes[even])))
        mark(even, [&](uint64_t odd) { atomic_store(marks + odd, 1); });
    });
  }
};

/// An item is so many marks, of which those from `begin` up to `end` count.
struct ListMarked {
  static constexpr uint64_t kWords = 4, kMarks = 8 * kWords;
  const uint64_t* marks;
  uint64_t begin, end;
  uint32_t* list;

  template <class Visit>
  INKVIS_HD uint32_t count(uint64_t item, Visit visit) const {
    uint32_t found = 0;
    const uint64_t first = (begin / kMarks + item) * kWords;
    INKVIS_UNROLL
    for (uint64_t word = first; word < first + kWords; ++word) {
      uint64_t number = 8 * word;
      for (uint64_t left = read_only(marks + word); left != 0; left >>= 8, ++number) {
        if ((left & 1) != 0 && number >= begin && number < end) visit(found++, static_cast<uint32_t>(number));
      }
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

struct PushNode {
  NetView net;
  /// By label, in the state's units for each of the voxel normal's.
  const float* pushes;
  const uint32_t* list;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t number = list[item];
    const Node node = net.nodes[number];
    Float3 push;
    float furthest = kRetreat;
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      const float own = pushes[label];
      furthest = greater(furthest, own);
      if (own != 0 && own < kRetreat) push = push + voxel_normal(corners, node.pins) * own;
    });
    const Float3 before = net.sites[number].offset() * Site::kVoxel;
    const Float3 offset =
        (furthest > kRetreat ? (before * (kRetreat / furthest)).as<int>().as<float>() : before) + push;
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
  VolumeRestorer(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables, Scanner& scanner,
                 void* scratch)
      : device_(device),
        scanner_(scanner),
        net_(net),
        is_even_(request.geometry.is_even()),
        weights_(device, request.highest, tables.sums),
        labels_(request.highest + uint64_t{1}),
        accounts_(tables.accounts.reserve_for<Account>(labels_)),
        pushes_(tables.pushes.reserve_for<float>(labels_)),
        audit_(tables.audit.reserve_for<Audit>(1)),
        marks_(static_cast<uint64_t*>(scratch)),
        list_(reinterpret_cast<uint32_t*>(marks_ + mark_words())) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const std::vector<Scale::Cell> cells = cells_along(request, axis); !cells.empty())
        tables_[axis] = device.upload(cells);
      scale_.tables[axis] = tables_[axis].as<Scale::Cell>();
    }
    if (is_steered(net, request) && sample_count(request.box.extent()) <= UINT32_MAX) {
      weigh<Also::nothing>(nullptr, net.odds);  // Steering has counted the voxels.
    } else {
      weigh<Also::at_rest>(nullptr, net.odds);
    }
  }

  uint32_t labels_off() const { return counts_.off; }
  bool has_work() const {
    /// Retreating takes a node to rest in 25 rounds, but can set off its neighbours.
    constexpr int kMostRounds = 400;
    return counts_.off > 0 && round_ < kMostRounds;
  }

  void run_round() {
    /// A label that is still off after so many with only some of its nodes gets them all.
    constexpr int kRoundsOfList = 6;
    // A shorter list would save less than it takes to make.
    const bool is_long = listed_odds_ > net_.odds / 64;
    if (counts_.off_unlisted > 0 && (round_ >= next_listing_ || must_retreat())) {
      make_list(nullptr, net_.odds);
      next_listing_ = round_ + kRoundsOfList;
    } else if (is_long && counts_.worth_listing < counts_.listed / 8) {
      make_list(listed_odd_nodes(), listed_odds_);
    }
    for_each(device_, "labels: push", listed_evens_ + listed_odds_, wide(PushNode{net_, pushes_, list_}));
    ++round_;
    weigh<Also::nothing>(listed_odd_nodes(), listed_odds_);
  }

 private:
  /// After 20 rounds, labels retreat instead, which must end since at rest they are exact.
  bool must_retreat() const { return round_ >= 20; }
  const uint32_t* listed_odd_nodes() const { return list_ + listed_evens_; }
  uint64_t mark_words() const { return divide_up(net_.size(), ListMarked::kMarks) * ListMarked::kWords; }

  /// Some odd nodes, or with null all.
  template <Also kAlso>
  void weigh(const uint32_t* list, uint64_t count) {
    const int64_t* sums = is_even_
                              ? weights_.add_up("labels: weigh", count, WeighLabels<true, kAlso>{net_, scale_, list})
                              : weights_.add_up("labels: weigh", count, WeighLabels<false, kAlso>{net_, scale_, list});
    device_.fill(audit_, 0, sizeof(Audit));
    for_each(device_, "labels: book", labels_,
             Book{kAlso, list == nullptr, sums, accounts_, audit_, pushes_, is_even_, must_retreat()});
    if (kAlso != Also::stiffness) counts_ = device_.download(audit_, 1)[0];
  }

  /// From among some odd nodes, or with null from all.
  void make_list(const uint32_t* from, uint64_t count) {
    device_.fill(marks_, 0, mark_words() * sizeof(uint64_t));
    for_each(device_, "labels: choose", labels_, ChooseListed{accounts_, pushes_, from == nullptr});
    for_each(device_, "labels: mark", count, wide(MarkPushed{net_, pushes_, from, reinterpret_cast<uint8_t*>(marks_)}));
    const auto list = [&](uint64_t begin, uint64_t end, uint32_t* into) {
      return scanner_.scan("labels: pushed", divide_up(end, ListMarked::kMarks) - begin / ListMarked::kMarks,
                           ListMarked{marks_, begin, end, into});
    };
    listed_evens_ = list(0, net_.evens, list_);
    listed_odds_ = list(net_.evens, net_.size(), list_ + listed_evens_);
    weigh<Also::stiffness>(listed_odd_nodes(), listed_odds_);
  }

  Device& device_;
  Scanner& scanner_;
  NetView net_;
  bool is_even_;
  Buffer tables_[3]{Buffer(), Buffer(), Buffer()};
  Scale scale_{};
  Weights weights_;
  uint64_t labels_;
  Account* accounts_;
  float* pushes_;
  Audit* audit_;
  /// From the last weighing after the nodes moved.
  Audit counts_{};
  /// A byte for each node, and the nodes that are marked: the even ones first.
  uint64_t* marks_;
  uint32_t* list_;
  uint64_t listed_evens_ = 0, listed_odds_ = 0;
  int round_ = 0, next_listing_ = 0;
};

}  // namespace

uint32_t restore_volumes(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables,
                         Scanner& scanner, void* scratch, Progress& progress) {
  VolumeRestorer restorer(device, net, request, tables, scanner, scratch);
  const uint32_t off = restorer.labels_off();
  for (; restorer.has_work(); restorer.run_round()) progress.report(progress.share());
  return off;
}

}  // namespace inkvis::labelling
