// The little of HDF5 that VTKHDF needs. The library is seldom built for threads, so each call here takes one lock.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io::hdf {

/// A file, group or data set. Copies share it.
class Object {
 public:
  static Object open_file(const std::string& path);

  std::optional<Object> child(const std::string& name) const;
  /// The names in a group.
  std::vector<std::string> children() const;

  /// Of an attribute. Empty if it is absent or of another kind.
  std::vector<double> numbers(const char* attribute) const;
  std::string text(const char* attribute) const;

  /// The rest are for data sets. Nothing if this is not one of numbers.
  std::optional<Stored> type() const;
  /// Slowest first.
  std::vector<uint64_t> shape() const;
  bool is_big_endian() const;
  /// All of a short data set.
  std::vector<double> values() const;
  /// Where the values start in `path`, if they lie there uncompressed and back to back.
  std::optional<uint64_t> plain_start(const std::string& path) const;

  struct Chunking {
    /// Empty if it has no chunks.
    std::vector<uint64_t> shape;
    /// Whether deflate is the only filter, apart perhaps from shuffling before it.
    bool deflated = false, shuffled = false;
  };
  Chunking chunking() const;
  /// The chunk at `start` as stored. Empty if it was never written, or was stored unfiltered.
  std::vector<std::byte> stored_chunk(std::span<const uint64_t> start) const;
  /// A box of values, in the file's byte order.
  void read(std::span<const uint64_t> start, std::span<const uint64_t> count, std::byte* out) const;

 private:
  explicit Object(int64_t id);
  int64_t id() const { return *id_; }

  std::shared_ptr<const int64_t> id_;
};

}  // namespace inkvis::io::hdf
