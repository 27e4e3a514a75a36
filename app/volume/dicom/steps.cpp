// Frames are first split by the labels that the standard provides. What then still shares a position is dealt out by
// rank, in the order of the clocks. A key counts only if it differs between two frames at one position, which leaves
// out those that number the slices.
#include "volume/dicom/steps.hpp"

#include <set>

#include "volume/dicom/keyed_frames.hpp"

namespace inkvis::io::dicom {
namespace {

using Kind = StepKey::Kind;

class Sorter {
 public:
  Sorter(const std::vector<Frame>& frames, double pixel)
      : items_(keyed(frames, pixel)), all_(group_of(items_)), acquisition_(column_of(items_[0], Kind::acquisition)) {
    for (size_t column = 0; column < items_[0].keys.size(); ++column) {
      if (!tells_apart(all_, column)) continue;
      telling_.push_back(column);
      if (kind(column) != Kind::unordered_label) ordering_.push_back(column);
    }
  }

  Steps sort() && {
    std::vector<Group> groups{all_};
    split_all(groups, {Kind::label, Kind::temporal_position, Kind::unordered_label});
    const bool labelled = groups.size() > 1;
    for (Group& group : groups) join_table_runs(group);
    if (!labelled && are_separate_scans(groups[0])) {
      groups = by_key(groups[0], acquisition_);
      result_.are_separate_scans = true;
    }
    split_all(groups, {Kind::clock, Kind::trigger, Kind::moment, Kind::acquisition});

    std::vector<Group> steps;
    for (const Group& group : groups) {
      for (Group& step : deal_out(group)) steps.push_back(std::move(step));
    }
    result_.left_out = items_.size();
    for (const auto& [keys, step] : in_order(std::move(steps))) {
      std::vector<Frame>& frames = result_.frames.emplace_back();
      for (const Item* item : step) frames.push_back(*item->frame);
      result_.left_out -= step.size();
    }
    return std::move(result_);
  }

 private:
  Kind kind(size_t column) const { return items_[0].keys[column].kind; }

  std::vector<double> order_of(const Item* item) const {
    std::vector<double> keys(ordering_.size());
    std::ranges::transform(ordering_, keys.begin(), [&](size_t column) { return item->key(column); });
    return keys;
  }

  /// Clocks also run from slice to slice, so steps are compared at the position that most of them have.
  std::multimap<std::vector<double>, Group> in_order(std::vector<Group> steps) const {
    std::vector<size_t> holders(items_.back().position + 1);
    for (const Group& step : steps) {
      for (const Item* item : step) ++holders[item->position];
    }
    const size_t common = std::ranges::max_element(holders) - holders.begin();
    std::multimap<std::vector<double>, Group> ordered;
    for (Group& step : steps) {
      const auto there = std::ranges::lower_bound(step, common, {}, &Item::position);
      const std::vector<double> keys = order_of(there != step.end() ? *there : step.back());
      ordered.emplace(keys, std::move(step));
    }
    return ordered;
  }

  /// A key names steps if its values each cover most positions. A clock must also have no more values than there can
  /// be steps, or it differs from slice to slice.
  std::vector<Group> split(const Group& group, size_t column) const {
    if (!tells_apart(group, column)) return {group};
    const std::vector<Group> parts = by_key(group, column), positions = by_position(group);
    const bool is_label =
        kind(column) == Kind::label || kind(column) == Kind::temporal_position || kind(column) == Kind::unordered_label;
    const bool names_steps =
        2 * group.size() > parts.size() * positions.size() && (is_label || parts.size() <= largest_size(positions));
    return names_steps ? parts : std::vector<Group>{group};
  }

  void split_all(std::vector<Group>& groups, const std::set<Kind>& kinds) const {
    for (const size_t column : telling_) {
      if (!kinds.contains(kind(column))) continue;
      for (const Group& group : std::exchange(groups, {})) {
        for (Group& part : split(group, column)) groups.push_back(std::move(part));
      }
    }
  }

  /// Where acquisitions follow each other along the table and overlap a little, the lower one keeps the overlap.
  void join_table_runs(Group& group) const {
    std::vector<Group> runs = by_key(group, acquisition_);
    if (std::ranges::any_of(runs, repeats)) return;
    std::ranges::stable_sort(runs, {}, [](const Group& run) { return run[0]->position; });
    Group joined = runs[0];
    for (size_t i = 1; i < runs.size(); ++i) {
      const auto beyond = std::ranges::upper_bound(runs[i], joined.back()->position, {}, &Item::position);
      const auto overlap = static_cast<size_t>(beyond - runs[i].begin());
      if (2 * overlap > std::min(runs[i].size(), runs[i - 1].size())) return;
      // Runs of two or three slices that interleave overlap by as little, but they share no position.
      if (overlap > 0 && runs[i].size() < 4 && !repeats(group)) return;
      joined.insert(joined.end(), beyond, runs[i].end());
    }
    group = std::move(joined);
  }

