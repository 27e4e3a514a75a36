// Frames with their positions numbered and their keys made fit to sort by, and ways to group them.
#pragma once

#include <map>

#include "volume/dicom/frames.hpp"

namespace inkvis::io::dicom {

struct Item {
  const Frame* frame;
  std::vector<StepKey> keys;
  /// Numbers the distinct heights, from the lowest.
  size_t position = 0;

  double key(size_t column) const { return keys[column].value; }
};

/// By rising position.
using Group = std::vector<const Item*>;

/// By rising height. `pixel` is the smaller pixel spacing, in the heights' unit.
std::vector<Item> keyed(const std::vector<Frame>& frames, double pixel);

Group group_of(const std::vector<Item>& items);
/// Of the first key of that kind.
size_t column_of(const Item& item, StepKey::Kind kind);

/// By rising position, or value of the key.
std::vector<Group> by_position(const Group& group);
std::vector<Group> by_key(const Group& group, size_t column);
size_t largest_size(const std::vector<Group>& groups);

/// Whether two frames share a position; and whether two that do differ in the key.
bool repeats(const Group& group);
bool tells_apart(const Group& group, size_t column);

}  // namespace inkvis::io::dicom
