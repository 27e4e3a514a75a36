// The little of HDF5 that our readers need. The library is seldom built for threads, so each call here takes one lock.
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
  /// All below a group, by their paths. Links to other files count only if those lie in or below this one's folder.
  std::vector<std::pair<std::string, Object>> data_sets() const;
  /// Its path in its file.
  std::string name() const;

  /// Of an attribute. Empty if it is absent or of another kind.
  std::vector<double> numbers(const char* attribute) const;
  std::string text(const char* attribute) const;

  /// The rest are for data sets. Nothing if this is not one of numbers.
  std::optional<Stored> type() const;
  /// Slowest first.
  std::vector<uint64_t> shape() const;
  bool is_big_endian() const;
  /// Those of its dimension scales, or else its dimensions' labels. Empty if it has neither.
  std::vector<std::string> dimension_names() const;
  /// Reports values that lie in other files, unless those are there, and lie in or below the folder of `path`.
  void require_own_values(const std::string& path) const;
  /// All of a short data set.
  std::vector<double> values() const;
  /// Where the values start in `path`, if they lie there uncompressed and back to back.
  std::optional<uint64_t> plain_start(const std::string& path) const;

  struct Filter {
    int id;
    std::string name;
    /// Whether the library can undo it.
    bool is_available;
  };
  struct Chunking {
    /// Empty if it has no chunks.
    std::vector<uint64_t> shape;
    std::vector<Filter> filters;
  };
  Chunking chunking() const;

  struct StoredChunk {
    /// Empty if it is not found.
    std::span<std::byte> bytes;
    /// A bit for each filter that it did not pass through.
    uint32_t skipped = 0;
  };
  /// Reads the chunk at `start` into `buffer`. Reports one of over `most_bytes`.
  StoredChunk stored_chunk(std::span<const uint64_t> start, uint64_t most_bytes, Buffer& buffer) const;
  /// A box of values in the file's byte order, into the first corner of an array of the shape `room`.
  void read(std::span<const uint64_t> start, std::span<const uint64_t> count, std::span<const uint64_t> room,
            std::byte* out) const;

 private:
  explicit Object(int64_t id);
  int64_t id() const { return *id_; }

  std::shared_ptr<const int64_t> id_;
};

}  // namespace inkvis::io::hdf
