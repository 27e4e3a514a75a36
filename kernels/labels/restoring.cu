// Weighs every label, and then pushes the nodes of those that are off along their voxel normals, in rounds that go over
// only those nodes.
#include "inkvis/labels/restoring.hpp"

#include <algorithm>
#include "inkvis/labels/account.hpp"

namespace inkvis::labelling {
namespace {

struct Audit {
  uint32_t off, off_unlisted, worth_listing;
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

/// A node of a label that has a push keeps its mark, and those that it is linked to get one. Any other loses its mark.
/// Done for the marked odd nodes and then the even ones, this leaves the even nodes that will move, and the odd nodes
/// of all the triangles that will.
struct MarkPushed {
  static constexpr int kBlocks = 12;
  NetView net;
  const float* pushes;
  Marks marks;
  uint64_t first;

  INKVIS_HD bool is_pushed(uint64_t number, const Node& node) const {
    float sum = pushes[node.labels[0]];
    net.for_each_part_but_first(number, node, [&](uint32_t label, uint32_t) { sum += pushes[label]; });
    return sum > 0;
  }

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t number = first + item;
    const Node node = net.nodes[number];
    const uint32_t links = net.tables->patterns[node.pattern].links;
    if (!is_pushed(number, node)) return marks.remove(number);
    INKVIS_UNROLL
    for (int face = 0; face < kCellFaces; ++face) {
      if ((links >> face & 1) != 0) marks.add(net.first_beside(number) + node.across(face));
    }
  }

