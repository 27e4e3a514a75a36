// Weighs every label, and then pushes the nodes of those that are off along their voxel normals, in rounds that go over
// only those nodes. Where many are off, their pushes work against each other, so they are first solved for together.
#include "inkvis/device/scanner.hpp"
#include "inkvis/labels/relaxing.hpp"
#include "inkvis/labels/weighing.hpp"

namespace inkvis::labelling {
namespace {

/// In place of a push, this over a share: the label's nodes go back toward rest, and keep that share of their offsets.
constexpr float kRetreat = 1e30F;

/// What is known of one label, in the units of `Weights`.
struct Account {
  /// Labels are pushed until none is beyond this share of its volume.
  static constexpr double kLimit = 0.01;
  /// Those beyond this share of that limit are listed too, since their neighbours' pushes would soon take them past it.
  static constexpr double kListed = 0.8;

  int64_t gain, at_rest;
  /// These two are over the nodes in the list.
  int64_t listed_gain, stiffness;
  /// What `gained` was when a list last left it out.
  double gained_when_left;
  /// Whether the list has all its nodes. If not, it has those that the label shares with listed ones.
  bool is_listed;
  /// Whether its mean voxels are true ones, so that the limit for a label of under 27 can be wider.
  bool is_even;

  /// These two are in mean voxels.
  INKVIS_HD double gained() const {
    return static_cast<double>(gain) * (1.0 / 6 / Scale::kUnits / Scale::kUnits / Scale::kUnits);
  }
  INKVIS_HD double voxels() const { return std::fabs(static_cast<double>(at_rest)) * (0.5 / Scale::kUnits); }

  INKVIS_HD double most_error() const { return kLimit * (is_even && voxels() < 27 ? 5 : 1) * voxels(); }
  INKVIS_HD bool is_off() const { return std::fabs(gained()) > most_error(); }
  INKVIS_HD bool is_worth_listing() const { return std::fabs(gained()) > kListed * most_error(); }

  /// Beyond this, thin parts must have collapsed. Retreating gives the volume back where it was lost, whereas a push
  /// would give it to the whole label, and so move its centroid. But it also brings back some of the steps, which show
  /// more on a large label.
  INKVIS_HD double most_to_push() const { return lesser(greater(0.004 * std::sqrt(voxels()), 0.035), 0.14) * voxels(); }
  INKVIS_HD bool has_collapsed() const { return is_off() && std::fabs(gained()) > most_to_push(); }

  /// By a quarter, or as far as brings a collapsed label within the reach of a push.
  INKVIS_HD float retreat() const {
    return kRetreat / static_cast<float>(lesser(greater(0.9 * most_to_push() / std::fabs(gained()), 0.25), 0.75));
  }

  /// What its neighbours' pushes gave or took, it can undo on the same nodes, which saves making a new list. It goes no
  /// further than that, since those nodes may be few for its size.
  INKVIS_HD float push_back() const {
    const double side = gained() < 0 ? -1 : 1;
    return push_for(side * greater(side * gained_when_left, most_error() / 2) - gained(), stiffness);
  }

  INKVIS_HD float push(bool must_retreat) const {
    if (!is_listed) return is_worth_listing() && !must_retreat ? push_back() : 0;
    if (has_collapsed() || (must_retreat && is_off())) return retreat();
    return must_retreat ? 0 : push_for(wanted(), stiffness);
  }

  /// In mean voxels. A small label's volume goes with the cube of its width.
  INKVIS_HD double wanted() const { return -gained() * (1 - gained() / greater(3 * voxels(), 1e-9)); }

  INKVIS_HD static float push_for(double gain, int64_t stiffness) {
    /// Both labels of a wall may push it, so each does only part.
    constexpr double kDamping = 0.8;
    const double rate = 2 * static_cast<double>(greater(stiffness, int64_t{1})) / Scale::kUnits;
    return static_cast<float>(kDamping * gain / rate * Site::kVoxel / 4);
  }
};

/// Takes the sums of a weighing.
struct Book {
  enum class Of { relaxed_net, pushed_net, new_list, pushed_list } of;
  const int64_t* sums;
  Account* accounts;
  bool is_even;

  INKVIS_HD void operator()(uint64_t label) const {
    const int64_t* own = sums + 3 * label;
    Account& account = accounts[label];
    if (of == Of::relaxed_net) return (void)(account = {own[kGained], own[kAtRest], 0, 0, 0, false, is_even});
    if (of == Of::pushed_net) return (void)(account.gain = own[kGained]);
    // The sums of a part of a label wrap round, but their difference is exact.
    if (of == Of::pushed_list)
      account.gain += static_cast<int64_t>(static_cast<uint64_t>(own[kGained]) - account.listed_gain);
    account.listed_gain = own[kGained];
    if (of == Of::new_list) account.stiffness = own[kStiffness];
  }
};

struct AccountCounts {
  uint32_t off = 0, off_unlisted = 0, listed = 0, worth_listing = 0;

