#include "volume/dicom/empty_frames.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace inkvis::io::dicom {
namespace {

/// The distance between a segmentation's slices, had it left none out.
double segmentation_step(const std::vector<Frame>& frames) {
  std::vector<double> gaps;
  for (size_t i = 1; i < frames.size(); ++i) gaps.push_back(frames[i].height - frames[i - 1].height);
  std::ranges::sort(gaps);
  const double stated = std::abs(frames[0].stated_gap());
  if (gaps.empty()) return stated;
  // Slices may be thinner than their spacing, so a gap that recurs outranks a mere thickness.
  const bool recurs = gaps.size() > 1 && gaps[1] < 1.01 * gaps[0] && frames[0].number(Tag::slice_spacing, 0) == 0;
  return recurs || stated == 0 || gaps[0] < 1.5 * stated ? gaps[0] : stated;
}

/// This and the next give the heights of the empty slices, rising.
std::vector<double> empty_at_step(const std::vector<Frame>& frames, double step) {
  if ((frames.back().height - frames[0].height) / step >= kMaxAxis)
    fail_damaged("its frames lie more than {} slices apart", kMaxAxis);
  std::vector<double> heights{frames[0].height - step};
  for (size_t i = 1; i < frames.size(); ++i) {
    const double gap = frames[i].height - frames[i - 1].height;
    for (int64_t part = 1, parts = std::llround(gap / step); part < parts; ++part)
      heights.push_back(frames[i - 1].height + gap * (static_cast<double>(part) / static_cast<double>(parts)));
  }
  heights.push_back(frames.back().height + step);
  return heights;
}

/// Empty unless each frame is on one of the image's `slices`.
std::vector<double> empty_among(const std::vector<Frame>& frames, std::vector<double> slices) {
  if (slices.empty()) return {};
  slices.insert(slices.begin(), 2 * slices[0] - slices[1]);
  slices.push_back(2 * slices.back() - slices[slices.size() - 2]);
  std::vector<double> heights;
  auto frame = frames.begin();
  for (size_t i = 1; i + 1 < slices.size() && frame != frames.end(); ++i) {
    const double near = std::min(slices[i] - slices[i - 1], slices[i + 1] - slices[i]) / 20;
    if (std::abs(frame->height - slices[i]) < near) {
      if (frame == frames.begin()) heights.push_back(slices[i - 1]);
      if (++frame == frames.end()) heights.push_back(slices[i + 1]);
    } else if (frame != frames.begin()) {
      heights.push_back(slices[i]);
    }
  }
  return frame == frames.end() ? heights : std::vector<double>();
}

void insert_empty(std::vector<Frame>& frames, const std::vector<double>& heights, Double3 normal) {
  const Frame first = frames[0];
  const Double3 span = *frames.back().position - *first.position;
  const Double3 per_height = frames.size() > 1 ? span / dot(span, normal) : normal;
  for (const double height : heights) {
    Frame& empty = frames.emplace_back(first);
    empty.position = *first.position + per_height * (height - first.height);
    empty.height = height;
    empty.is_empty = true;
  }
  std::ranges::stable_sort(frames, {}, &Frame::height);
}

}  // namespace

void restore_empty_frames(Stack& stack, std::vector<Frame>& frames, const std::optional<ImageGrid>& image) {
  const Double3 normal = normal_of(stack.directions);
  const double step = segmentation_step(frames);
  const bool is_stated = step > 0 && step <= 1.5 * std::abs(frames[0].number(Tag::slice_spacing, 0));
  std::vector<double> heights =
      is_stated || !image ? std::vector<double>() : empty_among(frames, image->slice_heights(normal));
  stack.lacks_slices = stack.lacks_slices || (!is_stated && heights.empty());
  if (heights.empty() && step > 0) {
    heights = empty_at_step(frames, step);
    if (!is_stated && stack.notes.empty()) {
      const size_t added = heights.size() - 2;
      stack.notes.push_back(fmt::format("The segmentation states no slice spacing, so {:g} mm is assumed{}; {}.", step,
                                        added > 0 ? fmt::format(", with {} empty slices in its gaps", added) : "",
                                        frames[0].file().drawn_on.contains(Tag::series_uid)
                                            ? "open it with the DICOM series that it was drawn on"
                                            : "check that against its images"));
    }
  }
  insert_empty(frames, heights, normal);
}

}  // namespace inkvis::io::dicom