  /// No CPU could predict which links lead to a mark, so it compacts the others first.
  void run_on(std::span<const uint32_t> items) const {
    const auto beside = static_cast<uint32_t>(net.first_beside(first));
    PushReach reach;
    for_each_batch(items, [&](NodeList list) {
      batch_stages().find_reach(net, pushes, first, list, reach);
      for (const uint32_t item : std::span(reach.idle, reach.idle_count)) marks.remove(first + item);
      size_t unmarked = 0;
      for (const uint32_t item : std::span(reach.linked, reach.linked_count))
        reach.linked[unmarked] = item, unmarked += marks.has(beside + item) ? 0 : 1;
      for (const uint32_t item : std::span(reach.linked, unmarked)) marks.add(beside + item);
    });
  }
};

/// A CPU takes the parities one after the other.
struct PushListed : PushNode {
  void run_on(std::span<const uint32_t> numbers) const {
    const size_t evens = std::ranges::lower_bound(numbers, net.evens) - numbers.begin();
    for (const NodeList parity : {numbers.first(evens), numbers.subspan(evens)})
      for_each_batch(parity, [&](NodeList list) { batch_stages().push(net, pushes, list); });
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
  VolumeRestorer(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables, bool has_counted,
                 Buffer& scratch)
      : device_(device),
        net_(net),
        is_even_(request.geometry.is_even()),
        has_even_fans_(is_even_ && request.box.extent().x <= FineFans::kWidest),
        weights_(device, request.highest, tables.sums),
        labels_(request.highest + uint64_t{1}),
        accounts_(tables.accounts.reserve_for<Account>(labels_)),
        pushes_(tables.pushes.reserve_for<float>(labels_)),
        audit_(tables.audit.reserve_for<Audit>(1)),
        list_{scratch.reserve_for<uint32_t>(mark_words())} {
    for (int axis = 0; axis < 3; ++axis) {
      if (const std::vector<Scale::Cell> cells = cells_along(request, axis); !cells.empty())
        tables_[axis] = device.upload(cells);
      scale_.tables[axis] = tables_[axis].as<Scale::Cell>();
    }
    if (has_counted) {
      weigh<Also::nothing, true>();
    } else {
      weigh<Also::at_rest, true>();
    }
  }

  uint32_t labels_off() const { return counts_.off; }
  bool has_work() const {
    /// Retreating takes a node to rest in 25 rounds, but can set off its neighbours.
    constexpr int kMostRounds = 400;
    return counts_.off > 0 && round_ < kMostRounds;
  }

  /// Begins the first list.
  Spotter spotter() {
    if (!has_work()) return {};
    choose(true);
    device_.fill(list_.words, 0, mark_words() * sizeof(uint32_t));
    return {pushes_, list_};
  }

  void run_round() {
    /// In labels. A shorter list would save less than it takes to make.
    constexpr uint32_t kLongList = 32;
    if (round_ == 0) {
      // A junction names only two of its labels, so the spotter misses some nodes. They lie beside those that it finds.
      spread_marks();
      weigh<Also::stiffness, false>();
    } else if (needs_whole_net()) {
      choose(true);
      device_.fill(list_.words + net_.evens / 32, 0xff, (mark_words() - net_.evens / 32) * sizeof(uint32_t));
      spread_marks();
      weigh<Also::stiffness, false>();
      next_listing_ = round_ + kRoundsOfList;
    } else if (chosen_ >= kLongList && counts_.worth_listing < chosen_ / 3) {
      // Any sooner, and labels that have lost their nodes may be set off again, and need the whole net.
      choose(false);
      spread_marks();
      weigh<Also::stiffness, false>();
    }
    const OnMarked push(device_, PushListed{{net_, pushes_}}, list_, 0, net_.size());
    for_each(device_, "labels: push", push.items(), wide(push));
    ++round_;
    off_before_ = counts_.off;
    weigh<Also::nothing, false>();
  }

 private:
  /// A label that is still off after so many with only some of its nodes gets them all. The first list is not sure to
  /// have all the nodes of any.
  static constexpr int kRoundsOfList = 6;

  /// After 20 rounds, labels retreat instead, which must end since at rest they are exact.
  bool must_retreat() const { return round_ >= 20; }
  /// That costs as much as many rounds, so it waits while each still halves the number that are off.
  bool needs_whole_net() const {
    const bool is_first = next_listing_ == kRoundsOfList, has_stalled = 2 * counts_.off > off_before_;
    return (is_first || counts_.off_unlisted > 0) && (must_retreat() || (round_ >= next_listing_ && has_stalled));
  }
  uint64_t mark_words() const { return divide_up<uint64_t>(net_.size(), 32); }

  /// All the odd nodes, or those in the list.
  template <Also kAlso, bool kIsWhole>
  void weigh() {
    const auto add_up = [&](const auto& body) {
      if constexpr (kIsWhole) {
        return weights_.add_up("labels: weigh", net_.odds, body);
      } else {
        const OnMarked listed(device_, body, list_, net_.evens, net_.size());
        return weights_.add_up("labels: weigh", listed.items(), listed);
      }
    };
    const int64_t* sums = has_even_fans_ ? add_up(WeighLabels<true, kAlso>{net_, scale_})
                                         : add_up(WeighLabels<false, kAlso>{net_, scale_});
    device_.fill(audit_, 0, sizeof(Audit));
    for_each(device_, "labels: book", labels_,
             Book{kAlso, kIsWhole, sums, accounts_, audit_, pushes_, is_even_, must_retreat()});
    if (kAlso != Also::stiffness) counts_ = device_.download(audit_, 1)[0];
  }

  void choose(bool is_from_net) {
    chosen_ = counts_.worth_listing;
    for_each(device_, "labels: choose", labels_, ChooseListed{accounts_, pushes_, is_from_net});
  }

  void mark_from(uint64_t begin, uint64_t end) {
    const OnMarked mark(device_, MarkPushed{net_, pushes_, list_, begin}, list_, begin, end);
    for_each(device_, "labels: mark", mark.items(), wide(mark));
  }
  void spread_marks() {
    mark_from(net_.evens, net_.size());
    mark_from(0, net_.evens);
  }

  Device& device_;
  NetView net_;
  bool is_even_, has_even_fans_;
  Buffer tables_[3]{Buffer(), Buffer(), Buffer()};
  Scale scale_{};
  Weights weights_;
  uint64_t labels_;
  Account* accounts_;
  float* pushes_;
  Audit* audit_;
  /// From the last weighing after the nodes moved.
  Audit counts_{};
  /// The nodes that rounds go over.
  Marks list_;
  /// How many labels it was made for, counting those that have only some of their nodes in it.
  uint32_t chosen_ = 0;
  uint32_t off_before_ = 0;
  int round_ = 0, next_listing_ = kRoundsOfList;
};

}  // namespace

uint32_t restore_volumes(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables,
                         bool has_counted, Buffer& scratch, Progress& progress,
                         const std::function<void(const Spotter&)>& pass_over) {
  VolumeRestorer restorer(device, net, request, tables, has_counted, scratch);
  const uint32_t off = restorer.labels_off();
  pass_over(restorer.spotter());
  for (; restorer.has_work(); restorer.run_round()) progress.report(progress.share());
  return off;
}

}  // namespace inkvis::labelling
