#include "volume/dicom/file.hpp"

#include <utility>

#include <fmt/format.h>
#include "volume/io/compression.hpp"

namespace inkvis::io::dicom {
namespace {

constexpr uint32_t kItem = 0xFFFEE000, kItemEnd = 0xFFFEE00D, kSequenceEnd = 0xFFFEE0DD;
constexpr uint32_t kFloatPixels = 0x7FE00008, kDoublePixels = 0x7FE00009, kPixels = 0x7FE00010;
constexpr uint32_t kSharedGroups = 0x52009229, kFrameGroups = 0x52009230, kSegments = 0x00620002;
constexpr uint32_t kReferencedSeries = 0x00081115;
constexpr uint32_t kUndefinedLength = 0xFFFFFFFF;
constexpr size_t kWindowBytes = size_t{8} << 10;
constexpr uint32_t kLongestValue = 1 << 22;
constexpr int kDeepest = 32;

constexpr Tag kTextTags[] = {Tag::transfer_syntax,
                             Tag::character_set,
                             Tag::image_type,
                             Tag::class_uid,
                             Tag::instance_uid,
                             Tag::acquisition_date,
                             Tag::acquisition_date_time,
                             Tag::acquisition_time,
                             Tag::modality,
                             Tag::series_description,
                             Tag::slice_thickness,
                             Tag::echo_time,
                             Tag::inversion_time,
                             Tag::echo_number,
                             Tag::slice_spacing,
                             Tag::trigger_time,
                             Tag::imager_pixel_spacing,
                             Tag::slice_location_vector,
                             Tag::frame_date_time,
                             Tag::frame_reference_date_time,
                             Tag::series_uid,
                             Tag::series_number,
                             Tag::acquisition_number,
                             Tag::instance_number,
                             Tag::position,
                             Tag::orientation,
                             Tag::temporal_position,
                             Tag::slice_location,
                             Tag::photometric,
                             Tag::frame_count,
                             Tag::pixel_spacing,
                             Tag::rescale_intercept,
                             Tag::rescale_slope,
                             Tag::rescale_type,
                             Tag::pet_units,
                             Tag::frame_reference_time,
                             Tag::dose_units,
                             Tag::frame_offsets,
                             Tag::dose_scaling,
                             Tag::segmentation_type,
                             Tag::segment_label,
                             Tag::segments_overlap};
constexpr Tag kUint16Tags[] = {Tag::samples_per_pixel, Tag::planar_configuration, Tag::rows,
                               Tag::columns,           Tag::bits_allocated,       Tag::bits_stored,
                               Tag::high_bit,          Tag::pixel_representation, Tag::padding_value,
                               Tag::padding_limit,     Tag::energy_window_vector, Tag::interval_vector,
                               Tag::time_slot_vector,  Tag::slice_vector,         Tag::image_index,
                               Tag::segment_number,    Tag::own_segment_number,   Tag::segment_colour,
                               Tag::most_fraction};
constexpr Tag kUint32Tags[] = {Tag::temporal_index, Tag::dimension_indices};
constexpr Tag kFloatTags[] = {Tag::cardiac_phase, Tag::respiratory_phase};
constexpr Tag kDoubleTags[] = {Tag::effective_echo_time, Tag::b_value,           Tag::gradient_direction,
                               Tag::trigger_delay,       Tag::respiratory_delay, Tag::time_offset};
/// Sequences whose attributes count as their parent's.
constexpr uint32_t kFlattened[] = {
    0x00189076,  // Diffusion gradient direction
    0x00189114,  // MR echo
    0x00189117,  // MR diffusion
    0x00189118,  // Cardiac synchronization
    0x00209111,  // Frame content
    0x00209113,  // Plane position
    0x00209116,  // Plane orientation
    0x00209170,  // Unassigned shared converted attributes
    0x00209171,  // Unassigned per-frame converted attributes
    0x00209253,  // Respiratory synchronization
    0x00209310,  // Temporal position
    0x00289110,  // Pixel measures
    0x00289145,  // Pixel value transformation
    0x00540022,  // Nuclear medicine's detector information
    0x0062000A,  // Segment identification
};

template <class T, size_t Count>
bool is_among(T value, const T (&values)[Count]) {
  return std::find(values, values + Count, value) != values + Count;
}

struct Syntax {
  bool implicit = false, big_endian = false;
};

struct Element {
  uint32_t tag = 0, length = 0;
  /// Of its value, if that is a sequence.
  Syntax inner;
  bool in_words = false;
};

class Parser {
 public:
  explicit Parser(File& file) : file_(file), bytes_(file.open()) {}

