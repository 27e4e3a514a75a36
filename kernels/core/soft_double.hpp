// Float64 arithmetic from integer instructions. Most GPUs run two float64 instructions per multiprocessor and clock,
// against 64 integer ones, and converting a sample is such an instruction too.
#pragma once

#include <cstdint>

#include "inkvis/core/portable.hpp"

namespace inkvis {

/// Rounds every result to nearest, as a double does. It has no infinity or NaN, and no least exponent.
class SoftDouble {
 public:
  SoftDouble() = default;
  INKVIS_HD explicit SoftDouble(int64_t whole) : SoftDouble(rounded(whole < 0, whole < 0 ? -whole : whole, 0)) {}
  INKVIS_HD explicit SoftDouble(float value) : SoftDouble(unpacked<23, 8>(reinterpret_bits<uint32_t>(value))) {}
  INKVIS_HD explicit SoftDouble(double value) : SoftDouble(unpacked<52, 11>(reinterpret_bits<uint64_t>(value))) {}

  /// Both give zero for what would be subnormal.
  INKVIS_HD explicit operator float() const { return reinterpret_bits<float>(static_cast<uint32_t>(packed<23, 8>())); }
  INKVIS_HD explicit operator double() const { return reinterpret_bits<double>(packed<52, 11>()); }

  INKVIS_HD bool is_zero() const { return digits_ == 0; }

  friend INKVIS_HD SoftDouble operator-(SoftDouble a) { return {!a.negative_, a.digits_, a.exponent_}; }
  friend INKVIS_HD SoftDouble fabs(SoftDouble a) { return {false, a.digits_, a.exponent_}; }
  friend INKVIS_HD SoftDouble operator-(SoftDouble a, SoftDouble b) { return a + -b; }

  friend INKVIS_HD SoftDouble operator+(SoftDouble a, SoftDouble b) {
    const bool swap = a.exponent_ < b.exponent_ || (a.exponent_ == b.exponent_ && a.digits_ < b.digits_);
    const SoftDouble large = swap ? b : a, small = swap ? a : b;
    const int shift = lesser(large.exponent_ - small.exponent_, 63);
    const uint64_t kept = small.digits_ >> shift;
    const uint64_t aligned = kept | (kept << shift != small.digits_);
    const uint64_t sum = a.negative_ == b.negative_ ? large.digits_ + aligned : large.digits_ - aligned;
    return rounded(sum == 0 ? a.negative_ && b.negative_ : large.negative_, sum, large.exponent_);
  }

  friend INKVIS_HD SoftDouble operator*(SoftDouble a, SoftDouble b) {
    const SoftDouble product = unrounded_product(a, b);
    return rounded(product.negative_, product.digits_, product.exponent_);
  }

  /// Rounded once, provided that `a` and `b` have no more than 60 significant bits between them.
  friend INKVIS_HD SoftDouble multiply_add(SoftDouble a, SoftDouble b, SoftDouble c) {
    const SoftDouble product = unrounded_product(a, b);
    return normalised(product.negative_, product.digits_, product.exponent_) + c;
  }

  /// Long division, in which float32 guesses 18 bits at a time and the exact remainder makes up for its errors.
  /// Dividing by zero gives a meaningless number.
  friend INKVIS_HD SoftDouble operator/(SoftDouble a, SoftDouble b) {
    constexpr int kStep = 18;
    const auto leading = [](int64_t value) { return static_cast<float>(static_cast<int32_t>(value >> 24)); };
    const auto divisor = static_cast<int64_t>((b.digits_ | uint64_t{1} << kTop) >> kSpare);
    const float inverse = quick_divide(float{1 << kStep}, leading(divisor));
    uint64_t rest = a.digits_ >> kSpare, quotient = 0;
    INKVIS_UNROLL
    for (int step = 0; step < 3; ++step) {
      // Half a unit too low, so that the last guess is right or one short.
      const int64_t guess = static_cast<int32_t>(std::floor(leading(static_cast<int64_t>(rest)) * inverse - 0.5F));
      quotient = (quotient << kStep) + guess;
      rest = (rest << kStep) - static_cast<uint64_t>(guess) * divisor;
    }
    const bool is_short = rest >= static_cast<uint64_t>(divisor);
    const bool inexact = rest != (is_short ? static_cast<uint64_t>(divisor) : 0);
    return rounded(a.negative_ != b.negative_, (quotient + is_short) << 1 | inexact,
                   a.exponent_ - b.exponent_ - 3 * kStep - 1);
  }

