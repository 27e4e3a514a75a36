// Lossy JPEG of 16 bits, which is outside the standard but which GDCM writes, through its build of libjpeg for that.
// clang-format off
#include <cstdio>
extern "C" {
#include <gdcmjpeg/16/jpeglib.h>
#include <gdcmjpeg/16/jerror.h>
}
// clang-format on

#include "volume/dicom/jpeg_dct.hpp"

namespace inkvis::io::dicom {

void decode_jpeg_16_bit(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  DctDecoder<JSAMPLE>(in, shape).decode(out);
}

}  // namespace inkvis::io::dicom