  INKVIS_HD AccountCounts operator+(const AccountCounts& other) const {
    return {off + other.off, off_unlisted + other.off_unlisted, listed + other.listed,
            worth_listing + other.worth_listing};
  }
};

struct CountAccounts {
  const Account* accounts;

  INKVIS_HD AccountCounts operator()(uint64_t label) const {
    const Account& own = accounts[label];
    return {own.is_off(), own.is_off() && !own.is_listed, own.is_listed, own.is_worth_listing()};
  }
};

/// For MarkPushed, each that is chosen gets a push of 1.
struct ChooseListed {
  Account* accounts;
  float* pushes;
  /// Or else from the list, which can only shrink.
  bool is_from_net;

  INKVIS_HD void operator()(uint64_t label) const {
    Account& account = accounts[label];
    account.is_listed = account.is_worth_listing() && (is_from_net || account.is_listed);
    pushes[label] = account.is_worth_listing() ? 1 : 0;
    if (!account.is_worth_listing()) account.gained_when_left = account.gained();
  }
};

struct ChoosePushes {
  const Account* accounts;
  float* pushes;
  bool must_retreat;

  INKVIS_HD void operator()(uint64_t label) const { pushes[label] = accounts[label].push(must_retreat); }
};

struct Pushing {
  NetView net;
  /// By label, in the state's units for each of the voxel normal's.
  const float* pushes;

  /// A node's offset after the push, in the state's units, before it is limited.
  INKVIS_HD Float3 pushed(uint64_t number, const Node& node, Float3 offset) const {
    Float3 push;
    float furthest = kRetreat;
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      const float own = pushes[label];
      furthest = greater(furthest, own);
      if (own != 0 && own < kRetreat) push = push + voxel_normal(corners, node.pins) * own;
    });
    return (furthest > kRetreat ? (offset * (kRetreat / furthest)).as<int>().as<float>() : offset) + push;
  }
};

/// Estimates from a sample of the nodes what the pushes would do to an even grid's labels, and moves nothing.
struct Rehearse : Pushing {
  /// One node is taken from each run of so many.
  static constexpr uint64_t kRun = 16;
  /// The columns of the sums, beside kStiffness: the gain in voxels times Site::kVoxel, and the nodes taken.
  static constexpr int kGain = 0, kTaken = 1;

  template <class Add>
  INKVIS_HD void operator()(uint64_t item, Add add) const {
    const uint64_t number = item * kRun + scramble(item) % kRun;
    const Node node = net.nodes[number];
    const Float3 offset = net.sites[number].offset() * Site::kVoxel, most = Float3{1, 1, 1} * Site::kMostOffset;
    const Float3 way = greater(lesser(pushed(number, node, offset), most), most * -1.0F) - offset;
    for_each_label(net, number, node, [&](uint32_t label, uint32_t corners) {
      const Float3 normal = voxel_normal(corners, node.pins);
      add(label, kGain, static_cast<int64_t>(dot(normal, way) * (kRun / 4.0F)));
      add(label, kTaken, 1);
      add(label, kStiffness, static_cast<uint64_t>(dot(normal, normal)) * (kRun * Scale::kUnits / 32));
    });
  }
};

/// One Jacobi step toward the pushes that would leave every label right.
struct CorrectPushes {
  const Account* accounts;
  const int64_t* sums;
  float* pushes;

  INKVIS_HD void operator()(uint64_t label) const {
    /// With fewer, the estimate is too rough, and the label waits for the rounds.
    constexpr int64_t kLeastTaken = 16;
    const Account& account = accounts[label];
    const int64_t* own = sums + 3 * label;
    if (account.has_collapsed()) return (void)(pushes[label] = account.retreat());
    if (own[Rehearse::kTaken] < kLeastTaken) return;
    const double gain = static_cast<double>(own[Rehearse::kGain]) / Site::kVoxel;
    pushes[label] += Account::push_for(account.wanted() - gain, own[kStiffness]);
  }
};

