// Checks that compile quickly, for tests with many small files.
#pragma once

#include <gtest/gtest.h>

#include "volume/support/phantom.hpp"

namespace inkvis::test {

using Values = std::vector<double>;

/// These report a failure at the line that calls them.
void expect_values(const Values& found, const Values& expected, int line = __builtin_LINE(),
                   const char* file = __builtin_FILE());
void expect_within(const std::string& text, const std::string& part, int line = __builtin_LINE(),
                   const char* file = __builtin_FILE());
/// That `expected` is among those found.
void expect_advice(const std::vector<Advice>& found, const Advice& expected, int line = __builtin_LINE(),
                   const char* file = __builtin_FILE());

}  // namespace inkvis::test
