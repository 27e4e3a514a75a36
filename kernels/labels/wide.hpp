// Runs a functor's items on the CPU with the instructions that x86 has had since 2013, where it has them. The results
// are the same, since nothing is fused.
#pragma once

#include "inkvis/core/portable.hpp"

namespace inkvis::labelling {

/// Asks a CPU for what a pass over an array will want soon. Alone, one core does not look far enough ahead.
template <class T>
INKVIS_HD void look_ahead([[maybe_unused]] const T* item, [[maybe_unused]] uintptr_t bytes = 2048) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(item) + bytes));  // NOLINT(performance-no-int-to-ptr)
  // GCC would drop the call of a function that has no other effect.
  asm volatile("");
#endif
}

template <class Body>
struct Wide : Body {
  void run(uint64_t begin, uint64_t end) const {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return run_with_avx2(begin, end);
#endif
    run_plainly(begin, end);
  }

 private:
  void run_plainly(uint64_t begin, uint64_t end) const {
    const Body local = *this;
    if constexpr (requires { local.run(begin, end); }) {
      local.run(begin, end);
    } else {
      for (uint64_t item = begin; item < end; ++item) local(item);
    }
  }
#ifdef __x86_64__
  [[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(uint64_t begin, uint64_t end) const {
    run_plainly(begin, end);
  }
#endif
};

template <class Body>
Wide<Body> wide(const Body& body) {
  return {body};
}

}  // namespace inkvis::labelling