/// Marks the nodes of the labels that have a push, and the odd nodes of the other triangles that those move.
struct MarkPushed : Pushing {
  /// Of those to choose from, or null for all.
  const uint32_t* list;
  uint8_t* marks;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t number = list != nullptr ? list[item] : item;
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
  /// Null for all the nodes.
  const uint32_t* list;

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t number = list != nullptr ? list[item] : item;
    const Float3 offset = pushed(number, Node(net.nodes[number]), net.sites[number].offset() * Site::kVoxel);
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
        labels_(request.highest + uint64_t{1}),
        marks_(static_cast<uint64_t*>(scratch)),
        list_(reinterpret_cast<uint32_t*>(marks_ + mark_words())) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const std::vector<Scale::Cell> cells = cells_along(request, axis); !cells.empty())
        tables_[axis] = device.upload(cells);
      scale_.tables[axis] = tables_[axis].as<Scale::Cell>();
    }
    weigh(Book::Of::relaxed_net);
  }

  /// Returns whether there was anything to do.
  bool run_round(int round) {
    /// After so many, labels retreat instead, which must end since at rest they are exact.
    constexpr int kPushRounds = 20;
    /// A label that is still off after so many with only some of its nodes gets them all.
    constexpr int kRoundsOfList = 8;
    const AccountCounts counts = sum_each(device_, "labels: audit", labels_, CountAccounts{accounts_.as<Account>()});
    if (counts.off == 0) return false;
    if (round == 0 && is_even_ && counts.worth_listing > labels_ / 4) return push_together(), true;
    if (counts.off_unlisted > 0 && (round >= next_listing_ || round >= kPushRounds)) {
      make_list(nullptr, net_.size());
      next_listing_ = round + kRoundsOfList;
    } else if (counts.worth_listing < counts.listed / 4) {
      make_list(list_, listed_evens_ + listed_odds_);
    }
    for_each(device_, "labels: choose", labels_,
             ChoosePushes{accounts_.as<Account>(), pushes_.as<float>(), round >= kPushRounds});
    for_each(device_, "labels: push", listed_evens_ + listed_odds_, wide(PushNode{pushing(), list_}));
    weigh(Book::Of::pushed_list);
    return true;
  }

 private:
  uint64_t mark_words() const { return divide_up(net_.size(), ListMarked::kMarks); }

  void weigh(Book::Of of) {
    const bool is_whole = of == Book::Of::relaxed_net || of == Book::Of::pushed_net;
    const uint32_t* list = is_whole ? nullptr : list_ + listed_evens_;
    const uint64_t count = is_whole ? net_.odds : listed_odds_;
    const Also also = of == Book::Of::relaxed_net ? Also::at_rest
                      : of == Book::Of::new_list  ? Also::stiffness
                                                  : Also::nothing;
    const int64_t* sums = is_even_
                              ? weights_.add_up("labels: weigh", count, WeighLabels<true>{net_, scale_, list, also})
                              : weights_.add_up("labels: weigh", count, WeighLabels<false>{net_, scale_, list, also});
    for_each(device_, "labels: book", labels_, Book{of, sums, accounts_.as<Account>(), is_even_});
  }

  Pushing pushing() const { return {net_, pushes_.as<float>()}; }

  void push_together() {
    constexpr int kRehearsals = 3;
    device_.fill(pushes_.data(), 0, labels_ * sizeof(float));
    for (int i = 0; i < kRehearsals; ++i) {
      const int64_t* sums = weights_.add_up("labels: rehearse", net_.size() / Rehearse::kRun, Rehearse{pushing()});
      for_each(device_, "labels: correct", labels_, CorrectPushes{accounts_.as<Account>(), sums, pushes_.as<float>()});
    }
    for_each(device_, "labels: push", net_.size(), wide(PushNode{pushing(), nullptr}));
    weigh(Book::Of::pushed_net);
  }

  /// From among some nodes, or with null from all.
  void make_list(const uint32_t* from, uint64_t count) {
    device_.fill(marks_, 0, mark_words() * sizeof(uint64_t));
    for_each(device_, "labels: choose", labels_,
             ChooseListed{accounts_.as<Account>(), pushes_.as<float>(), from == nullptr});
    for_each(device_, "labels: mark", count, wide(MarkPushed{pushing(), from, reinterpret_cast<uint8_t*>(marks_)}));
    const auto list = [&](uint64_t begin, uint64_t end, uint32_t* into) {
      return scanner_.scan("labels: pushed", divide_up(end, ListMarked::kMarks) - begin / ListMarked::kMarks,
                           ListMarked{marks_, begin, end, into});
    };
    listed_evens_ = list(0, net_.evens, list_);
    listed_odds_ = list(net_.evens, net_.size(), list_ + listed_evens_);
    weigh(Book::Of::new_list);
  }

  Device& device_;
  NetView net_;
  bool is_even_;
  Buffer tables_[3]{Buffer(), Buffer(), Buffer()};
  Scale scale_{};
  Weights weights_;
  uint64_t labels_;
  Buffer accounts_{labels_ * sizeof(Account), device_.overhead_memory()};
  Buffer pushes_{labels_ * sizeof(float), device_.overhead_memory()};
  /// A byte for each node, and the nodes that are marked: the even ones first.
  uint64_t* marks_;
  uint32_t* list_;
  uint64_t listed_evens_ = 0, listed_odds_ = 0;
  int next_listing_ = 0;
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
