#include "base/text.hpp"

#include <gtest/gtest.h>

#include <random>

namespace inkvis::test {
namespace {

using Parts = std::vector<std::string_view>;

TEST(Text, SplitsIntoFieldsOrWords) {
  EXPECT_EQ(split(" a,, b\r\n", ','), (Parts{"a", "", "b"}));
  EXPECT_EQ(words_of(" a,, b\r\n"), (Parts{"a,,", "b"}));
  EXPECT_EQ(listed(std::vector<std::string>(14, "a")), "a, a, a, a, a, a, a, a, a, a, a, a and 2 more");
}

TEST(Text, OfAnyBytesIsSafeToShowAndStaysSo) {
  EXPECT_EQ(printable("µ\x1B[2J\xC2\x9B\n\xE2\x82", "\n"), "µ?[2J?\n\uFFFD");
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string bytes(random() % 8, 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string shown = printable(bytes);
    ASSERT_EQ(printable(shown), shown);
    ASSERT_EQ(shown.find_first_of("\x1B\x7F\xFF\r\n"), std::string::npos);
    ASSERT_EQ(shown.empty(), bytes.empty());
  }
}

}  // namespace
}  // namespace inkvis::test
