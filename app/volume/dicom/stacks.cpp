#include "volume/dicom/stacks.hpp"

#include <set>

#include <fmt/format.h>
#include <algorithm>
#include "volume/dicom/empty_frames.hpp"
#include "volume/placement.hpp"

namespace inkvis::io::dicom {
namespace {

/// Attributes are decimal text, often of few digits. These say how much may differ and still be the same.
constexpr double kSameDirection = 2e-3, kSameSpacing = 1e-3;

/// A stack whose frames are not yet in order.
struct Pile {
  Stack stack;
  std::vector<Frame> frames;
};

Stack plane_of(const Frame& frame) {
  Stack stack{directions_of(frame)};
  for (const Tag tag : {Tag::imager_pixel_spacing, Tag::pixel_spacing}) {
    // The distance between rows comes first.
    const auto spacing = frame.file().numbers(tag, 2, frame.index);
    if (!spacing.empty() && spacing[0] > 0 && spacing[1] > 0) stack.spacing = {spacing[1], spacing[0]};
  }
  return stack;
}

/// Frames that may share a stack have the same.
std::string kind_of(const Frame& frame) {
  const File& file = frame.file();
  const FrameShape& shape = frame.image->shape();
  // A multi-frame file without positions of its own, such as a dose or a cine loop, stands alone.
  const bool alone = frame.image->frames() > 1 && (file.per_frame.empty() || !frame.position);
  return fmt::format("{}/{}/{}/{}/{}{}{}{}{}/{}", file.text(Tag::series_uid), file.text(Tag::series_number),
                     shape.columns, shape.rows, shape.samples, name_of(frame.image->type()), frame.position ? "+" : "-",
                     contains(file.text(Tag::image_type), "LOCALIZER") ? "scout" : "",
                     file.text(Tag::segment_number, frame.index), alone ? file.path : "");
}

/// For frames that all have the first one's position, or none, but different Slice Locations.
void spread_by_location(Pile& pile) {
  const Frame first = pile.frames[0];
  const auto is_like_first = [&](const Frame& frame) { return frame.location && frame.position == first.position; };
  if (!std::ranges::all_of(pile.frames, is_like_first) ||
      std::ranges::all_of(pile.frames, [&](const Frame& frame) { return frame.location == first.location; })) {
    return;
  }
  const Double3 normal = normal_of(pile.stack.directions);
  const Double3 start = first.position.value_or(normal * *first.location);
  // Some scanners count locations against the normal, which shows where the first is minus its height.
  const double height = dot(start, normal);
  const double sign = std::abs(height + *first.location) < 0.01 * std::abs(height) ? -1 : 1;
  for (Frame& frame : pile.frames) frame.position = start + normal * (sign * (*frame.location - *first.location));
  pile.stack.notes.emplace_back(
      "The slices have no positions of their own, so they are placed by Slice Location; check left and right.");
}

/// One stack, or one for each of the separate scans that the pile holds.
std::vector<Stack> arrange(Pile pile, const std::optional<ImageGrid>& drawn_on) {
  auto& [stack, frames] = pile;
  std::ranges::stable_sort(frames, {}, [](const Frame& frame) { return frame.number(Tag::instance_number, 0); });
  spread_by_location(pile);
  const Double3 normal = normal_of(stack.directions);
  for (size_t i = 0; i < frames.size(); ++i) {
    Frame& frame = frames[i];
    frame.height = frame.position           ? dot(*frame.position, normal)
                   : frame.slice_number > 0 ? frame.slice_number
                                            : static_cast<double>(i);
  }
  const bool placed = frames[0].position.has_value();
  stack.steps = sort_into_steps(frames, placed && stack.spacing ? std::ranges::min(*stack.spacing) : 0.1);
  if (placed && frames[0].file().text(Tag::modality) == "SEG") {
    for (std::vector<Frame>& step : stack.steps.frames) restore_empty_frames(stack, step, drawn_on);
  }
  if (!stack.steps.are_separate_scans) return {std::move(stack)};
  std::vector<Stack> scans;
  scans.reserve(stack.steps.frames.size());
  for (std::vector<Frame>& scan : stack.steps.frames)
    scans.push_back({stack.directions, stack.spacing, {{std::move(scan)}}, stack.notes, stack.lacks_slices});
  return scans;
}

}  // namespace

bool is_parallel(const Stack& a, const Stack& b) {
  if (a.directions.has_value() != b.directions.has_value() || a.spacing.has_value() != b.spacing.has_value())
    return false;
  for (int i = 0; i < 2; ++i) {
    if (a.directions && length((*a.directions)[i] - (*b.directions)[i]) > kSameDirection) return false;
    if (a.spacing && std::abs((*a.spacing)[i] / (*b.spacing)[i] - 1) > kSameSpacing) return false;
  }
  return true;
}

Extent Stack::extent() const {
  const FrameShape& shape = first().image->shape();
  return checked_extent(shape.columns, shape.rows,
                        std::ranges::max_element(steps.frames, {}, &std::vector<Frame>::size)->size());
}

std::vector<Stack> stacks_of(const std::vector<std::shared_ptr<const Image>>& images,
                             const std::optional<ImageGrid>& drawn_on) {
  std::map<std::string, std::vector<Pile>> kinds;
  std::set<std::string> seen;
  for (const auto& image : images) {
    const File& file = image->file();
    // Copies of a file are dropped; anonymisers may give all files one UID, so that alone proves nothing.
    const std::string identity = fmt::format("{}/{}/{}/{}", file.text(Tag::series_uid), file.text(Tag::instance_uid),
                                             file.text(Tag::instance_number), file.text(Tag::position));
    if (!file.text(Tag::instance_uid).empty() && !file.text(Tag::position).empty() && !seen.insert(identity).second)
      continue;
    for (Frame& frame : frames_of(image)) {
      Stack plane = plane_of(frame);
      std::vector<Pile>& piles = kinds[kind_of(frame)];
      const auto match = std::ranges::find_if(piles, [&](const Pile& pile) { return is_parallel(pile.stack, plane); });
      (match != piles.end() ? *match : piles.emplace_back(Pile{std::move(plane)})).frames.push_back(std::move(frame));
    }
  }
  std::vector<Stack> stacks;
  for (auto& kind : kinds) {
    for (Pile& pile : kind.second) {
      for (Stack& stack : arrange(std::move(pile), drawn_on)) stacks.push_back(std::move(stack));
    }
  }
  std::ranges::stable_sort(stacks, {}, [](const Stack& stack) { return stack.first().number(Tag::series_number, 0); });
  return stacks;
}

Stack covering(const std::vector<const Stack*>& stacks, const std::optional<ImageGrid>& drawn_on) {
  std::vector<Frame> frames;
  for (const Stack* stack : stacks)
    std::ranges::copy_if(stack->steps.frames[0], std::back_inserter(frames),
                         [](const Frame& frame) { return !frame.is_empty; });
  std::ranges::stable_sort(frames, {}, &Frame::height);
  const Stack& first = *stacks[0];
  const double near = first.spacing ? std::ranges::min(*first.spacing) / 20 : 0.005;
  frames.erase(std::unique(frames.begin(), frames.end(),
                           [&](const Frame& a, const Frame& b) { return b.height - a.height < near; }),
               frames.end());
  Stack all{first.directions, first.spacing};
  if (frames[0].position) restore_empty_frames(all, frames, drawn_on);
  all.steps.frames.push_back(std::move(frames));
  return all;
}

void place(const Stack& stack, size_t step, RowSource& source) {
  Geometry& geometry = source.info.geometry;
  const std::vector<Frame>& frames = stack.steps.frames[step];
  const Frame& first = frames[0];
  const Double3 normal = normal_of(stack.directions);
  if (stack.directions) {
    geometry.axes = {{(*stack.directions)[0], (*stack.directions)[1], normal}};
    geometry.space = Space::lps;
  }
  geometry.unit = "mm";
  geometry.origin = first.position.value_or(Double3{});
  source.has_spacing = stack.spacing.has_value();
  source.info.lacks_slices = stack.lacks_slices;
  source.info.series_uid = first.file().text(Tag::series_uid);
  source.info.drawn_on = File{.top = first.file().drawn_on}.text(Tag::series_uid);
  if (stack.spacing) scale_axes(geometry, {(*stack.spacing)[0], (*stack.spacing)[1], 1});
  if (first.position && frames.size() > 1) {
    std::vector<Double3> positions(frames.size());
    std::ranges::transform(frames, positions.begin(), [](const Frame& frame) { return *frame.position; });
    place_slices(positions, normal, source);
  } else {
    scale_axes(geometry, {1, 1, std::abs(first.stated_gap())});
  }
  source.info.notes.insert(source.info.notes.end(), stack.notes.begin(), stack.notes.end());
  if (!first.position) source.note("The slices have no positions, so they are stacked in the order of their numbers.");
  if (!stack.directions) source.note("The slices have no orientation, so left and right are unknown.");
  if (stack.steps.left_out > 0)
    source.note("Left out {} images that repeat or overlap the positions of others.", stack.steps.left_out);
  if (const size_t fullest = stack.extent().z; frames.size() < fullest)
    source.note("This time step has only {} of the {} slices.", frames.size(), fullest);
}

}  // namespace inkvis::io::dicom
