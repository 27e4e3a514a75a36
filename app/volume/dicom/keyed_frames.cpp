#include "volume/dicom/keyed_frames.hpp"

namespace inkvis::io::dicom {
namespace {

using Kind = StepKey::Kind;

/// By rising value of `key`.
template <class Key>
std::vector<Group> split_by(const Group& group, Key key) {
  std::map<double, Group> parts;
  for (const Item* item : group) parts[static_cast<double>(key(*item))].push_back(item);
  std::vector<Group> result;
  result.reserve(parts.size());
  for (auto& part : parts) result.push_back(std::move(part.second));
  return result;
}

/// Numbers the positions of `items`, which are by rising height. Returns how far one position's frames lie apart.
double number_positions(std::vector<Item>& items, double tolerance) {
  double widest = 0;
  for (size_t i = 1, first = 0; i < items.size(); ++i) {
    if (items[i].frame->height - items[i - 1].frame->height > tolerance) first = i;
    items[i].position = items[i - 1].position + (first == i ? 1 : 0);
    widest = std::max(widest, items[i].frame->height - items[first].frame->height);
  }
  return widest;
}

/// The least distance between two slices of one temporal position, where there are several of those. Otherwise 0.
double gap_within_steps(const std::vector<Item>& items, double pixel) {
  const std::vector<Group> steps = by_key(group_of(items), column_of(items[0], Kind::temporal_position));
  double least = HUGE_VAL;
  for (const Group& step : steps) {
    for (size_t i = 1; i < step.size(); ++i) {
      if (const double gap = step[i]->frame->height - step[i - 1]->frame->height; gap > pixel / 20)
        least = std::min(least, gap);
    }
  }
  return steps.size() > 1 && least < HUGE_VAL ? least : 0;
}

/// Positions jitter or drift from step to step. But thick slices may also be reconstructed at close intervals, and
/// then a wide tolerance would chain them all together.
void find_positions(std::vector<Item>& items, double pixel) {
  if (const double gap = gap_within_steps(items, pixel); gap > 0 && number_positions(items, 0.4 * gap) < 0.6 * gap)
    return;
  const double gap = std::abs(items[0].frame->stated_gap());
  const double wide = gap > 0 ? std::min(gap / 5, pixel) : pixel / 20;
  if (number_positions(items, wide) > wide) number_positions(items, wide / 20);
}

double range_of(const Group& group, size_t column) {
  const auto [least, most] = std::ranges::minmax(group, {}, [column](const Item* item) { return item->key(column); });
  return most->key(column) - least->key(column);
}

/// Times without a date that lie over half a day apart have passed midnight.
void pass_midnight(std::vector<Item>& items) {
  constexpr double kDay = 86400;
  const size_t moment = column_of(items[0], Kind::moment);
  const auto is_time_of_day = [&](const Item& item) { return item.key(moment) >= 0 && item.key(moment) < kDay; };
  if (!std::ranges::all_of(items, is_time_of_day) || range_of(group_of(items), moment) < 0.75 * kDay) return;
  for (Item& item : items) item.keys[moment].value += item.key(moment) < kDay / 2 ? kDay : 0;
}

/// A gated scan takes each step at the same time after another heartbeat, give or take a few milliseconds.
void forget_trigger_jitter(std::vector<Item>& items) {
  constexpr double kLeastPhase = 8;
  const size_t trigger = column_of(items[0], Kind::trigger);
  const Group all = group_of(items);
  if (!tells_apart(all, column_of(items[0], Kind::moment))) return;
  for (const Group& frames : by_position(all)) {
    if (range_of(frames, trigger) > kLeastPhase * static_cast<double>(frames.size() - 1)) return;
  }
  for (Item& item : items) item.keys[trigger].value = 0;
}

/// Where the Acquisition Number says nothing, clear pauses in the times may part steps or table runs in its stead.
void number_acquisitions(std::vector<Item>& items) {
  const size_t moment = column_of(items[0], Kind::moment), acquisition = column_of(items[0], Kind::acquisition);
  const Group all = group_of(items);
  if (tells_apart(all, acquisition) || !tells_apart(all, moment)) return;
  std::vector<double> times(items.size());
  std::ranges::transform(items, times.begin(), [&](const Item& item) { return item.key(moment); });
  std::ranges::sort(times);
  std::multimap<double, double, std::greater<>> ends_by_pause;
  for (size_t i = 1; i < times.size(); ++i) ends_by_pause.emplace(times[i] - times[i - 1], times[i]);

  // Steps are as many as a position has frames. Table runs may be more, but they repeat few positions.
  const std::vector<Group> positions = by_position(all);
  const size_t most = 2 * items.size() < 3 * positions.size() ? items.size() / 4 : 0;
  std::vector<double> starts;
  for (auto pause = ends_by_pause.begin(); starts.size() + 1 < std::max(most, largest_size(positions));) {
    starts.insert(std::ranges::upper_bound(starts, pause->second), pause->second);
    const double shortest = (pause++)->first;
    if (pause == ends_by_pause.end() || shortest <= 3 * pause->first) continue;
    const auto run_of = [&](const Item& item) {
      return std::ranges::upper_bound(starts, item.key(moment)) - starts.begin();
    };
    if (std::ranges::any_of(split_by(all, run_of), repeats)) continue;
    for (Item& item : items) item.keys[acquisition].value = static_cast<double>(run_of(item));
    return;
  }
}

}  // namespace

std::vector<Item> keyed(const std::vector<Frame>& frames, double pixel) {
  std::vector<Item> items;
  items.reserve(frames.size());
  for (const Frame& frame : frames) items.push_back({&frame, frame.step_keys()});
  std::ranges::stable_sort(items, {}, [](const Item& item) { return item.frame->height; });
  find_positions(items, pixel);
  pass_midnight(items);
  forget_trigger_jitter(items);
  number_acquisitions(items);
  return items;
}

Group group_of(const std::vector<Item>& items) {
  Group group(items.size());
  std::ranges::transform(items, group.begin(), [](const Item& item) { return &item; });
  return group;
}

size_t column_of(const Item& item, Kind kind) {
  return std::ranges::find(item.keys, kind, &StepKey::kind) - item.keys.begin();
}

std::vector<Group> by_position(const Group& group) {
  return split_by(group, [](const Item& item) { return item.position; });
}

std::vector<Group> by_key(const Group& group, size_t column) {
  return split_by(group, [column](const Item& item) { return item.key(column); });
}

bool repeats(const Group& group) { return std::ranges::adjacent_find(group, {}, &Item::position) != group.end(); }

bool tells_apart(const Group& group, size_t column) {
  return std::ranges::adjacent_find(group, [column](const Item* a, const Item* b) {
           return a->position == b->position && a->key(column) != b->key(column);
         }) != group.end();
}

size_t largest_size(const std::vector<Group>& groups) {
  return std::ranges::max_element(groups, {}, &Group::size)->size();
}

}  // namespace inkvis::io::dicom
