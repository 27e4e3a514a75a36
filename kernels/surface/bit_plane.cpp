#include "inkvis/surface/bit_plane.hpp"

#include "inkvis/core/error.hpp"

namespace inkvis::surface {

BitPlane::BitPlane(Extent volume, Box limits) : extent(volume), box(limits), row_words(divide_up(volume.x, kWordBits)) {
  // Leaves 32-bit word numbers room to look two slices ahead.
  const uint64_t reach = sample_count({static_cast<int>(row_words), volume.y, volume.z + 2});
  if (reach > 0xff000000 || greater(greater(volume.x, volume.y), volume.z) > kMaxAxis) {
    throw TooLarge("the volume has too many samples for one piece", {Shortage::Kind::memory});
  }
  slice_words = row_words * volume.y;
  words = slice_words * volume.z;
  by_row = Divider(row_words);
  by_slice = Divider(slice_words);
}

const CaseTable& case_table() {
  static constexpr CaseTable kTable = make_case_table();
  return kTable;
}

}  // namespace inkvis::surface
