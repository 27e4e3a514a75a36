// Finds a JPEG stream's frame header, which says which decoder it needs.
#include "volume/dicom/codecs.hpp"

namespace inkvis::io::dicom {

JpegFrame jpeg_frame_of(std::span<const uint8_t> in) {
  constexpr int kEndOfImage = 0xD9, kJpegLsFrame = 0xF7;
  // A marker is 0xFF and a code. Most are followed by the length of their segment, which counts itself.
  for (size_t at = 0; at + 4 < in.size();) {
    const int code = in[at + 1];
    if (in[at] != 0xFF || code == 0 || code == 0xFF) {
      ++at;
      continue;
    }
    if (code == kEndOfImage) break;
    if (code == kJpegLsFrame || (code >> 4 == 0xC && (code == 0xC0 || code % 4 != 0))) return {code, in[at + 4]};
    at += 2 + (code >= 0xD0 && code <= 0xD8 ? 0 : value_at<uint16_t>(&in[at + 2], true));
  }
  fail_damaged("a JPEG frame is corrupt or ends early");
}

}  // namespace inkvis::io::dicom