 private:
  /// The leading digit's bit, which leaves room for a carry, and the bits below a double's 53.
  static constexpr int kTop = 62;
  static constexpr int kSpare = kTop - 52;
  static constexpr int kExponentOfZero = -(1 << 20);

  INKVIS_HD SoftDouble(bool negative, uint64_t digits, int exponent)
      : digits_(digits), exponent_(exponent), negative_(negative) {}

  /// Here and in `rounded`, the lowest bit of `digits` may stand for all that was cut off below it.
  INKVIS_HD static SoftDouble normalised(bool negative, uint64_t digits, int exponent) {
    if (digits == 0) return {negative, 0, kExponentOfZero};
    const int zeros = leading_zeros(digits);
    return {negative, (digits << zeros >> 1) | (digits << zeros & 1), exponent - zeros + 1};
  }

  /// Drops `count` bits, to nearest with ties to even.
  INKVIS_HD static uint64_t without(int count, uint64_t digits) {
    return (digits + (uint64_t{1} << (count - 1)) - 1 + (digits >> count & 1)) >> count;
  }

  INKVIS_HD static SoftDouble rounded(bool negative, uint64_t digits, int exponent) {
    const SoftDouble exact = normalised(negative, digits, exponent);
    const uint64_t kept = without(kSpare, exact.digits_) << kSpare;
    const auto carry = static_cast<int>(kept >> (kTop + 1));
    return {exact.negative_, kept >> carry, exact.exponent_ + carry};
  }

  INKVIS_HD static SoftDouble unrounded_product(SoftDouble a, SoftDouble b) {
    const __uint128_t product = __uint128_t{a.digits_ << 1} * (b.digits_ << 1);
    return {a.negative_ != b.negative_, static_cast<uint64_t>(product >> 64) | (static_cast<uint64_t>(product) != 0),
            a.exponent_ + b.exponent_ + 62};
  }

  /// These two know IEEE 754's layout, by the bits of its fraction and of its exponent.
  template <int kFraction, int kExponent>
  INKVIS_HD static SoftDouble unpacked(uint64_t bits) {
    const auto field = static_cast<int>(bits >> kFraction & bits_below(kExponent));
    const uint64_t digits = (bits & ((uint64_t{1} << kFraction) - 1)) | uint64_t{field != 0} << kFraction;
    return normalised(bits >> (kFraction + kExponent) != 0, digits,
                      greater(field, 1) - (1 << (kExponent - 1)) + 1 - kFraction);
  }

  template <int kFraction, int kExponent>
  INKVIS_HD uint64_t packed() const {
    constexpr int kInfinite = (1 << kExponent) - 1;
    const int field = exponent_ + kTop + kInfinite / 2;
    // The leading digit adds one to the exponent's field, and so does a carry.
    const uint64_t size = field < 1 ? 0
                          : field >= kInfinite
                              ? uint64_t{kInfinite} << kFraction
                              : (static_cast<uint64_t>(field - 1) << kFraction) + without(kTop - kFraction, digits_);
    return size | uint64_t{negative_} << (kFraction + kExponent);
  }

  /// The size is `digits_` times 2 to the `exponent_`.
  uint64_t digits_ = 0;
  int exponent_ = kExponentOfZero;
  bool negative_ = false;
};

/// The quicker of the two where this code runs. It differs between host and GPU, so it is no type for an argument.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000
using QuickDouble = SoftDouble;
#else
using QuickDouble = double;
#endif

}  // namespace inkvis
