#include "volume/chunks/codecs.hpp"

#if INKVIS_HAS_BLOSC
#include <blosc.h>
#endif
#if INKVIS_HAS_LZ4
#include <lz4.h>
#endif
#if INKVIS_HAS_LZF
#include <lzf.h>
#endif
#if INKVIS_HAS_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif
#if INKVIS_HAS_ISAL
#include <isa-l/crc.h>
#endif

#include "volume/io/compression.hpp"
#include "volume/io/failures.hpp"

namespace inkvis::io {
namespace {

using In = std::span<const std::byte>;
using Out = std::span<std::byte>;

[[noreturn]] void fail_corrupt(std::string_view codec) { fail_damaged("its {} data is corrupt or cut short", codec); }
[[noreturn]] void fail_overlong() { fail_damaged("it decodes to more than its stated size"); }

[[maybe_unused, noreturn]] void fail_left_out(std::string_view codec, std::string_view library) {
  fail("this build cannot read {} data; install {} and build again", codec, library);
}

/// Removes `bytes` from the front, and returns them.
In take_front(In& in, uint64_t bytes, std::string_view codec) {
  if (bytes > in.size()) fail_corrupt(codec);
  return std::exchange(in, in.subspan(bytes)).first(bytes);
}

size_t undo_blosc([[maybe_unused]] In in, [[maybe_unused]] Out out) {
#if INKVIS_HAS_BLOSC
  size_t size = 0;
  if (in.size() < BLOSC_MIN_HEADER_LENGTH || blosc_cbuffer_validate(in.data(), in.size(), &size) != 0)
    fail_corrupt("blosc");
  if (size > out.size()) fail_overlong();
  if (blosc_decompress_ctx(in.data(), out.data(), size, 1) != static_cast<int>(size)) fail_corrupt("blosc");
  return size;
#else
  fail_left_out("blosc", "c-blosc");
#endif
}

size_t undo_zstd([[maybe_unused]] std::shared_ptr<void>& context, [[maybe_unused]] In in, [[maybe_unused]] Out out) {
#if INKVIS_HAS_ZSTD
  if (!context) context = std::shared_ptr<ZSTD_DCtx>(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const size_t size =
      ZSTD_decompressDCtx(static_cast<ZSTD_DCtx*>(context.get()), out.data(), out.size(), in.data(), in.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) fail_overlong();
  if (ZSTD_isError(size) != 0) fail_corrupt("zstd");
  return size;
#else
  fail_left_out("zstd", "libzstd");
#endif
}

/// Fills `out`.
void undo_lz4_block([[maybe_unused]] In in, [[maybe_unused]] Out out) {
#if INKVIS_HAS_LZ4
  if (std::max(in.size(), out.size()) > LZ4_MAX_INPUT_SIZE ||
      LZ4_decompress_safe(reinterpret_cast<const char*>(in.data()), reinterpret_cast<char*>(out.data()),
                          static_cast<int>(in.size()), static_cast<int>(out.size())) != std::ssize(out))
    fail_corrupt("LZ4");
#else
  fail_left_out("LZ4", "liblz4");
#endif
}

size_t undo_lz4(In in, Out out) {
  const auto size = value_at<uint32_t>(take_front(in, 4, "LZ4").data());
  if (size > out.size()) fail_overlong();
  undo_lz4_block(in, out.first(size));
  return size;
}

size_t undo_hdf_lz4(In in, Out out) {
  const auto size = value_at<uint64_t>(take_front(in, 8, "LZ4").data(), true);
  const auto block_size = value_at<uint32_t>(take_front(in, 4, "LZ4").data(), true);
  if (size > out.size()) fail_overlong();
  for (uint64_t done = 0; done < size; done += block_size) {
    const In block = take_front(in, value_at<uint32_t>(take_front(in, 4, "LZ4").data(), true), "LZ4");
    const Out plain = out.subspan(done, std::min<uint64_t>(block_size, size - done));
    // A block that would not shrink is stored as it is.
    block.size() == plain.size() ? void(std::ranges::copy(block, plain.begin())) : undo_lz4_block(block, plain);
  }
  return size;
}

size_t undo_lzf([[maybe_unused]] In in, [[maybe_unused]] Out out) {
#if INKVIS_HAS_LZF
  const size_t size = in.empty() ? 0 : lzf_decompress(in.data(), in.size(), out.data(), out.size());
  if (size == 0) fail_corrupt("LZF");
  return size;
#else
  fail_left_out("LZF", "liblzf");
#endif
}

size_t undo_stream(Compression compression, In in, Out out) {
  const BytesPointer plain = decompressed(in_memory(in), compression);
  const size_t size = plain->read_some(0, out);
  // Reading on also checks the checksum.
  if (!plain->read_text(size, 1).empty()) fail_overlong();
  return size;
}

uint32_t crc32c_of(In bytes) {
  uint32_t crc = UINT32_MAX;
#if INKVIS_HAS_ISAL
  for (size_t done = 0, step = size_t{1} << 30; done < bytes.size(); done += step) {
    crc = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<std::byte*>(&bytes[done])),
                      static_cast<int>(std::min(step, bytes.size() - done)), crc);
  }
#else
  for (const std::byte byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82F63B78;
  }
#endif
  return ~crc;
}

Out without_checksum(Out stored) {
  if (stored.size() < 4 || crc32c_of(stored.first(stored.size() - 4)) != value_at<uint32_t>(stored.last(4).data()))
    fail_damaged("its crc32c checksum does not match");
  return stored.first(stored.size() - 4);
}

/// Shuffling stores the first bytes of all values, then the second bytes, and so on.
template <size_t kSize>
void unshuffle(const std::byte* __restrict in, size_t count, std::byte* __restrict out) {
  for (size_t i = 0; i < count; ++i) {
    for (size_t byte = 0; byte < kSize; ++byte) out[i * kSize + byte] = in[byte * count + i];
  }
}

size_t undo_shuffle(size_t value_size, In in, Out out) {
  if (in.size() > out.size()) fail_overlong();
  const size_t count = in.size() / value_size;
  (value_size == 1   ? unshuffle<1>
   : value_size == 2 ? unshuffle<2>
   : value_size == 4 ? unshuffle<4>
                     : unshuffle<8>)(in.data(), count, out.data());
  std::ranges::copy(in.subspan(count * value_size), out.data() + count * value_size);
  return in.size();
}

template <class T>
void add_up(Out values) {
  T* value = reinterpret_cast<T*>(values.data());
  for (size_t i = 1; i < values.size() / sizeof(T); ++i) value[i] += value[i - 1];
}

void undo_delta(Stored type, Out values) {
  visit_stored(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) add_up<std::make_unsigned_t<T>>(values);
    if constexpr (std::is_floating_point_v<T>) add_up<T>(values);
  });
}

}  // namespace

