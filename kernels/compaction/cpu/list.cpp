#include "inkvis/compaction/cpu/list.hpp"

#include "inkvis/compaction/cpu/single_pass.hpp"

namespace inkvis::cpu {

Producer Producer::of_flags(const uint32_t* flags, uint64_t words, const uint64_t* names) {
  return {words, kMaxTileWords,
          [flags](uint64_t first, uint32_t count, uint32_t* keep) { std::copy_n(flags + first, count, keep); }, names};
}

uint64_t list_by_ink(const Producer& producer, const ItemList& list, Ordering ordering) {
  SinglePass pass(Tile::count_in(producer), ordering);
  pass.run([&](uint64_t i) {
    const Tile tile(producer, i);
    tile.write_from(list, pass.place(i, {tile.kept()})[0]);
  });
  return pass.totals()[0];
}

}  // namespace inkvis::cpu
