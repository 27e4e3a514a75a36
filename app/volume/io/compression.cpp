#include "volume/io/compression.hpp"

#if INKVIS_HAS_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif
#if INKVIS_HAS_BZIP2
#include <bzlib.h>
#endif

#include <algorithm>
#include <utility>
#include <vector>

#include "volume/io/numbers.hpp"

namespace inkvis::io {
namespace {

constexpr std::string_view kGzipMagic = "\x1F\x8B\x08";
constexpr std::string_view kBzip2Magic = "BZh";
constexpr size_t kInputBytes = size_t{256} << 10;
/// The libraries count in 32 bits.
constexpr size_t kMostPerStep = size_t{1} << 30;
/// A block of about 40 bytes can hold 46 MB of zeros.
constexpr uint64_t kBzip2Ratio = uint64_t{1} << 21;

enum class Wrapper { none, zlib, gzip };

/// Decodes one member of a stream.
class Decoder {
 public:
  virtual ~Decoder() = default;
  /// Drops what it used from the front of both spans. True once the member has ended.
  virtual bool step(std::span<std::byte>& in, std::span<std::byte>& out) = 0;

 protected:
  template <class State>
  static void run(State& state, std::span<std::byte>& in, std::span<std::byte>& out, auto decode) {
    state.next_in = reinterpret_cast<decltype(state.next_in)>(in.data());
    state.avail_in = in.size();
    state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
    state.avail_out = out.size();
    if (!decode()) fail_damaged("the compressed data is corrupt");
    in = in.last(state.avail_in);
    out = out.last(state.avail_out);
  }
};

#if INKVIS_HAS_ISAL
class Inflater final : public Decoder {
 public:
  explicit Inflater(Wrapper wrapper) {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper == Wrapper::gzip ? ISAL_GZIP : wrapper == Wrapper::zlib ? ISAL_ZLIB : ISAL_DEFLATE;
  }
  bool step(std::span<std::byte>& in, std::span<std::byte>& out) override {
    run(state_, in, out, [&] { return isal_inflate(&state_) == ISAL_DECOMP_OK; });
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

 private:
  inflate_state state_;
};
#else
class Inflater final : public Decoder {
 public:
  explicit Inflater(Wrapper wrapper) {
    const int window = wrapper == Wrapper::gzip ? MAX_WBITS + 16 : wrapper == Wrapper::zlib ? MAX_WBITS : -MAX_WBITS;
    if (inflateInit2(&state_, window) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&state_); }
  bool step(std::span<std::byte>& in, std::span<std::byte>& out) override {
    int status = Z_OK;
    run(state_, in, out, [&] {
      status = inflate(&state_, Z_NO_FLUSH);
      return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
    });
    return status == Z_STREAM_END;
  }

 private:
  z_stream state_{};
};
#endif

#if INKVIS_HAS_BZIP2
class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() {
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&state_); }
  bool step(std::span<std::byte>& in, std::span<std::byte>& out) override {
    int status = BZ_OK;
    run(state_, in, out, [&] {
      status = BZ2_bzDecompress(&state_);
      return status >= 0;
    });
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream state_{};
};
#endif

std::unique_ptr<Decoder> make_bzip2_decoder() {
#if INKVIS_HAS_BZIP2
  return std::make_unique<Bzip2Decoder>();
#else
  fail("this build cannot read bzip2 data; install libbz2 and build again");
#endif
}

class Decompression final : public Stream {
 public:
  Decompression(BytesPointer packed, Compression compression)
      : packed_(std::move(packed)), compression_(compression), input_(std::min(kInputBytes, packed_->capacity())) {}

  uint64_t capacity() const override {
    const uint64_t ratio = compression_ == Compression::bzip2 ? kBzip2Ratio : kDeflateRatio;
    return std::min(packed_->capacity(), UINT64_MAX / ratio) * ratio;
  }

 private:
  void restart() override {
    decoder_.reset();
    pending_ = {};
    consumed_ = 0;
    started_ = false;
  }

  /// Tops up the input, keeping what is unused.
  void refill() {
    const size_t kept = pending_.size();
    std::copy(pending_.begin(), pending_.end(), input_.begin());
    const size_t got = packed_->read_some(consumed_, std::span(input_).subspan(kept));
    consumed_ += got;
    pending_ = std::span(input_).first(kept + got);
  }

  /// False at the end of the stream. Whatever follows the last member is ignored, as gzip does.
  bool start_member() {
    // ISA-L misreads a gzip header that spans two calls, so make sure that a long one fits.
    if (pending_.size() < input_.size() / 2 || pending_.empty()) refill();
    const std::string_view head(reinterpret_cast<const char*>(pending_.data()), pending_.size());
    const bool first = !std::exchange(started_, true);
    if (compression_ == Compression::bzip2) {
      if (first || head.starts_with(kBzip2Magic)) decoder_ = make_bzip2_decoder();
    } else if (compression_ == Compression::bare_deflate) {
      if (first) decoder_ = std::make_unique<Inflater>(Wrapper::none);
    } else if (const bool gzip = head.starts_with(kGzipMagic); gzip || first) {
      decoder_ = std::make_unique<Inflater>(gzip ? Wrapper::gzip : Wrapper::zlib);
    }
    return decoder_ != nullptr;
  }

  size_t produce(std::span<std::byte> out) override {
    size_t done = 0;
    while (done < out.size() && (decoder_ || start_member())) {
      if (pending_.empty()) refill();
      auto room = out.subspan(done, std::min(out.size() - done, kMostPerStep));
      const size_t had_input = pending_.size();
      const size_t had_room = room.size();
      if (decoder_->step(pending_, room)) {
        decoder_.reset();
      } else if (room.size() == had_room && pending_.size() == had_input) {
        fail_truncated("its compressed data ends early");
      }
      done += had_room - room.size();
    }
    return done;
  }

  BytesPointer packed_;
  Compression compression_;
  std::vector<std::byte> input_;
  std::span<std::byte> pending_;
  uint64_t consumed_ = 0;
  std::unique_ptr<Decoder> decoder_;
  bool started_ = false;
};

}  // namespace

BytesPointer decompressed(BytesPointer packed, Compression compression) {
  return std::make_unique<Decompression>(std::move(packed), compression);
}

BytesPointer open_contents(const std::string& path) {
  BytesPointer file = open_file(path);
  const std::string head = file->read_text(0, 10);
  if (head.starts_with(kGzipMagic)) return decompressed(std::move(file), Compression::wrapped_deflate);
  if (head.starts_with(kBzip2Magic) && head.ends_with("1AY&SY"))
    return decompressed(std::move(file), Compression::bzip2);
  return file;
}

BytesPointer open_headerless(const std::string& path) {
  const std::string name = lowered(path);
  return name.ends_with(".gz") || name.ends_with(".bz2") ? open_contents(path) : open_file(path);
}

}  // namespace inkvis::io
