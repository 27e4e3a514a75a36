// Chunked arrays of random shapes, beside the same values laid out plainly.
#include <gtest/gtest.h>

#include <map>
#include <mutex>
#include <numeric>
#include <random>

#include "volume/chunks/roles.hpp"
#include "volume/chunks/tile_assembler.hpp"
#include "volume/packed.hpp"

namespace inkvis::test {
namespace {

using namespace io;

/// Dimensions (time, component, z, y, x), with values that differ from their neighbours' along each.
class RandomArray {
 public:
  explicit RandomArray(std::mt19937& random) {
    for (const uint64_t most : {2, 3, 40, 20, 20}) {
      array.shape.push_back(1 + random() % most);
      array.chunk.push_back(1 + random() % std::min<uint64_t>(most, 9));
    }
    array.order = {0, 1, 2, 3, 4};
    if (random() % 2 == 0) std::ranges::shuffle(array.order, random);
    array.type = Stored::uint16;
    array.big_endian = random() % 2 == 0;
    array.fill = {std::byte{7}, std::byte{1}};
    array.load = [this](const Index& place, ChunkDecoder& decoder, const Progress&) { return load(place, decoder); };
    for_each_in(array.shape, {0, 1, 2, 3, 4}, [&](const Index& at) { plain.push_back(value_at(at)); });
  }

  RowSource chunked(int step, Progress& progress) const {
    RowSource source;
    set_steps(source, array.shape[0], step);
    attach_chunks(source, array, {{4, 3, 2}, 1, 0}, step, progress);
    return source;
  }

  RowSource packed(const LoadOptions& options, Progress& progress) const {
    RowSource source{.type = Stored::uint16};
    const Index& shape = array.shape;
    attach_packed(source,
                  {[this] { return in_memory(std::as_bytes(std::span(plain))); },
                   {{Role::space, shape[4]},
                    {Role::space, shape[3]},
                    {Role::space, shape[2]},
                    {Role::component, shape[1]},
                    {Role::time, shape[0]}}},
                  {"", options, progress});
    return source;
  }

  ChunkedArray array;
  std::vector<uint16_t> plain;
  std::map<Index, int> loads;

 private:
  /// The last of `order` runs fastest.
  static void for_each_in(const Index& shape, const std::vector<size_t>& order,
                          const std::function<void(const Index&)>& visit) {
    const uint64_t count = std::reduce(shape.begin(), shape.end(), uint64_t{1}, std::multiplies());
    for (uint64_t i = 0; i < count; ++i) {
      Index at(shape.size());
      uint64_t left = i;
      for (size_t j = order.size(); j-- > 0; left /= shape[order[j]]) at[order[j]] = left % shape[order[j]];
      visit(at);
    }
  }

  static bool is_absent(const Index& place) { return std::reduce(place.begin(), place.end()) % 5 == 3; }

  uint16_t value_at(const Index& at) const {
    Index place = at;
    for (size_t i = 0; i < at.size(); ++i) place[i] /= array.chunk[i];
    return is_absent(place) ? 263
                            : static_cast<uint16_t>(at[0] * 30011 + at[1] * 9973 + at[2] * 1009 + at[3] * 53 + at[4]);
  }

  std::span<std::byte> load(const Index& place, ChunkDecoder& decoder) {
    {
      const std::lock_guard lock(mutex_);
      ++loads[place];
    }
    if (is_absent(place)) return {};
    auto* value = decoder.input().reserve_for<uint16_t>(array.chunk_bytes() / 2);
    for_each_in(array.chunk, array.order, [&](Index at) {
      for (size_t i = 0; i < at.size(); ++i) at[i] += place[i] * array.chunk[i];
      *value++ = value_at(at);
    });
    const std::span bytes(decoder.input().data(), array.chunk_bytes());
    if (array.big_endian) swap_bytes(bytes, 2);
    return bytes;
  }

