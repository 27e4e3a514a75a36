// Runs of bytes: files, and decoders stacked on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace inkvis::io {

/// For one thread at a time.
class Bytes {
 public:
  virtual ~Bytes() = default;

  /// Returns how much of `out` it filled: all of it, unless the bytes end first.
  virtual size_t read_some(uint64_t offset, std::span<std::byte> out) = 0;
  /// No more bytes than this can be read. Exact for a file; for a decoder, what its input could expand to.
  virtual uint64_t capacity() const = 0;
  /// False where reaching an offset means decoding all that comes before it.
  virtual bool seeks() const { return true; }
  /// Checks the checksum that follows the last bytes read, if one does.
  virtual void verify() {}

  /// Fills `out`, or reports a truncated file.
  void read(uint64_t offset, std::span<std::byte> out);
  /// Up to `count` bytes.
  std::string read_text(uint64_t offset, size_t count);
  /// Reports a truncated file unless there could be `count` bytes.
  void require(uint64_t count) const;
  /// The exact count, which a decoder finds by decoding everything.
  uint64_t measure();
};

using BytesPointer = std::unique_ptr<Bytes>;
/// Opens the same bytes anew, once for each thread that reads them.
using BytesOpener = std::function<BytesPointer()>;

/// Bytes that can only be produced in order. Reading backwards starts again.
class Stream : public Bytes {
 public:
  size_t read_some(uint64_t offset, std::span<std::byte> out) final;
  bool seeks() const final { return false; }
  void verify() override;

 protected:
  /// The next bytes: as many as `out` holds, unless they end first.
  virtual size_t produce(std::span<std::byte> out) = 0;
  virtual void restart() = 0;

 private:
  uint64_t position_ = 0;
};

BytesPointer open_file(const std::string& path);
/// Borrows `bytes`.
BytesPointer in_memory(std::span<const std::byte> bytes);
/// At most `count` bytes of `whole`, from `start` on.
BytesPointer part_of(BytesPointer whole, uint64_t start, uint64_t count = UINT64_MAX);
/// The first `part_size` bytes of each of `count` parts, which are opened as they are reached.
BytesPointer concatenated(uint64_t count, uint64_t part_size, std::function<BytesPointer(uint64_t)> open_part);

}  // namespace inkvis::io