  void parse() {
    if (peek(132).size() == 132 && peek(132).ends_with("DICM")) offset_ = 132;
    while (peek(2) == std::string_view("\2\0", 2)) read_value(next_element({}), &file_.top, 0);
    const std::string_view uid = file_.text(Tag::transfer_syntax);
    if (uid == "1.2.840.10008.1.2.1.99") {
      file_.deflated_at = std::exchange(offset_, 0);
      bytes_ = file_.open();
      window_.clear();
    }
    // Files misstate whether their value representations are explicit, so look.
    const std::string_view first = needed(8);
    file_.big_endian = uid == "1.2.840.10008.1.2.2" || (uid.empty() && first[0] == 0 && first[1] != 0);
    const Syntax syntax{!is_representation(first.substr(4, 2)), file_.big_endian};
    while (!peek(1).empty()) {
      const Element element = next_element(syntax);
      if (element.tag == kPixels || element.tag == kFloatPixels || element.tag == kDoublePixels) {
        locate_pixels(element);
        return;
      }
      read_value(element, &file_.top, 0);
    }
  }

 private:
  static bool is_representation(std::string_view code) {
    return code[0] >= 'A' && code[0] <= 'Z' && code[1] >= 'A' && code[1] <= 'Z';
  }

  /// Up to `count` bytes at the offset.
  std::string_view peek(size_t count) {
    if (offset_ < window_start_ || offset_ + count > window_start_ + window_.size()) {
      // Keeping the overlap spares an inflating reader from going back.
      const bool overlaps = offset_ >= window_start_ && offset_ < window_start_ + window_.size();
      window_.erase(0, overlaps ? offset_ - window_start_ : window_.size());
      window_start_ = offset_;
      window_ += bytes_->read_text(offset_ + window_.size(), std::max(count, kWindowBytes));
    }
    return std::string_view(window_).substr(offset_ - window_start_, count);
  }

  std::string_view needed(size_t count) {
    const std::string_view bytes = peek(count);
    if (bytes.size() < count) fail_truncated("it ends within an attribute");
    return bytes;
  }

  template <class T>
  T take(Syntax syntax) {
    const T value = value_at<T>(needed(sizeof(T)).data(), syntax.big_endian);
    offset_ += sizeof(T);
    return value;
  }

  void skip(uint64_t count) {
    offset_ += count;
    bytes_->require(offset_);
  }

  Element next_element(Syntax syntax) {
    Element element{.inner = syntax};
    element.tag = uint32_t{take<uint16_t>(syntax)} << 16;
    element.tag |= take<uint16_t>(syntax);
    const std::string code(needed(2));
    if (syntax.implicit || element.tag >> 16 == 0xFFFE || !is_representation(code)) {
      element.length = take<uint32_t>(syntax);
    } else if (is_one_of(code, {"OB", "OD", "OF", "OL", "OV", "OW", "SQ", "SV", "UC", "UN", "UR", "UT", "UV"})) {
      offset_ += 4;
      element.length = take<uint32_t>(syntax);
      element.in_words = code == "OW";
      if (code == "UN") element.inner = {.implicit = true};
    } else {
      offset_ += 2;
      element.length = take<uint16_t>(syntax);
    }
    return element;
  }

  /// Keeps nothing if `into` is null.
  void read_value(const Element& element, Attributes* into, int depth) {
    const auto tag = static_cast<Tag>(element.tag);
    if (into != nullptr && tag == Tag::modality_lut && element.length > 0) (*into)[tag] = "present";
    const bool groups =
        depth == 0 && (element.tag == kSharedGroups || element.tag == kFrameGroups || element.tag == kSegments);
    if (depth == 0 && element.tag == kReferencedSeries && file_.text(Tag::modality) == "SEG") {
      read_items(element, &file_.drawn_on, depth + 1);
    } else if (groups || (into != nullptr && is_among(element.tag, kFlattened))) {
      read_items(element, element.tag == kSharedGroups ? &file_.shared : into, depth + 1);
    } else if (element.length == kUndefinedLength) {
      read_items(element, nullptr, depth + 1);
    } else {
      if (into != nullptr) keep(tag, element, *into);
      skip(element.length);
    }
  }

  std::string_view value_of(const Element& element) {
    if (element.length > kLongestValue) fail_damaged("an attribute claims {} bytes", element.length);
    return needed(element.length);
  }

