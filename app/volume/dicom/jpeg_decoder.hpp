// JPEG through the IJG interface. Such a library is built for one sample width, so this is included once after
// the jpeglib.h of each.
#pragma once

#include <csetjmp>

#include "volume/dicom/codecs.hpp"

namespace inkvis::io::dicom {

/// `Sample` is the library's JSAMPLE, which also keeps the instances apart.
template <class Sample>
class JpegDecoder {
 public:
  JpegDecoder(std::span<const uint8_t> in, const FrameShape& shape)
      : shape_(shape), row_(shape.columns * shape.samples) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = [](j_common_ptr state) { give_up(state->client_data); };
    errors_.emit_message = [](j_common_ptr state, int /*level*/) {
      const int code = state->err->msg_code;
      if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
        give_up(state->client_data);
    };
    source_.next_input_byte = in.data();
    source_.bytes_in_buffer = in.size();
    source_.init_source = source_.term_source = [](j_decompress_ptr) {};
    source_.fill_input_buffer = [](j_decompress_ptr state) -> boolean { give_up(state->client_data); };
    source_.skip_input_data = [](j_decompress_ptr state, long count) {
      const size_t skipped = std::min<size_t>(std::max(count, 0L), state->src->bytes_in_buffer);
      state->src->next_input_byte += skipped;
      state->src->bytes_in_buffer -= skipped;
    };
    source_.resync_to_restart = jpeg_resync_to_restart;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }

  void decode(std::span<std::byte> out) {
    if (setjmp(escape_) != 0) fail_damaged("a JPEG frame is corrupt or ends early");
    jpeg_create_decompress(&state_);
    state_.src = &source_;
    jpeg_read_header(&state_, TRUE);
    shape_.expect(state_.image_width, state_.image_height, state_.num_components, state_.data_precision);
    state_.out_color_space = state_.jpeg_color_space;
    jpeg_start_decompress(&state_);
    for (size_t y = 0; y < shape_.rows; ++y) {
      Sample* row = row_.data();
      jpeg_read_scanlines(&state_, &row, 1);
      for (size_t i = 0; i < row_.size(); ++i) shape_.store(out, y * row_.size() + i, row_[i]);
    }
  }

 private:
  [[noreturn]] static void give_up(void* self) { longjmp(static_cast<JpegDecoder*>(self)->escape_, 1); }

  const FrameShape& shape_;
  std::vector<Sample> row_;
  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jmp_buf escape_{};
};

}  // namespace inkvis::io::dicom
