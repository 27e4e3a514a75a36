#include "inkvis/core/soft_double.hpp"

#include <bit>

#include "inkvis/surface/vertex.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

/// Any number of digits, often with long runs of ones or zeros, so that there are many ties and cancellations.
double awkward_number(std::mt19937_64& random, int most_digits) {
  const uint64_t a = random(), b = random(), c = random();
  const uint64_t patterns[] = {a, a & b & c, a | b | c, ~0ULL, 0};
  const int digits = 1 + static_cast<int>(random() % most_digits);
  const auto whole = static_cast<double>(patterns[random() % 5] >> (64 - digits));
  return std::ldexp(random() % 2 == 0 ? whole : -whole,
                    static_cast<int>(random() % (random() % 2 == 0 ? 3 : 70)) - digits);
}

TEST(SoftDouble, GivesTheBitsOfADouble) {
  std::mt19937_64 random(1);
  const auto bits = [](auto value) { return std::bit_cast<uint64_t>(static_cast<double>(value)); };
  for (int i = 0; i < (small_run() ? 5000 : 200000); ++i) {
    const double a = awkward_number(random, 53), b = awkward_number(random, 53), c = awkward_number(random, 36);
    const auto narrow = static_cast<float>(awkward_number(random, 24));
    const int64_t whole = static_cast<int64_t>(random()) >> (1 + random() % 63);
    const SoftDouble x(a), y(b);
    ASSERT_EQ(bits(x + y), bits(a + b)) << i;
    ASSERT_EQ(bits(x - y), bits(a - b)) << i;
    ASSERT_EQ(bits(x * y), bits(a * b)) << i;
    ASSERT_TRUE(b == 0 || bits(x / y) == bits(a / b)) << i;
    ASSERT_EQ(bits(multiply_add(SoftDouble(c), SoftDouble(narrow), x)), bits(std::fma(c, double{narrow}, a))) << i;
    ASSERT_EQ(bits(static_cast<float>(x)), bits(static_cast<float>(a))) << i;
    ASSERT_EQ(bits(SoftDouble(whole)), bits(whole)) << i;
  }
}

TEST(SoftDouble, EndsAtInfinityAndZero) {
  const SoftDouble huge(-1e300), tiny(5e-324);
  EXPECT_EQ(static_cast<double>(huge * huge), HUGE_VAL);
  EXPECT_EQ(static_cast<float>(huge), -INFINITY);
  EXPECT_EQ(static_cast<double>(tiny * huge), 5e-324 * -1e300);
  EXPECT_EQ(static_cast<float>(tiny), 0);
}

TEST(SoftDouble, PlacesVerticesAsADoubleDoes) {
  using Maker = surface::VertexMaker<uint32_t>;
  std::mt19937 random(2);
  for (int i = 0; i < 20000; ++i) {
    const int shift = i % 32;
    const auto any = [&] { return static_cast<int64_t>(random() >> shift); };
    const auto slope = [&] {
      const Vec3<int64_t> before{any(), any(), any()};
      return Vec3<int64_t>{any(), any(), any()} - before;
    };
    const Maker::Ends ends{any(), any(), slope(), slope()};
    if (ends.a == ends.b) continue;
    const double level = std::lerp(static_cast<double>(ends.a), static_cast<double>(ends.b), random() * 0x1p-32);
    const Maker make({}, {std::ceil(level), std::ceil(level) - 1, level, i % 3 == 0}, {});
    const Vertex soft = make.place<SoftDouble>(ends, {}, 1), hard = make.place<double>(ends, {}, 1);
    ASSERT_TRUE(soft.position == hard.position && soft.normal == hard.normal) << i;
  }
}

}  // namespace
}  // namespace inkvis::test
