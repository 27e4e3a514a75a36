// What lets one function serve both back ends without the CPU build seeing the CUDA toolkit.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define INKVIS_HD __host__ __device__ __forceinline__
#else
#define INKVIS_HD inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define INKVIS_ROLLED _Pragma("unroll 1")
#else
#define INKVIS_ROLLED
#endif

#ifdef __CUDA_ARCH__
#define INKVIS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define INKVIS_UNROLL
#else
#define INKVIS_UNROLL _Pragma("GCC unroll 16")
#endif

namespace inkvis {

INKVIS_HD uint32_t count_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// Position of the lowest set bit, which must exist.
INKVIS_HD uint32_t lowest_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// Of bits that are not all zero.
INKVIS_HD int leading_zeros(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __clzll(static_cast<long long>(bits));
#else
  return __builtin_clzll(bits);
#endif
}

/// The lowest `count` bits, for a count below 32.
INKVIS_HD uint32_t bits_below(uint32_t count) { return (1U << count) - 1; }

/// For memory that the running kernel does not write: frees the compiler to reorder the load.
template <class T>
INKVIS_HD T read_only(const T* place) {
#ifdef __CUDA_ARCH__
  return __ldg(place);
#else
  return *place;
#endif
}

/// The same pointer. It keeps nvcc from working out each address near it anew, in four instructions where two will do.
template <class T>
INKVIS_HD const T* opaque(const T* place) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(place));
#endif
  return place;
}

template <class T>
INKVIS_HD const T* moved(const T* place, int64_t bytes) {
  return reinterpret_cast<const T*>(reinterpret_cast<const char*>(place) + bytes);
}

/// Rounded alike wherever it is inlined, which the compiler's own choice of fusing would not promise.
INKVIS_HD float multiply_add(float a, float b, float c) {
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMAF)
  return fmaf(a, b, c);
#else
  return a * b + c;
#endif
}

/// Within two units in the last place, for a divisor up to 2^126.
template <class T>
INKVIS_HD T quick_divide(T dividend, T divisor) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(float)) return __fdividef(dividend, divisor);
#endif
  return dividend / divisor;
}

/// These three take subnormal numbers for zero.
INKVIS_HD float quick_exp2(float value) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return std::exp2(value);
#endif
}

INKVIS_HD float quick_exp(float value) { return quick_exp2(value * 1.44269504F); }

INKVIS_HD float quick_inverse_root(float value) {
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / std::sqrt(value);
#endif
}

/// A well-mixed, repeatable 64-bit hash: the SplitMix64 generator's output at step `value`.
INKVIS_HD uint64_t scramble(uint64_t value) {
  value = (value + 1) * 0x9e3779b97f4a7c15ULL;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
  value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
  return value ^ value >> 31;
}

template <class To, class From>
INKVIS_HD To reinterpret_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
INKVIS_HD constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
INKVIS_HD constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
INKVIS_HD constexpr T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

/// NaN gives `low`. On a GPU it takes half the instructions of `clamped`.
INKVIS_HD float quick_clamp(float value, float low, float high) {
#ifdef __CUDA_ARCH__
  return fminf(fmaxf(low, value), high);
#else
  return lesser(greater(low, value), high);
#endif
}

template <class T>
INKVIS_HD constexpr T divide_up(T value, T step) {
  return (value + step - 1) / step;
}

}  // namespace inkvis