size_t ChunkDecoder::undo(Codec codec, In in, Out out) {
  using enum Codec::Kind;
  switch (codec.kind) {
    case blosc: return undo_blosc(in, out);
    case zstd: return undo_zstd(zstd_, in, out);
    case deflate: return undo_stream(Compression::wrapped_deflate, in, out);
    case bzip2: return undo_stream(Compression::bzip2, in, out);
    case lz4: return undo_lz4(in, out);
    case hdf_lz4: return undo_hdf_lz4(in, out);
    case lzf: return undo_lzf(in, out);
    default: return undo_shuffle(size_of(codec.type), in, out);
  }
}

Out ChunkDecoder::decode(std::span<const Codec> codecs, Out stored, size_t size) {
  size_t held = 0;
  for (size_t i = codecs.size(); i-- > 0;) {
    if (codecs[i].kind == Codec::Kind::crc32c) {
      stored = without_checksum(stored);
    } else if (codecs[i].kind == Codec::Kind::delta) {
      undo_delta(codecs[i].type, stored);
    } else {
      const size_t room = i == 0 ? size : most_stored_bytes(size);
      const Out out(buffers_[held ^= 1].reserve_for<std::byte>(room), room);
      stored = out.first(undo(codecs[i], stored, out));
    }
  }
  if (stored.size() > size) fail_overlong();
  if (stored.size() < size) fail_damaged("it is cut short, at {} of its {} bytes", stored.size(), size);
  return stored;
}

}  // namespace inkvis::io
