// Lossless JPEG of up to 16 bits, through GDCM's 16-bit build of libjpeg. libjpeg-turbo has it only from version 3.
// clang-format off
#include <cstdio>
extern "C" {
#include <gdcmjpeg/16/jpeglib.h>
#include <gdcmjpeg/16/jerror.h>
}
// clang-format on

#include "volume/dicom/jpeg_decoder.hpp"

namespace inkvis::io::dicom {

void decode_jpeg_lossless(std::span<const uint8_t> in, const FrameShape& shape, std::span<std::byte> out) {
  JpegDecoder<JSAMPLE>(in, shape).decode(out);
}

}  // namespace inkvis::io::dicom
