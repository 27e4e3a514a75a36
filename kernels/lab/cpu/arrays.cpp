#include "inkvis/lab/cpu/arrays.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <span>
#include <vector>

#include "inkvis/compaction/cpu/single_pass.hpp"

namespace inkvis::cpu {
namespace {

using lab::Array;

/// With its staged copy, a chunk stays in the core's own caches.
template <class T>
constexpr uint64_t kChunkElements = (64 << 10) / sizeof(T);

template <class T>
uint64_t chunks_in(const Array<T>& array) {
  return divide_up(array.size, kChunkElements<T>);
}

template <class T>
std::span<const T> chunk_of(const Array<T>& array, uint64_t chunk) {
  const uint64_t first = chunk * kChunkElements<T>;
  return {array.input + first, std::min(kChunkElements<T>, array.size - first)};
}

/// Has no branch to mispredict, and so `out` needs room for all the elements.
template <class T>
uint64_t keep_into(std::span<const T> elements, T* out) {
  uint64_t kept = 0;
  for (const T& element : elements) {
    out[kept] = element;
    kept += lab::IsOdd{}(element) ? 1 : 0;
  }
  return kept;
}

/// Copies the kept elements to where `place(their number)` says.
template <uint64_t kMost, class T, class Place>
void stage_and_copy(std::span<const T> elements, T* output, Place place) {
  T staged[kMost];
  const uint64_t kept = keep_into(elements, staged);
  std::copy_n(staged, kept, output + place(kept));
}

/// Each chunk's start, and then the total.
template <class T>
std::vector<uint64_t> scan_chunks(const Array<T>& array) {
  std::vector<uint64_t> starts(chunks_in(array) + 1);
  tbb::parallel_for(uint64_t{0}, chunks_in(array), [&](uint64_t chunk) {
    uint32_t kept = 0;
    for (const T& element : chunk_of(array, chunk)) kept += lab::IsOdd{}(element) ? 1 : 0;
    starts[chunk] = kept;
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint64_t{0});
  return starts;
}

template <uint64_t kStep>
uint64_t keep_in_atomic_steps(const lab::AnyArray& any) {
  return any.visit([]<class T>(const Array<T>& array) -> uint64_t {
    alignas(64) std::atomic<uint64_t> count = 0;
    const auto take = [&](uint64_t kept) { return kept == 0 ? 0 : count.fetch_add(kept, std::memory_order_relaxed); };
    tbb::parallel_for(uint64_t{0}, chunks_in(array), [&](uint64_t chunk) {
      const std::span<const T> elements = chunk_of(array, chunk);
      for (uint64_t i = 0; i < elements.size(); i += kStep) {
        if constexpr (kStep > 1) {
          stage_and_copy<kStep>(elements.subspan(i, std::min(kStep, elements.size() - i)), array.output, take);
        } else if (lab::IsOdd{}(elements[i])) {
          array.output[take(1)] = elements[i];
        }
      }
    });
    return count;
  });
}

uint64_t keep_by_ink(const lab::AnyArray& any, Ordering ordering) {
  return any.visit([&]<class T>(const Array<T>& array) {
    SinglePass pass(chunks_in(array), ordering);
    pass.run([&](uint64_t chunk) {
      stage_and_copy<kChunkElements<T>>(chunk_of(array, chunk), array.output,
                                        [&](uint64_t kept) { return pass.place(chunk, {kept})[0]; });
    });
    return pass.totals()[0];
  });
}

}  // namespace

uint64_t keep_serially(const lab::AnyArray& array) {
  return array.visit([]<class T>(const Array<T>& typed) { return keep_into({typed.input, typed.size}, typed.output); });
}

uint64_t keep_by_scan(const lab::AnyArray& array) {
  return array.visit([]<class T>(const Array<T>& typed) {
    const std::vector<uint64_t> starts = scan_chunks(typed);
    tbb::parallel_for(uint64_t{0}, chunks_in(typed), [&](uint64_t chunk) {
      if (starts[chunk] == starts[chunk + 1]) return;
      stage_and_copy<kChunkElements<T>>(chunk_of(typed, chunk), typed.output, [&](uint64_t) { return starts[chunk]; });
    });
    return starts.back();
  });
}

uint64_t keep_by_sort(const lab::AnyArray& array) {
  return array.visit([]<class T>(const Array<T>& typed) {
    const std::vector<uint64_t> starts = scan_chunks(typed);
    tbb::parallel_for(uint64_t{0}, chunks_in(typed), [&](uint64_t chunk) {
      uint64_t front = starts[chunk];
      uint64_t back = starts.back() + chunk * kChunkElements<T> - front;
      for (const T& element : chunk_of(typed, chunk)) {
        const uint64_t kept = lab::IsOdd{}(element) ? 1 : 0;
        typed.output[back + ((front - back) & (0 - kept))] = element;
        front += kept;
        back += 1 - kept;
      }
    });
    return starts.back();
  });
}

uint64_t keep_by_atomics(const lab::AnyArray& array) { return keep_in_atomic_steps<1>(array); }
uint64_t keep_words_by_atomics(const lab::AnyArray& array) { return keep_in_atomic_steps<32>(array); }
uint64_t keep_by_collating(const lab::AnyArray& array) { return keep_by_ink(array, Ordering::within_block); }
uint64_t keep_in_one_pass(const lab::AnyArray& array) { return keep_by_ink(array, Ordering::kept); }

}  // namespace inkvis::cpu