  /// As when the phases of a contrast CT cover different parts of the body. Some scanners number every rotation,
  /// and those are no scans of their own.
  bool are_separate_scans(const Group& group) const {
    if (!tells_apart(group, acquisition_)) return false;
    const std::vector<Group> scans = by_key(group, acquisition_);
    const size_t positions = by_position(group).size();
    // But where most cover all, they are the steps of a run that was cut short.
    const size_t partial =
        std::ranges::count_if(scans, [&](const Group& scan) { return 4 * scan.size() < 3 * positions; });
    return scans.size() * 4 <= group.size() && std::ranges::none_of(scans, repeats) && 2 * partial >= scans.size();
  }

  /// Step k takes the kth frame of each position that has the usual number of them.
  std::vector<Group> deal_out(const Group& group) {
    std::vector<Group> positions = by_position(group);
    std::map<size_t, size_t> tally;
    for (Group& frames : positions) {
      std::ranges::stable_sort(frames, {}, [&](const Item* item) { return order_of(item); });
      ++tally[frames.size()];
    }
    // A few repeats are copies. Otherwise a tie goes to the greater count, since images go missing more often.
    const auto commonest =
        std::max_element(tally.rbegin(), tally.rend(), [](auto a, auto b) { return a.second < b.second; });
    const size_t count = 2 * tally[1] >= positions.size() ? 1 : commonest->first;
    std::vector<const Group*> usual;
    for (const Group& frames : positions) {
      if (frames.size() == count) usual.push_back(&frames);
    }
    std::vector<Group> steps(count);
    for (const Group& frames : positions) {
      const Group matched = count == 1 || frames.size() == count ? frames : match(frames, usual);
      for (size_t k = 0; k < count; ++k) {
        if (matched[k] != nullptr) steps[k].push_back(matched[k]);
      }
    }
    return steps;
  }

  /// What a key reads at `height` in step k, going by two usual positions.
  static double predicted(const Group& near, const Group& far, size_t k, size_t column, double height) {
    const double span = far[0]->frame->height - near[0]->frame->height;
    return std::lerp(near[k]->key(column), far[k]->key(column),
                     &near != &far ? (height - near[0]->frame->height) / span : 0);
  }

  static double least_interval(const Group& frames, size_t column) {
    double interval = HUGE_VAL;
    for (size_t k = 1; k < frames.size(); ++k)
      interval = std::min(interval, frames[k]->key(column) - frames[k - 1]->key(column));
    return interval;
  }

  /// Each step's frame or null, if every frame or every step reads as predicted.
  static std::optional<Group> fit(const Group& frames, const Group& near, const Group& far, size_t column,
                                  double slack) {
    const double tolerance = slack * least_interval(near, column);
    Group matched(near.size());
    size_t found = 0;
    for (size_t k = 0; k < near.size(); ++k) {
      const double expected = predicted(near, far, k, column, frames[0]->frame->height);
      const auto fits = std::ranges::find_if(
          frames, [&](const Item* item) { return std::abs(item->key(column) - expected) < tolerance; });
      matched[k] = fits != frames.end() ? *fits : nullptr;
      found += fits != frames.end() ? 1 : 0;
    }
    return found == std::min(frames.size(), near.size()) ? std::optional(matched) : std::nullopt;
  }

  /// For a position with too few or too many frames: each step's frame, or null. Nearby usual positions predict what
  /// a clock should read here at each step.
  Group match(const Group& frames, std::vector<const Group*> usual) {
    const auto distance = [&](const Group* other) {
      return std::abs((*other)[0]->frame->height - frames[0]->frame->height);
    };
    std::ranges::stable_sort(usual, {}, distance);
    // Scanners may take every second slice first, so a prediction counts for more if a third position bears it out.
    std::vector<const Group*> alternate = usual;
    std::erase_if(alternate, [&](const Group* other) { return (*other)[0]->position % 2 != frames[0]->position % 2; });
    for (const size_t column : ordering_) {
      for (const std::vector<const Group*>* others : {&usual, &alternate}) {
        if (others->size() < 3) continue;
        const Group &near = *(*others)[0], &far = *(*others)[1], &third = *(*others)[2];
        if (fit(third, near, far, column, 0.1) != third) continue;
        if (const auto matched = fit(frames, near, far, column, 0.4)) return *matched;
      }
    }
    const Group &near = *usual[0], &far = *usual[usual.size() > 1 ? 1 : 0];
    for (const size_t column : ordering_) {
      if (const auto matched = fit(frames, near, far, column, 0.4)) return *matched;
    }
    // Frames that agree in every key are copies of each other, so any will do.
    result_.is_ambiguous |= std::ranges::any_of(ordering_, [&](size_t column) { return tells_apart(near, column); });
    Group matched = frames;
    matched.resize(near.size());
    return matched;
  }

  std::vector<Item> items_;
  Group all_;
  size_t acquisition_;
  /// The keys that differ at some position, and those of them that give an order.
  std::vector<size_t> telling_, ordering_;
  Steps result_;
};

}  // namespace

Steps sort_into_steps(const std::vector<Frame>& frames, double pixel) { return Sorter(frames, pixel).sort(); }

}  // namespace inkvis::io::dicom
