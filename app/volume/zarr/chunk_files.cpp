#include "volume/zarr/chunk_files.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "volume/row_source.hpp"

namespace inkvis::io::zarr {
namespace {

/// Of one shard's index, and of all that are kept.
constexpr uint64_t kMostIndexBytes = uint64_t{64} << 20, kKeptIndexBytes = uint64_t{16} << 20;
constexpr uint64_t kEntryBytes = 16;

class ChunkLoader {
 public:
  ChunkLoader(ChunkFiles files, size_t chunk_bytes) : files_(std::move(files)), chunk_bytes_(chunk_bytes) {
    if (!files_.sharding) return;
    for (const uint64_t count : files_.sharding->counts) index_bytes_ = product({index_bytes_, count});
    if (index_bytes_ > kMostIndexBytes)
      fail("a shard's index is over the limit of {}; write it with larger chunks", describe_bytes(kMostIndexBytes));
  }

  std::span<std::byte> load(const Index& place, ChunkDecoder& decoder, const Progress& progress) {
    const std::span values = load_with(files_.separator, place, decoder, progress);
    return values.empty() && files_.may_be_nested ? load_with("/", place, decoder, progress) : values;
  }

 private:
  std::span<std::byte> load_with(const std::string& separator, const Index& place, ChunkDecoder& decoder,
                                 const Progress& progress) {
    Index file = place;
    for (size_t i = 0; files_.sharding && i < file.size(); ++i) file[i] /= files_.sharding->counts[i];
    const std::string key = fmt::format("{}{}", files_.prefix, fmt::join(file, separator));
    std::span<std::byte> values;
    with_file_name((files_.sharding ? "shard " : "chunk ") + key, [&] {
      const std::optional<StoredPart> part = files_.sharding
                                                 ? part_of_shard(*files_.sharding, key, place, progress)
                                                 : StoredPart{StoredPart::Kind::whole, most_stored_bytes(chunk_bytes_)};
      if (!part) return;
      const auto stored = files_.store->get(key, *part, decoder.input(), progress);
      if (!stored && files_.sharding) fail("it went away while it was being read; try again");
      if (stored) values = decoder.decode(files_.codecs, *stored, chunk_bytes_);
    });
    return values;
  }

  /// Threads that need the same one wait for the first.
  struct ShardIndex {
    std::mutex mutex;
    /// Empty for an absent shard.
    std::optional<std::vector<std::byte>> entries;
  };

  std::shared_ptr<ShardIndex> index_at(const std::string& key) {
    constexpr uint64_t kOverhead = 256;
    const std::lock_guard lock(mutex_);
    // Each thread may be in a shard of its own.
    if (indices_.size() > std::max<uint64_t>(kKeptIndexBytes / (index_bytes_ + kOverhead), 1) &&
        !indices_.contains(key))
      std::erase_if(indices_, [](const auto& entry) { return entry.second.use_count() == 1; });
    std::shared_ptr<ShardIndex>& index = indices_[key];
    return index ? index : index = std::make_shared<ShardIndex>();
  }

  std::vector<std::byte> read_index(const Sharding& sharding, const std::string& key, const Progress& progress) const {
    ChunkDecoder decoder;
    const StoredPart part{sharding.is_index_first ? StoredPart::Kind::range : StoredPart::Kind::last,
                          index_bytes_ + sizeof(uint32_t) * sharding.index_codecs.size()};
    const auto stored = files_.store->get(key, part, decoder.input(), progress);
    if (!stored) return {};
    const std::span entries = decoder.decode(sharding.index_codecs, *stored, index_bytes_);
    return {entries.begin(), entries.end()};
  }

  std::optional<StoredPart> part_of_shard(const Sharding& sharding, const std::string& key, const Index& place,
                                          const Progress& progress) {
    const std::shared_ptr<ShardIndex> index = index_at(key);
    const std::lock_guard lock(index->mutex);
    if (!index->entries) index->entries = read_index(sharding, key, progress);
    if (index->entries->empty()) return std::nullopt;
    uint64_t number = 0;
    for (const size_t i : sharding.order) number = number * sharding.counts[i] + place[i] % sharding.counts[i];
    const std::byte* entry = &(*index->entries)[number * kEntryBytes];
    const auto offset = value_at<uint64_t>(entry, sharding.is_index_big_endian);
    const auto size = value_at<uint64_t>(entry + sizeof offset, sharding.is_index_big_endian);
    if (offset == UINT64_MAX && size == UINT64_MAX) return std::nullopt;
    if (size == 0 || size > most_stored_bytes(chunk_bytes_) || offset > INT64_MAX)
      fail_damaged("its index gives a chunk {} bytes at {}", size, offset);
    return StoredPart{StoredPart::Kind::range, size, offset};
  }

  ChunkFiles files_;
  size_t chunk_bytes_;
  uint64_t index_bytes_ = kEntryBytes;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<ShardIndex>> indices_;
};

}  // namespace

void load_from(ChunkFiles files, ChunkedArray& array) {
  array.fetchers = files.store->fetchers();
  array.load =
      std::bind_front(&ChunkLoader::load, std::make_shared<ChunkLoader>(std::move(files), array.chunk_bytes()));
}

}  // namespace inkvis::io::zarr
