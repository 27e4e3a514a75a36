// A set of a net's nodes, and passes over only those. Only .cu files may include this.
#pragma once

#include <span>
#include "inkvis/device/for_each.hpp"
#include "inkvis/labels/wide.hpp"

#ifdef __CUDACC__
#include "inkvis/compaction/warp.cuh"
#endif

namespace inkvis::labelling {

/// A bit for each node. Any thread may add to it.
struct Marks {
  uint32_t* words;

  INKVIS_HD bool has(uint64_t number) const { return (atomic_load(words + number / 32) >> number % 32 & 1) != 0; }
  INKVIS_HD void add(uint64_t number) const {
#ifndef __CUDA_ARCH__  // A GPU would wait for this test, but does not wait for the change.
    if (has(number)) return;
#endif
    atomic_or(words + number / 32, 1U << number % 32);
  }
  INKVIS_HD void remove(uint64_t number) const {
    if (has(number)) atomic_and(words + number / 32, ~(1U << number % 32));
  }
};

/// Makes a body for `items()` items from one for the nodes from `begin` up to `end`, which it counts from `begin`.
/// Those without a mark are left out. No list is made: a warp compacts the marks of its words, and gives each lane one.
/// The body may change the mark of its own node, and those outside that range.
template <class Body>
class OnMarked {
 public:
  OnMarked(const Device& device, const Body& body, Marks marks, uint64_t begin, uint64_t end)
      : body_(body), words_(marks.words), begin_(begin), end_(end), items_(divide_up<uint64_t>(end, 32) - begin / 32) {
    if (!device.on_gpu()) return;
    constexpr uint64_t kEnoughWarps = 1 << 11;
    lanes_ = static_cast<uint32_t>(lesser<uint64_t>(1 + items_ / (kEnoughWarps * kLaneWords), 32));
    items_ = 32 * divide_up<uint64_t>(items_, lanes_ * kLaneWords);
  }

  uint64_t items() const { return items_; }

  /// For a GPU alone.
  template <class... More>
  INKVIS_HD void operator()([[maybe_unused]] uint64_t item, [[maybe_unused]] More... more) const {
#ifdef __CUDA_ARCH__
    const uint32_t lane = item % 32;
    const auto first = static_cast<uint32_t>(begin_ / 32 + item / 32 * lanes_ * kLaneWords);
    uint32_t own[kLaneWords], count = 0;
#pragma unroll
    for (uint32_t i = 0; i < kLaneWords; ++i) {
      own[i] = lane < lanes_ ? word_at(first + lane * kLaneWords + i) : 0;
      count += count_bits(own[i]);
    }
    const uint32_t through_own = compaction::warp_inclusive_sum(count), total = compaction::from_last_lane(through_own);
    for (uint32_t mark = lane; mark - lane < total; mark += 32) {
      uint32_t holder = 0;
      for (uint32_t step = 16; step > 0; step /= 2)
        holder += __shfl_sync(~0U, through_own, holder + step - 1) <= mark ? step : 0;
      // It is the mark with this many after it among that lane's.
      uint32_t later = __shfl_sync(~0U, through_own, holder) - mark - 1, word = 0, bits = 0, place = 0;
#pragma unroll
      for (int i = kLaneWords - 1; i >= 0; --i) {
        const uint32_t held = __shfl_sync(~0U, own[i], holder);
        if (later < count_bits(held)) word = i, bits = held, place = later;
        later -= count_bits(held);
      }
      const uint32_t number = 32 * (first + holder * kLaneWords + word) + 31 - __fns(__brev(bits), 0, place + 1);
      if (mark < total) body_(number - begin_, more...);
    }
#endif
  }

  /// A CPU lists many of them first, in rising order. A body with a `run_on(items)` can then ask for memory ahead.
  template <class... More>
  void run(uint64_t begin, uint64_t end, More... more) const {
    uint32_t listed[4096];
    for (uint64_t word = begin_ / 32 + begin, last = begin_ / 32 + end; word < last;) {
      size_t count = 0;
      for (; (word = next_marked(word, last)) < last && count + 32 <= std::size(listed); ++word) {
        for (uint32_t left = word_at(word); left != 0; left &= left - 1)
          listed[count++] = static_cast<uint32_t>(32 * word + lowest_bit(left) - begin_);
      }
      const std::span<const uint32_t> items(listed, count);
      if constexpr (requires { body_.run_on(items, more...); }) {
        body_.run_on(items, more...);
      } else {
        for (const uint32_t item : items) body_(item, more...);
      }
    }
  }

 private:
  /// In the last rounds, nearly all the words are empty.
  uint64_t next_marked(uint64_t word, uint64_t last) const {
    const auto marks = [&](uint64_t later) { return atomic_load(words_ + word + later); };
    while (word + 4 <= last && (marks(0) | marks(1) | marks(2) | marks(3)) == 0) word += 4;
    return word;
  }

  INKVIS_HD uint32_t word_at(uint64_t word) const {
    if (32 * word >= end_) return 0;
    return atomic_load(words_ + word) & (word == begin_ / 32 ? ~bits_below(begin_ % 32) : ~0U) &
           (word == end_ / 32 ? bits_below(end_ % 32) : ~0U);
  }

  static constexpr uint32_t kLaneWords = 4;
  Body body_;
  uint32_t* words_;
  uint64_t begin_, end_, items_;
  /// How many of a warp's read words. In a small net they are few, so that there are more warps.
  uint32_t lanes_ = 0;
};

}  // namespace inkvis::labelling
