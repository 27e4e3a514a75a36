// JPEG 2000 and its high-throughput form, through OpenJPEG.
#include <openjpeg.h>

#include "volume/dicom/codecs.hpp"

namespace inkvis::io::dicom {
namespace {

struct Input {
  std::span<const uint8_t> bytes;
  size_t offset = 0;
};

using StreamPointer = std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)>;

StreamPointer stream_of(Input& input) {
  StreamPointer stream(opj_stream_create(size_t{64} << 10, OPJ_TRUE), opj_stream_destroy);
  if (!stream) throw std::bad_alloc();
  opj_stream_set_user_data(stream.get(), &input, nullptr);
  opj_stream_set_user_data_length(stream.get(), input.bytes.size());
  opj_stream_set_read_function(stream.get(), [](void* out, size_t count, void* user) {
    auto& [bytes, offset] = *static_cast<Input*>(user);
    if (offset >= bytes.size()) return SIZE_MAX;
    count = std::min(count, bytes.size() - offset);
    memcpy(out, &bytes[offset], count);
    offset += count;
    return count;
  });
  opj_stream_set_skip_function(stream.get(), [](OPJ_OFF_T count, void* user) {
    static_cast<Input*>(user)->offset += count;
    return count;
  });
  opj_stream_set_seek_function(stream.get(), [](OPJ_OFF_T offset, void* user) -> OPJ_BOOL {
    static_cast<Input*>(user)->offset = offset;
    return OPJ_TRUE;
  });
  return stream;
}

}  // namespace

void decode_jpeg_2000(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  // The standard asks for a bare code stream, but some files hold a whole JP2.
  const bool bare = !in.empty() && in[0] == 0xFF;
  Input input{in};
  const StreamPointer stream = stream_of(input);
  const std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)> codec(
      opj_create_decompress(bare ? OPJ_CODEC_J2K : OPJ_CODEC_JP2), opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);

  opj_image_t* found = nullptr;
  const bool opened =
      codec && opj_setup_decoder(codec.get(), &parameters) && opj_read_header(stream.get(), codec.get(), &found);
  const std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)> image(found, opj_image_destroy);
  const auto check_shape = [&] {
    for (const opj_image_comp_t& component : std::span(image->comps, image->numcomps)) {
      shape.expect(component.w, component.h, image->numcomps, component.prec);
    }
  };
  if (opened) check_shape();
  if (!opened || !opj_decode(codec.get(), stream.get(), image.get()) || image->numcomps == 0) {
    fail_damaged("a JPEG 2000 frame is corrupt or ends early");
  }
  check_shape();
  for (size_t sample = 0; sample < shape.samples; ++sample) {
    const int32_t* values = image->comps[sample].data;
    if (values == nullptr) fail_damaged("a JPEG 2000 frame lacks a component");
    const int64_t beyond = int64_t{1} << (8 * std::min<size_t>(shape.value_size, 4));
    for (size_t i = 0; i < shape.columns * shape.rows; ++i) {
      if (values[i] >= beyond || values[i] < -beyond / 2)
        fail_damaged("a JPEG 2000 frame holds {}, which does not fit its Bits Allocated", values[i]);
      shape.store(out, i * shape.samples + sample, values[i]);
    }
  }
}

}  // namespace inkvis::io::dicom
