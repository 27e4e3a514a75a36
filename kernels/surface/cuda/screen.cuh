// Screening: a cheap search for the few words that may hold any surface. It errs only towards listing a word.
// A whole warp calls each function here, and takes 32 * kRounds words from `first_word`.
#pragma once

#include "inkvis/compaction/warp.cuh"
#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::cuda::selecting {

using namespace compaction;
using namespace surface;

/// Turns a table of one bit for each lane and round, so that a lane gets the bits of consecutive lanes in one round.
template <int kRounds>
__device__ __forceinline__ uint32_t transpose_rounds(uint32_t bits) {
  // Within each square of kRounds lanes, the two quarters off the diagonal change places, and then their quarters do.
#pragma unroll
  for (uint32_t step = kRounds / 2; step > 0; step /= 2) {
    const uint32_t low = ~0U / ((1U << step) + 1);
    const uint32_t other = __shfl_xor_sync(kAllLanes, bits, static_cast<int>(step));
    const bool is_upper = (lane_index() & step) != 0;
    const uint32_t kept = is_upper ? ~low : low;
    bits = (bits & kept) | (__funnelshift_l(other, other, is_upper ? 32 - step : step) & ~kept);
  }
  constexpr uint32_t kSquares = kWarpSize / kRounds;
  return __shfl_sync(kAllLanes, bits, static_cast<int>(lane_index() % kSquares * kRounds + lane_index() / kSquares));
}

/// Of the lane's kRounds consecutive words, those whose cells have corners on both sides. It knows nothing of the box,
/// or of where rows and slices end.
template <int kRounds>
__device__ __forceinline__ uint32_t mixed_words(const BitPlane& plane, uint32_t first_word) {
  const uint32_t* row_0 = plane.bits + first_word + lane_index();
  const uint32_t* row_y = row_0 + plane.row_words;
  const uint32_t* row_z = row_0 + (first_word + plane.slice_words < plane.words ? plane.slice_words : 0);
  const uint32_t* row_yz = row_z + plane.row_words;

  // One bit per round: the word's first sample; whether any sample of its four rows differs from that; and whether one
  // of their first samples does, since those are also corners of the previous word's last cell.
  uint32_t first = 0, any_differs = 0, first_differs = 0;
#pragma unroll
  for (int round = 0; round < kRounds; ++round) {
    const int i = round * kWarpSize;
    const uint32_t a = __ldg(row_0 + i), b = __ldg(row_y + i), c = __ldg(row_z + i), d = __ldg(row_yz + i);
    const uint32_t side = 0 - (a & 1);
    const uint32_t differing = (a ^ side) | (b ^ side) | (c ^ side) | (d ^ side);
    first = __funnelshift_r(first, a, 1);
    first_differs = __funnelshift_r(first_differs, differing, 1);
    if (differing != 0) any_differs |= 1U << round;
  }
  first >>= 32 - kRounds;
  first_differs >>= 32 - kRounds;
  const auto of_next_word = [](uint32_t rounds) {
    rounds = __shfl_sync(kAllLanes, rounds, static_cast<int>((lane_index() + 1) % kWarpSize));
    return lane_index() == kWarpSize - 1 ? rounds >> 1 : rounds;  // The last lane's next word is a round on.
  };
  const uint32_t unknown = lane_index() == kWarpSize - 1 ? 1U << (kRounds - 1) : 0;
  return transpose_rounds<kRounds>(any_differs | of_next_word(first_differs) | (first ^ of_next_word(first)) | unknown);
}

/// The same for any `first_word`, also one past the plane.
template <int kRounds>
__device__ __forceinline__ uint32_t screen_words(const BitPlane& plane, uint32_t first_word) {
  const uint32_t own = mixed_words<kRounds>(plane, lesser(first_word, plane.words));
  return first_word < plane.words ? own : 0;
}

/// Lists the words that the lanes' masks mark, in order, as distances from the warp's first. Returns their number.
__device__ __forceinline__ uint32_t list_candidates(uint32_t own, uint32_t rounds, uint16_t* candidates) {
  const uint32_t through = warp_inclusive_sum(count_bits(own));
#pragma unroll 1
  for (uint16_t* out = candidates + through - count_bits(own); own != 0; own &= own - 1) {
    *out++ = lane_index() * rounds + lowest_bit(own);
  }
  __syncwarp();  // Publishes `candidates`.
  return from_last_lane(through);
}

}  // namespace inkvis::cuda::selecting
