#include "volume/dicom/segments.hpp"

#include <algorithm>

#include <utility>
#include "volume/dicom/character_sets.hpp"
#include "volume/picture_rows.hpp"
#include "volume/placement.hpp"

namespace inkvis::io::dicom {
namespace {

/// From DICOM's three 16-bit numbers. The standard's white is D50, but dcmqi, 3D Slicer and highdicom write for D65.
Float3 srgb_from_cielab(Double3 stored) {
  const double light = (stored.x / 655.35 + 16) / 116;
  const auto linear = [](double t) { return t > 6.0 / 29 ? t * t * t : 3 * (6.0 / 29) * (6.0 / 29) * (t - 4.0 / 29); };
  const Double3 xyz{0.95047 * linear(light + (stored.y / 257 - 128) / 500), linear(light),
                    1.08883 * linear(light - (stored.z / 257 - 128) / 200)};
  const auto channel = [&](Double3 row) {
    const double value = std::clamp(dot(row, xyz), 0.0, 1.0);
    return static_cast<float>(value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
  };
  return {channel({3.2406, -1.5372, -0.4986}), channel({-0.9689, 1.8758, 0.0415}), channel({0.0557, -0.204, 1.057})};
}

struct SegmentFrame {
  Frame frame;
  uint16_t segment;
  int slice;
};

/// Reads frames, and keeps the last file open.
class SegmentDecoder {
 public:
  /// Calls `visit(place in the slice)` for each pixel that is in the segment.
  template <class Visit>
  void for_each_pixel(const SegmentFrame& placed, Visit visit) {
    const Image& image = *placed.frame.image;
    const FrameShape& shape = image.shape();
    pixels_.resize(shape.values() * shape.value_size);
    with_file_name(image.file().path, [&] {
      if (std::exchange(opened_, &image) != &image) bytes_ = image.file().open();
      image.decode(*bytes_, placed.frame.index, pixels_);
    });
    const bool is_fractional = image.file().text(Tag::segmentation_type) == "FRACTIONAL";
    const auto least = static_cast<uint8_t>(
        is_fractional ? std::clamp(image.file().number(Tag::most_fraction, 255) / 2 + 0.5, 1.0, 255.0) : 1);
    for (size_t at = 0; at < pixels_.size(); ++at) {
      if (static_cast<uint8_t>(pixels_[at]) >= least) visit(at);
    }
  }

 private:
  std::vector<std::byte> pixels_;
  const Image* opened_ = nullptr;
  BytesPointer bytes_;
};

/// By plane, and then by slice.
using SegmentPlanes = std::vector<std::multimap<int, SegmentFrame>>;

class SegmentRows final : public PictureRows {
 public:
  SegmentRows(std::shared_ptr<const SegmentPlanes> planes, int plane, Extent extent)
      : PictureRows(sizeof(uint16_t) * extent.x, extent.y), planes_(std::move(planes)), plane_(plane) {}

 private:
  void decode(int z, std::span<std::byte> picture) override {
    std::ranges::fill(picture, std::byte{});
    for (auto [entry, end] = (*planes_)[plane_].equal_range(z); entry != end; ++entry) {
      const SegmentFrame& placed = entry->second;
      decoder_.for_each_pixel(placed, [&](size_t at) {
        std::memcpy(&picture[at * sizeof placed.segment], &placed.segment, sizeof placed.segment);
      });
    }
  }

  std::shared_ptr<const SegmentPlanes> planes_;
  int plane_;
  SegmentDecoder decoder_;
};

/// Puts each segment into the first plane that has room for it.
SegmentPlanes pack_segments(const std::vector<std::vector<SegmentFrame>>& segments, Extent extent, bool may_overlap,
                            const Request& request) {
  SegmentPlanes planes;
  std::vector<std::map<int, std::vector<bool>>> taken;
  SegmentDecoder decoder;
  for (const std::vector<SegmentFrame>& frames : segments) {
    std::vector<std::vector<size_t>> pixels(may_overlap ? frames.size() : 0);
    for (size_t i = 0; i < pixels.size(); ++i) {
      request.check_cancelled();
      decoder.for_each_pixel(frames[i], [&](size_t at) { pixels[i].push_back(at); });
    }
    const auto has_room = [&](const std::map<int, std::vector<bool>>& slices) {
      for (size_t i = 0; i < pixels.size(); ++i) {
        const auto slice = slices.find(frames[i].slice);
        if (slice != slices.end() && std::ranges::any_of(pixels[i], [&](size_t at) { return slice->second[at]; }))
          return false;
      }
      return true;
    };
    const size_t plane = std::ranges::find_if(taken, has_room) - taken.begin();
    taken.resize(std::max(taken.size(), plane + 1));
    planes.resize(taken.size());
    for (size_t i = 0; i < pixels.size(); ++i) {
      std::vector<bool>& slice = taken[plane][frames[i].slice];
      slice.resize(sample_count({extent.x, extent.y, 1}));
      for (const size_t at : pixels[i]) slice[at] = true;
    }
    for (const SegmentFrame& frame : frames) planes[plane].emplace(frame.slice, frame);
  }
  return planes;
}

/// The frames of one stack, in the grid of all.
std::vector<SegmentFrame> placed_frames(const Stack& stack, const VolumeInfo& info) {
  std::vector<SegmentFrame> placed;
  for (const Frame& frame : stack.steps.frames[0]) {
    if (frame.is_empty) continue;
    const Double3 at = frame.position ? info.geometry.to_index(*frame.position) : Double3{0, 0, frame.height};
    if (!(std::abs(at.x) < 0.5 && std::abs(at.y) < 0.5))
      fail("its segments lie on different grids; export them again on the grid of their images");
    placed.push_back({frame, static_cast<uint16_t>(frame.number(Tag::segment_number, 0)),
                      static_cast<int>(std::clamp(at.z + 0.5, 0.0, info.extent.z - 1.0))});
  }
  return placed;
}

}  // namespace

void describe_segments(const File& file, VolumeInfo& info) {
  info.is_segmentation = file.text(Tag::modality) == "SEG";
  for (const Attributes& attributes : file.segments) {
    const File item{.top = attributes};
    const std::optional<LabelId> id = to_label_id(item.text(Tag::own_segment_number));
    if (!id) continue;
    NamedLabel& label = info.labels.emplace_back(NamedLabel{*id, shown_text(file, item.text(Tag::segment_label))});
    if (const auto lab = item.numbers(Tag::segment_colour, 3); !lab.empty())
      label.colour = srgb_from_cielab({lab[0], lab[1], lab[2]});
  }
}

std::optional<RowSource> merged_segments(const std::vector<Stack>& stacks, const Stack& chosen,
                                         const Request& request) {
  const Image& image = *chosen.first().image;
  const File& file = image.file();
  if (file.text(Tag::segment_number, chosen.first().index).empty() || file.text(Tag::segmentation_type) == "LABELMAP")
    return std::nullopt;
  std::vector<const Stack*> own;
  for (const Stack& stack : stacks) {
    const File& other = stack.first().file();
    // A series may hold several segmentations, each with its own segment 1.
    if (other.text(Tag::series_uid) != file.text(Tag::series_uid) || other.segments != file.segments) continue;
    const FrameShape& shape = stack.first().image->shape();
    if (shape.values() * shape.value_size != image.shape().columns * image.shape().rows ||
        shape.columns != image.shape().columns || !is_parallel(stack, chosen)) {
      fail(
          "its segments are not all 8-bit or 1-bit frames of one size and direction; export them again on the grid of "
          "their images");
    }
    own.push_back(&stack);
  }
  const Stack all = covering(own, request.options.image);
  RowSource source;
  VolumeInfo& info = source.info;
  info.format = "DICOM";
  info.extent = all.extent();
  source.type = Stored::uint16;
  place(all, 0, source);
  complete_geometry(source);
  describe_segments(file, info);
  if (file.text(Tag::segmentation_type) == "FRACTIONAL")
    source.note("A voxel is in a segment where its fraction is at least a half.");
  if (std::ranges::any_of(own, [](const Stack* stack) { return stack->steps.frames.size() > 1; }))
    source.note("Only the first time step of the segmentation is read.");

  std::vector<std::vector<SegmentFrame>> segments(own.size());
  std::ranges::transform(own, segments.begin(), [&](const Stack* stack) { return placed_frames(*stack, info); });
  const auto planes = std::make_shared<const SegmentPlanes>(
      pack_segments(segments, info.extent, file.text(Tag::segments_overlap) != "NO", request));
  std::map<LabelId, int> plane_of;
  for (size_t plane = 0; plane < planes->size(); ++plane) {
    for (const auto& [slice, frame] : (*planes)[plane]) plane_of[frame.segment] = static_cast<int>(plane);
  }
  for (NamedLabel& label : info.labels) label.plane = plane_of[label.id];
  source.components = info.label_planes = static_cast<int>(planes->size());
  source.planar = true;
  source.open = [planes, extent = info.extent](int plane) {
    return std::make_unique<SegmentRows>(planes, plane, extent);
  };
  return source;
}

}  // namespace inkvis::io::dicom