  /// Binary numbers, spelled as DICOM's decimal strings are.
  template <class T>
  std::string spelled(const Element& element) {
    std::string text;
    for (std::string_view bytes = value_of(element); bytes.size() >= sizeof(T); bytes.remove_prefix(sizeof(T))) {
      if (!text.empty()) text += '\\';
      // Six digits, so that round-off does not tell the images of one step apart.
      text += fmt::format(std::is_integral_v<T> ? "{}" : "{:g}", value_at<T>(bytes.data(), element.inner.big_endian));
    }
    return text;
  }

  void keep(Tag tag, const Element& element, Attributes& into) {
    std::string text = is_among(tag, kTextTags)     ? std::string(trimmed(value_of(element)))
                       : is_among(tag, kUint16Tags) ? spelled<uint16_t>(element)
                       : is_among(tag, kUint32Tags) ? spelled<uint32_t>(element)
                       : is_among(tag, kFloatTags)  ? spelled<float>(element)
                       : is_among(tag, kDoubleTags) ? spelled<double>(element)
                                                    : "";
    if (!text.empty()) into.emplace(tag, std::move(text));
  }

  uint64_t end_of(const Element& element) const {
    return element.length == kUndefinedLength ? UINT64_MAX : offset_ + element.length;
  }

  void read_items(const Element& sequence, Attributes* into, int depth) {
    if (depth > kDeepest) fail_damaged("its sequences nest more than {} deep", kDeepest);
    for (const uint64_t end = end_of(sequence); offset_ < end;) {
      const Element item = next_element(sequence.inner);
      if (item.tag == kSequenceEnd) return;
      if (item.tag != kItem) fail_damaged("a sequence holds something that is not an item");
      if (depth == 1 && sequence.tag == kFrameGroups) {
        if (file_.per_frame.size() == kMaxAxis) fail_damaged("it has more than {} frames", kMaxAxis);
        into = &file_.per_frame.emplace_back();
      }
      if (depth == 1 && sequence.tag == kSegments) {
        if (file_.segments.size() > UINT16_MAX) fail_damaged("it has more than {} segments", UINT16_MAX);
        into = &file_.segments.emplace_back();
      }
      if (into == nullptr && item.length != kUndefinedLength) {
        skip(item.length);
        continue;
      }
      for (const uint64_t item_end = end_of(item); offset_ < item_end;) {
        const Element element = next_element(sequence.inner);
        if (element.tag == kItemEnd) break;
        read_value(element, into, depth);
      }
    }
  }

  void locate_pixels(const Element& element) {
    file_.pixels_in_words = element.in_words;
    file_.float_pixels = element.tag != kPixels;
    if (element.length != kUndefinedLength) {
      file_.native_pixels = {offset_, element.length};
      skip(element.length);
      return;
    }
    for (Element item = next_element({}); item.tag != kSequenceEnd; item = next_element({})) {
      if (item.tag != kItem) fail_damaged("its compressed pixels are not a list of fragments");
      file_.fragments.push_back({offset_, item.length});
      skip(item.length);
    }
  }

  File& file_;
  BytesPointer bytes_;
  uint64_t offset_ = 0;
  std::string window_;
  uint64_t window_start_ = 0;
};

}  // namespace

std::string_view File::text(Tag tag, size_t frame) const {
  for (const Attributes* attributes : {frame < per_frame.size() ? &per_frame[frame] : &shared, &shared, &top}) {
    if (const auto found = attributes->find(tag); found != attributes->end()) return found->second;
  }
  return {};
}

std::vector<double> File::numbers(Tag tag, size_t count, size_t frame) const {
  // Values are parted by backslashes, so a comma can only be a decimal one, from a scanner's locale.
  std::string pointed(text(tag, frame));
  std::replace(pointed.begin(), pointed.end(), ',', '.');
  std::vector<double> values;
  for (const std::string_view word : words_of(pointed, "\\ ")) {
    const auto value = to_real(word);
    if (!value || !(std::abs(*value) < 1e100)) return {};
    values.push_back(*value);
  }
  return values.size() < count ? std::vector<double>() : values;
}

double File::number(Tag tag, double fallback, size_t frame) const {
  const auto values = numbers(tag, 1, frame);
  return values.empty() ? fallback : values[0];
}

BytesPointer File::open() const {
  BytesPointer contents = open_contents(path);
  if (version_of(path) != version) fail("it has changed since its series was opened; open the series again");
  if (deflated_at == 0) return contents;
  return decompressed(part_of(std::move(contents), deflated_at), Compression::bare_deflate);
}

void parse(File& file) {
  file.version = version_of(file.path);
  Parser(file).parse();
}

}  // namespace inkvis::io::dicom
