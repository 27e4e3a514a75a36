#include "volume/io/bytes.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "volume/io/numbers.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kSkipBytes = size_t{64} << 10;

class File final : public Bytes {
 public:
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  explicit File(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) {
      const std::string reason = lowered(std::generic_category().message(errno));
      fail("cannot open {}: {}; check that it is there and that you may read it", printable(path), reason);
    }
    struct stat status = {};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
      close(descriptor_);
      fail("{} is not an ordinary file; save the data to one and open that", printable(path));
    }
    size_ = status.st_size;
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override { close(descriptor_); }

  size_t read_some(uint64_t offset, std::span<std::byte> out) override {
    size_t done = 0;
    while (done < out.size() && offset + done < size_) {
      const ssize_t got = pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
      if (got == 0) break;
      if (got > 0) {
        done += got;
      } else if (errno != EINTR) {
        fail("reading failed: {}; check the disk and try again", lowered(std::generic_category().message(errno)));
      }
    }
    return done;
  }
  uint64_t capacity() const override { return size_; }

 private:
  int descriptor_;
  uint64_t size_ = 0;
};

class Borrowed final : public Bytes {
 public:
  explicit Borrowed(std::span<const std::byte> bytes) : bytes_(bytes) {}

  size_t read_some(uint64_t offset, std::span<std::byte> out) override {
    if (offset >= bytes_.size()) return 0;
    const size_t count = std::min(out.size(), bytes_.size() - offset);
    std::copy_n(&bytes_[offset], count, out.data());
    return count;
  }
  uint64_t capacity() const override { return bytes_.size(); }

 private:
  std::span<const std::byte> bytes_;
};

class Window final : public Bytes {
 public:
  Window(BytesPointer whole, uint64_t start, uint64_t count)
      : whole_(std::move(whole)),
        start_(start),
        count_(std::min(count, whole_->capacity() - std::min(start, whole_->capacity()))) {}

  size_t read_some(uint64_t offset, std::span<std::byte> out) override {
    if (offset >= count_) return 0;
    return whole_->read_some(start_ + offset, out.first(std::min(out.size(), count_ - offset)));
  }
  uint64_t capacity() const override { return count_; }
  bool seeks() const override { return whole_->seeks(); }
  void verify() override { whole_->verify(); }

 private:
  BytesPointer whole_;
  uint64_t start_, count_;
};

class Concatenation final : public Bytes {
 public:
  Concatenation(uint64_t count, uint64_t part_size, std::function<BytesPointer(uint64_t)> open_part)
      : size_(product({count, part_size})), part_size_(part_size), open_part_(std::move(open_part)) {}

  size_t read_some(uint64_t offset, std::span<std::byte> out) override {
    size_t done = 0;
    while (done < out.size() && offset + done < size_) {
      const uint64_t index = (offset + done) / part_size_;
      const uint64_t within = (offset + done) % part_size_;
      if (!part_ || index != index_) {
        verify();
        part_ = open_part_(index);
        index_ = index;
      }
      const size_t count = std::min(out.size() - done, part_size_ - within);
      part_->read(within, out.subspan(done, count));
      done += count;
    }
    return done;
  }
  uint64_t capacity() const override { return size_; }
  void verify() override {
    if (part_) part_->verify();
  }

 private:
  uint64_t size_, part_size_;
  std::function<BytesPointer(uint64_t)> open_part_;
  BytesPointer part_;
  uint64_t index_ = 0;
};

}  // namespace

void Bytes::read(uint64_t offset, std::span<std::byte> out) {
  if (read_some(offset, out) != out.size()) fail_truncated("its data ends before byte {}", offset + out.size());
}

std::string Bytes::read_text(uint64_t offset, size_t count) {
  std::string text(std::min(count, capacity()), '\0');
  text.resize(read_some(offset, std::as_writable_bytes(std::span(text))));
  return text;
}

void Bytes::require(uint64_t count) const {
  if (count <= capacity()) return;
  fail_truncated("{} bytes are expected, and it holds {}{}", count, seeks() ? "" : "at most ", capacity());
}

uint64_t Bytes::measure() {
  if (seeks()) return capacity();
  std::vector<std::byte> scratch(kSkipBytes);
  uint64_t count = 0;
  while (const size_t got = read_some(count, scratch)) count += got;
  return count;
}

size_t Stream::read_some(uint64_t offset, std::span<std::byte> out) {
  if (offset < position_) {
    restart();
    position_ = 0;
  }
  std::vector<std::byte> skipped(std::min(offset - position_, kSkipBytes));
  while (position_ < offset) {
    const size_t got = produce(std::span(skipped).first(std::min(offset - position_, kSkipBytes)));
    if (got == 0) return 0;
    position_ += got;
  }
  const size_t got = produce(out);
  position_ += got;
  return got;
}

void Stream::verify() { read_text(position_, 1); }

BytesPointer open_file(const std::string& path) { return std::make_unique<File>(path); }

BytesPointer in_memory(std::span<const std::byte> bytes) { return std::make_unique<Borrowed>(bytes); }

BytesPointer part_of(BytesPointer whole, uint64_t start, uint64_t count) {
  return std::make_unique<Window>(std::move(whole), start, count);
}

BytesPointer concatenated(uint64_t count, uint64_t part_size, std::function<BytesPointer(uint64_t)> open_part) {
  return std::make_unique<Concatenation>(count, part_size, std::move(open_part));
}

}  // namespace inkvis::io
