#include "volume/dicom/stacks.hpp"

#include <numbers>
#include <set>

#include "volume/placement.hpp"

namespace inkvis::io::dicom {
namespace {

/// Attributes are decimal text, often of few digits. These say how much may differ and still be the same.
constexpr double kSameDirection = 2e-3, kSameSpacing = 1e-3, kSameMillimetres = 1e-4, kEvenSteps = 0.01;

Stack plane_of(const File& file, size_t frame) {
  Stack stack;
  if (const auto cosines = file.numbers(Tag::orientation, 6, frame); !cosines.empty()) {
    const Double3 row = normalized(vector_at(cosines.data())), column = normalized(vector_at(&cosines[3]));
    if (length(cross(row, column)) > 0.5) stack.directions = {row, column};
  }
  for (const Tag tag : {Tag::imager_pixel_spacing, Tag::pixel_spacing}) {
    // The distance between rows comes first.
    const auto spacing = file.numbers(tag, 2, frame);
    if (!spacing.empty() && spacing[0] > 0 && spacing[1] > 0) stack.spacing = {spacing[1], spacing[0]};
  }
  return stack;
}

Double3 normal_of(const Stack& stack) {
  return stack.directions ? normalized(cross((*stack.directions)[0], (*stack.directions)[1])) : Double3{0, 0, 1};
}

bool is_parallel(const Stack& a, const Stack& b) {
  if (a.directions.has_value() != b.directions.has_value() || a.spacing.has_value() != b.spacing.has_value())
    return false;
  for (int i = 0; i < 2; ++i) {
    if (a.directions && length((*a.directions)[i] - (*b.directions)[i]) > kSameDirection) return false;
    if (a.spacing && std::abs((*a.spacing)[i] / (*b.spacing)[i] - 1) > kSameSpacing) return false;
  }
  return true;
}

/// 0 where the file does not say. Nuclear medicine gives a sign too.
double stated_gap(const Frame& frame) {
  const double spacing = frame.number(Tag::slice_spacing, 0);
  return spacing != 0 ? spacing : frame.number(Tag::slice_thickness, 0);
}

/// `offsets` are an RT dose grid's.
std::optional<Double3> position_of(const Frame& frame, Double3 normal, const std::vector<double>& offsets) {
  const File& file = frame.image->file();
  const auto given = file.numbers(Tag::position, 3, frame.index);
  if (given.empty()) return std::nullopt;
  const Double3 position = vector_at(given.data());
  if (frame.image->frames() == 1) return position;
  if (frame.index < file.per_frame.size() && file.per_frame[frame.index].contains(Tag::position)) return position;
  if (!offsets.empty()) return position + normal * (offsets[frame.index] - offsets[0]);
  if (stated_gap(frame) == 0) return std::nullopt;
  return position + normal * (stated_gap(frame) * static_cast<double>(frame.index));
}

/// Orders `items` by `key`, computing each key once and keeping ties in place.
template <class T, class Key>
void sort_by(std::vector<T>& items, Key key) {
  std::multimap<decltype(key(items[0])), T> sorted;
  for (T& item : items) sorted.emplace(key(item), std::move(item));
  items.clear();
  for (auto& entry : sorted) items.push_back(std::move(entry.second));
}

void arrange(Stack& stack) {
  const bool placed = stack.frames[0].position.has_value();
  sort_by(stack.frames, [&](const Frame& frame) {
    if (!placed) return std::array<double, 4>{frame.number(Tag::instance_number, 0)};
    return std::array{frame.number(Tag::echo_number, 0),
                      frame.number(Tag::temporal_index, frame.number(Tag::temporal_position, 0)),
                      frame.number(Tag::acquisition_number, 0), frame.number(Tag::instance_number, 0)};
  });
  std::map<double, std::vector<Frame>> by_height;
  const Double3 normal = normal_of(stack);
  for (const Frame& frame : stack.frames) {
    const double height = placed ? dot(*frame.position, normal) : static_cast<double>(by_height.size());
    const auto near = by_height.lower_bound(height - kSameMillimetres);
    const bool repeats = near != by_height.end() && near->first <= height + kSameMillimetres;
    (repeats ? near->second : by_height[height]).push_back(frame);
  }
  stack.slices.clear();
  for (auto& entry : by_height) stack.slices.push_back(std::move(entry.second));
}

bool is_regular(const Stack& stack) { return stack.steps() * stack.slices.size() == stack.frames.size(); }

/// Where scans of different ranges share a series, each acquisition makes a stack.
std::vector<Stack> split_acquisitions(Stack stack) {
  std::map<double, Stack> acquisitions;
  for (const Frame& frame : stack.frames) {
    const auto entry =
        acquisitions.try_emplace(frame.number(Tag::acquisition_number, 0), Stack{stack.directions, stack.spacing});
    entry.first->second.frames.push_back(frame);
  }
  std::vector<Stack> parts;
  for (auto& entry : acquisitions) {
    arrange(entry.second);
    parts.push_back(std::move(entry.second));
  }
  // Some scanners number every rotation, and those are no stacks of their own.
  const bool helps = parts.size() * 4 <= stack.frames.size() && std::all_of(parts.begin(), parts.end(), is_regular);
  return helps ? parts : std::vector{std::move(stack)};
}

void place_slices(const Stack& stack, Source& source) {
  Geometry& geometry = source.info.geometry;
  const Double3 normal = normal_of(stack), first = *stack.slices.front()[0].position;
  const Double3 direction = normalized(*stack.slices.back()[0].position - first);
  std::vector<double> distances;
  double stray = 0, least_gap = HUGE_VAL, most_gap = 0;
  for (const auto& slice : stack.slices) {
    const Double3 offset = *slice[0].position - first;
    const double distance = dot(offset, normal) / dot(direction, normal);
    stray = std::max(stray, length(offset - direction * distance));
    if (!distances.empty()) {
      least_gap = std::min(least_gap, distance - distances.back());
      most_gap = std::max(most_gap, distance - distances.back());
    }
    distances.push_back(distance);
  }
  const double pixel = std::min(length(geometry.axes.column[0]), length(geometry.axes.column[1]));
  if (stray > 2 * pixel) {
    fail({"its slices stray up to ", stray,
          " mm from a straight line, so they make no grid; put each scan in its own folder"});
  }
  if (stray > 0.25 * pixel)
    source.note({"Slices are moved by up to ", stray, " mm within their planes to line them up."});
  if (const double tilt = std::acos(std::min(dot(direction, normal), 1.0)) * 180 / std::numbers::pi; tilt > 0.05) {
    source.note({"The gantry is tilted by ", std::round(tilt * 10) / 10, " degrees, so the grid is sheared."});
  }
  geometry.axes.column[2] = direction;
  set_positions(geometry, 2, distances, kEvenSteps);
  if (!geometry.is_even()) {
    source.note({"The slices are unevenly spaced, from ", least_gap, " to ", most_gap,
                 " mm, or some are missing; each lies where its file says."});
  }
}

}  // namespace

Extent Stack::extent() const {
  const FrameShape& shape = frames[0].image->shape();
  return checked_extent(shape.columns, shape.rows, slices.size());
}

size_t Stack::steps() const {
  size_t fewest = SIZE_MAX;
  for (const auto& slice : slices) fewest = std::min(fewest, slice.size());
  return fewest;
}

std::vector<Stack> stacks_of(const std::vector<std::shared_ptr<const Image>>& images) {
  std::map<std::string, std::vector<Stack>> groups;
  std::set<std::string> seen;
  for (const auto& image : images) {
    const File& file = image->file();
    // Copies of a file are dropped; anonymisers may give all files one UID, so that alone proves nothing.
    const std::string identity = join({file.text(Tag::series_uid), "/", file.text(Tag::instance_uid), "/",
                                       file.text(Tag::instance_number), "/", file.text(Tag::position)});
    if (!file.text(Tag::instance_uid).empty() && !file.text(Tag::position).empty() && !seen.insert(identity).second)
      continue;
    const auto offsets = file.numbers(Tag::frame_offsets, image->frames());
    const FrameShape& shape = image->shape();
    for (size_t index = 0; index < image->frames(); ++index) {
      Stack plane = plane_of(file, index);
      Frame frame{image, index};
      frame.position = position_of(frame, normal_of(plane), offsets);
      // A multi-frame file without positions of its own, such as a dose or a cine loop, stands alone.
      const bool alone = image->frames() > 1 && (file.per_frame.empty() || !frame.position);
      auto& stacks =
          groups[join({file.text(Tag::series_uid), "/", file.text(Tag::series_number), "/", shape.columns, "/",
                       shape.rows, "/", shape.samples, name_of(image->type()), frame.position ? "+" : "-",
                       contains(file.text(Tag::image_type), "LOCALIZER") ? "scout" : "",
                       file.text(Tag::segment_number, index), "/", alone ? file.path : ""})];
      const auto match =
          std::find_if(stacks.begin(), stacks.end(), [&](const Stack& s) { return is_parallel(s, plane); });
      (match != stacks.end() ? *match : stacks.emplace_back(std::move(plane))).frames.push_back(std::move(frame));
    }
  }
  std::vector<Stack> result;
  for (auto& group : groups) {
    for (Stack& stack : group.second) {
      arrange(stack);
      if (is_regular(stack)) {
        result.push_back(std::move(stack));
      } else {
        for (Stack& part : split_acquisitions(std::move(stack))) result.push_back(std::move(part));
      }
    }
  }
  sort_by(result, [](const Stack& stack) { return stack.file().number(Tag::series_number, 0); });
  return result;
}

void place(const Stack& stack, Source& source) {
  Geometry& geometry = source.info.geometry;
  const Frame& first = stack.slices[0][0];
  if (stack.directions) {
    geometry.axes = {{(*stack.directions)[0], (*stack.directions)[1], normal_of(stack)}};
    geometry.space = Space::lps;
  }
  geometry.unit = "mm";
  geometry.origin = first.position.value_or(Double3{});
  source.has_spacing = stack.spacing.has_value();
  if (stack.spacing) scale_axes(geometry, {(*stack.spacing)[0], (*stack.spacing)[1], 1});
  if (first.position && stack.slices.size() > 1) {
    place_slices(stack, source);
  } else {
    scale_axes(geometry, {1, 1, std::abs(stated_gap(first))});
  }
  if (!first.position)
    source.note({"The slices have no positions, so they are stacked in the order of their numbers."});
  if (!stack.directions) source.note({"The slices have no orientation, so left and right are unknown."});
  if (!is_regular(stack)) {
    source.note({"Left out ", stack.frames.size() - stack.steps() * stack.slices.size(),
                 " images that repeat the position of another."});
  }
}

}  // namespace inkvis::io::dicom