  std::mutex mutex_;
};

LoadOptions random_options(std::mt19937& random, const Index& shape) {
  LoadOptions options{
      .component = random() % shape[1], .magnitude = random() % 4 == 0, .time = static_cast<int>(random() % shape[0])};
  Box crop;
  for (int axis = 0; axis < 3; ++axis) {
    crop.low[axis] = static_cast<int>(random() % shape[4 - axis] / 2);
    crop.high[axis] = crop.low[axis] + static_cast<int>(random() % 40);
  }
  options.crop = crop.within(Box::whole(Vec3<uint64_t>{shape[4], shape[3], shape[2]}.as<int>()));
  options.bin = random() % 2 == 0 ? 1 : 1 + static_cast<int>(random() % 4);
  options.as_labels = !options.magnitude && random() % 4 == 0;
  return options;
}

/// In calls of up to `most` layers.
template <class AnyAssembler>
std::vector<std::byte> read_in_steps(AnyAssembler& assembler, const VolumeInfo& info, int most, std::mt19937& random) {
  const size_t layer_bytes = sample_count({info.extent.x, info.extent.y, 1}) * size_of(info.type);
  std::vector<std::byte> samples(layer_bytes * info.extent.z);
  for (int first = 0, count = 0; first < info.extent.z; first += count) {
    count = std::min(1 + static_cast<int>(random() % most), info.extent.z - first);
    assembler.read(first, count, [&](int z) { return &samples[z * layer_bytes]; });
  }
  return samples;
}

TEST(ThreadsOfChunks, GiveThePlainSamplesWithAnyCache) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Progress progress;
    RandomArray values(random);
    values.array.fetchers = seed % 10 == 0 ? 3 : 0;
    const LoadOptions options = random_options(random, values.array.shape);
    RowSource plain = values.packed(options, progress), chunked = values.chunked(options.time, progress);
    const Subset expected = select(plain, options), subset = select(chunked, options);
    Assembler reference(plain, expected, progress), by_rows(chunked, subset, progress);
    const std::vector<std::byte> samples = read_in_steps(reference, expected.info, 100, random);
    ASSERT_TRUE(read_in_steps(by_rows, subset.info, 100, random) == samples);
    TileAssembler by_tiles(chunked, subset, progress);
    by_tiles.allow(uint64_t{1} << random() % 22);
    for (const int most : {3, 100}) ASSERT_TRUE(read_in_steps(by_tiles, subset.info, most, random) == samples);
  }
}

TEST(Chunks, ThatACropTouchesAreLoadedOnceAndNoOthers) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Progress progress;
    RandomArray values(random);
    LoadOptions options = random_options(random, values.array.shape);
    options.bin = 1;
    RowSource source = values.chunked(options.time, progress);
    const Subset subset = select(source, options);
    TileAssembler assembler(source, subset, progress);
    read_in_steps(assembler, subset.info, 5, random);
    const Box crop = options.crop.value();
    const Index& chunk = values.array.chunk;
    uint64_t touched = options.magnitude ? divide_up(values.array.shape[1], chunk[1]) : 1;
    for (int axis = 0; axis < 3; ++axis)
      touched *= crop.high[axis] / chunk[4 - axis] - crop.low[axis] / chunk[4 - axis] + 1;
    EXPECT_EQ(values.loads.size(), touched);
    for (const auto& [place, count] : values.loads) EXPECT_EQ(count, 1);
  }
}

TEST(Roles, FollowWhatIsKnownAndThenTheUsualOrder) {
  using enum Meaning;
  const auto roles_of = [](const Index& shape, const std::vector<Meaning>& meanings) {
    const std::optional<Roles> roles = assign_roles(shape, meanings, {});
    return roles ? io::describe(*roles, shape.size()) : "none";
  };
  EXPECT_EQ(roles_of({9, 9}, {}), "(y, x)");
  EXPECT_EQ(roles_of({9, 9, 3}, {}), "(z, y, x)");
  EXPECT_EQ(roles_of({9, 9, 9, 3}, {}), "(z, y, x, component)");
  EXPECT_EQ(roles_of({2, 9, 9, 9}, {}), "(time, z, y, x)");
  EXPECT_EQ(roles_of({2, 3, 9, 9, 9}, {}), "(time, component, z, y, x)");
  EXPECT_EQ(roles_of({2, 2, 3, 9, 9, 9}, {}), "none");
  EXPECT_EQ(roles_of({2, 9, 9}, {time, unknown, unknown}), "(time, y, x)");
  EXPECT_EQ(roles_of({2, 9, 9, 3}, {time, unknown, unknown, unknown}), "(time, z, y, x)");
  EXPECT_EQ(roles_of({9, 9, 9}, {x, unknown, y}), "(x, z, y)");
}

}  // namespace
}  // namespace inkvis::test
