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
  /// Follows links to other files only if those lie in or below the folder of the file that has the link.
  std::optional<Object> within(const std::string& path) const;

  struct Listing {
    /// By their paths.
    std::vector<std::pair<std::string, Object>> data_sets;
    /// Those that `within` cannot follow.
    std::vector<std::string> dead_links;
  };
  /// All below a group, and if it `enters_files`, below the groups of other files that it links to.
  Listing data_sets(bool enters_files = true) const;
  /// Its path in its file.
  std::string name() const;

  /// Of an attribute. Empty if it is absent or of another kind.
  std::vector<double> numbers(const char* attribute) const;
  std::string text(const char* attribute) const;
  bool holds_reals(const char* attribute) const;

  /// The rest are for data sets. Nothing if this is not one of numbers.
  std::optional<Stored> type() const;
  /// Slowest first.
  std::vector<uint64_t> shape() const;
  bool is_big_endian() const;
  /// Each is empty, or has an entry for each dimension. A scale is given by its path from the file's root.
  std::vector<std::string> dimension_labels() const;
  std::vector<std::string> dimension_scales() const;
  /// Reports values that lie in other files, unless those are there, and lie in or below its own file's folder.
  void require_own_values(int files_before = 0) const;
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
