#include "volume/dicom/pixels.hpp"

namespace inkvis::io::dicom {
namespace {

constexpr std::string_view kRleSyntax = "1.2.840.10008.1.2.5", kJpegSyntaxes = "1.2.840.10008.1.2.4.";

size_t whole_number(const File& file, Tag tag, double fallback, double most, std::string_view name) {
  const double value = file.number(tag, fallback);
  if (!(value >= 1 && value <= most)) fail_damaged("its {} is {}, outside the limits of 1 and {}", name, value, most);
  return static_cast<size_t>(value);
}

Codec* available(Codec* codec, std::string_view name, std::string_view library) {
  if (codec == nullptr) fail("this build cannot read {} frames; install {} and build again", name, library);
  return codec;
}

bool is_jpeg_2000(std::string_view head) { return head.starts_with("\xFF\x4F") || head.find("jP  ") == 4; }

/// The bits of a JPEG 2000 frame's first component, from its SIZ marker segment. 0 for any other frame.
size_t jpeg_2000_depth(std::span<const uint8_t> frame) {
  constexpr size_t kDepthOffset = 42;
  const std::string_view bytes(reinterpret_cast<const char*>(frame.data()), frame.size());
  const size_t start = is_jpeg_2000(bytes.substr(0, 8)) ? bytes.find("\xFF\x4F\xFF\x51") : std::string_view::npos;
  if (start == std::string_view::npos || start + kDepthOffset >= frame.size()) return 0;
  return (frame[start + kDepthOffset] & 0x7F) + 1;
}

/// Among the JPEG family, goes by the frame itself, since files misname the syntax.
Codec* codec_for(std::string_view syntax, std::span<const uint8_t> frame) {
  if (syntax == kRleSyntax) return decode_rle;
  if (is_jpeg_2000({reinterpret_cast<const char*>(frame.data()), std::min<size_t>(frame.size(), 8)})) {
    return available(INKVIS_HAS_OPENJPEG ? decode_jpeg_2000 : nullptr, "JPEG 2000", "OpenJPEG");
  }
  const auto [marker, precision] = jpeg_frame_of(frame);
  if (marker == 0xC3) return available(INKVIS_HAS_GDCM ? decode_jpeg_lossless : nullptr, "lossless JPEG", "GDCM");
  if (marker == 0xF7) return available(INKVIS_HAS_CHARLS ? decode_jpeg_ls : nullptr, "JPEG-LS", "CharLS");
  if (precision == 8) return available(INKVIS_HAS_JPEG ? decode_jpeg_8_bit : nullptr, "JPEG", "libjpeg");
  if (precision == 12) return available(INKVIS_HAS_GDCM ? decode_jpeg_12_bit : nullptr, "12-bit JPEG", "GDCM");
  fail("its lossy JPEG of {} bits is outside the standard; decompress it with gdcmconv --raw", precision);
}

bool is_supported(std::string_view syntax) {
  if (!syntax.starts_with(kJpegSyntaxes)) return syntax == kRleSyntax;
  const int64_t number = to_integer(syntax.substr(kJpegSyntaxes.size())).value_or(0);
  return (number >= 50 && number <= 91) || (number >= 201 && number <= 203);
}

/// Shifts the stored bits to the top and back, which clears the others or fills them with the sign.
template <class T>
void keep_stored_bits(std::span<std::byte> values, size_t stored, size_t unused_low) {
  const int up = static_cast<int>(8 * sizeof(T) - stored - unused_low), down = static_cast<int>(8 * sizeof(T) - stored);
  for (T& value : std::span(reinterpret_cast<T*>(values.data()), values.size() / sizeof(T))) {
    value = static_cast<T>(static_cast<T>(static_cast<std::make_unsigned_t<T>>(value) << up) >> down);
  }
}

}  // namespace

Image::Image(File file) : file_(std::move(file)) {
  bits_allocated_ = whole_number(file_, Tag::bits_allocated, 0, 64, "Bits Allocated");
  shape_ = {whole_number(file_, Tag::columns, 0, 65535, "Columns"), whole_number(file_, Tag::rows, 0, 65535, "Rows"),
            whole_number(file_, Tag::samples_per_pixel, 1, 4, "Samples per Pixel"),
            divide_up<size_t>(bits_allocated_, 8)};
  if (file_.number(Tag::frame_count, 0) != 0)
    frames_ = whole_number(file_, Tag::frame_count, 1, kMaxAxis, "Number of Frames");

  const char kind = file_.float_pixels                                                       ? 'f'
                    : file_.number(Tag::pixel_representation, 0) == 1 && bits_allocated_ > 1 ? 'i'
                                                                                             : 'u';
  const auto type = stored_sized(kind, shape_.value_size);
  if (!type || (bits_allocated_ % 8 != 0 && bits_allocated_ != 1)) {
    fail("its pixels of {} bits are not supported; convert them with gdcmconv --raw", bits_allocated_);
  }
  type_ = *type;
  const auto allocated = static_cast<double>(bits_allocated_);
  const double stored = file_.number(Tag::bits_stored, allocated);
  const double high_bit = file_.number(Tag::high_bit, 0);
  bits_stored_ = static_cast<size_t>(stored >= 1 && stored < allocated ? stored : allocated);
  if (file_.native_pixels && high_bit < allocated && high_bit >= static_cast<double>(bits_stored_)) {
    unused_low_bits_ = static_cast<size_t>(high_bit) + 1 - bits_stored_;
  }
  checked_piece(shape_.values() * shape_.value_size);
  check_pixels();
}

void Image::check_pixels() {
  if (!file_.native_pixels) {
    const std::string_view syntax = file_.text(Tag::transfer_syntax);
    if (!is_supported(syntax)) {
      fail("its transfer syntax {} is not supported; export it again uncompressed", quote(syntax));
    }
    find_frames();
    return;
  }
  if (file_.text(Tag::photometric).ends_with("_422")) fail("its colour is subsampled; convert it to RGB");
  const uint64_t needed = divide_up<uint64_t>(product({shape_.values(), frames_, bits_allocated_}), 8);
  if (file_.native_pixels->size < needed) {
    fail_truncated("{} bytes of pixels are expected, and it holds {}", needed, file_.native_pixels->size);
  }
}

void Image::find_frames() {
  const auto& fragments = file_.fragments;
  const BytesPointer bytes = frames_ > 1 && fragments.size() > frames_ + 1 ? file_.open() : nullptr;
  const std::string table =
      bytes && fragments[0].size == 4 * frames_ ? bytes->read_text(fragments[0].offset, 4 * frames_) : "";
  const auto starts_frame = [&](size_t i) {
    const size_t frame = first_fragments_.size();
    if (frame == 0 || !bytes) return frame == 0 || frames_ > 1;
    if (table.size() == 4 * frames_) {
      return frame < frames_ && value_at<uint32_t>(&table[4 * frame]) == fragments[i].offset - fragments[1].offset;
    }
    const std::string head = bytes->read_text(fragments[i].offset, 8);
    return head.starts_with("\xFF\xD8\xFF") || head.starts_with("\xFF\x4F\xFF\x51") || head.find("jP  ") == 4;
  };
  for (size_t i = 1; i < fragments.size(); ++i) {
    if (starts_frame(i)) first_fragments_.push_back(i);
  }
  if (first_fragments_.size() != frames_) {
    fail_truncated("{} frames are expected, and it holds {}", frames_, first_fragments_.size());
  }
  first_fragments_.push_back(fragments.size());
}

void Image::read_native(Bytes& bytes, size_t frame, std::span<std::byte> out) const {
  const uint64_t start = file_.native_pixels->offset, first = frame * out.size();
  if (bits_allocated_ == 1) {
    std::vector<std::byte> packed(divide_up<uint64_t>(first % 8 + out.size(), 8));
    bytes.read(start + first / 8, packed);
    for (size_t i = 0; i < out.size(); ++i) out[i] = packed[(first % 8 + i) / 8] >> (first + i) % 8 & std::byte{1};
    return;
  }
  if (file_.big_endian && file_.pixels_in_words && shape_.value_size == 1) {
    std::vector<std::byte> words(divide_up<uint64_t>(first % 2 + out.size(), 2) * 2);
    bytes.read(start + first / 2 * 2, words);
    swap_bytes(words, 2);
    memcpy(out.data(), &words[first % 2], out.size());
  } else {
    bytes.read(start + first, out);
    if (file_.big_endian) swap_bytes(out, shape_.value_size);
  }
  if (shape_.samples == 1 || file_.number(Tag::planar_configuration, 0) != 1) return;
  const std::vector planes(out.begin(), out.end());
  const size_t pixels = shape_.columns * shape_.rows, size = shape_.value_size;
  for (size_t i = 0; i < shape_.values(); ++i) {
    memcpy(&out[(i % pixels * shape_.samples + i / pixels) * size], &planes[i * size], size);
  }
}

void Image::decode(Bytes& bytes, size_t frame, std::span<std::byte> out) const {
  size_t bits = bits_stored_;
  if (file_.native_pixels) {
    read_native(bytes, frame, out);
  } else {
    std::vector<uint8_t> packed;
    for (size_t i = first_fragments_[frame]; i < first_fragments_[frame + 1]; ++i) {
      const auto [offset, size] = file_.fragments[i];
      packed.resize(checked_piece(packed.size() + size));
      bytes.read(offset, std::as_writable_bytes(std::span(packed).last(size)));
    }
    codec_for(file_.text(Tag::transfer_syntax), packed)(packed, shape_, out);
    // Where the two disagree, the code stream outranks the attributes (PS3.5, 8.2.4).
    bits = std::max(bits, jpeg_2000_depth(packed));
  }
  if (bits >= bits_allocated_) return;
  visit_stored(type_, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) keep_stored_bits<T>(out, bits, unused_low_bits_);
  });
}

}  // namespace inkvis::io::dicom
