// Numbers as files write them. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "volume/io/failures.hpp"

namespace inkvis::io {

/// The whole of `word` as a number, also as Fortran writes them (1.5D+02, 1.5-102).
std::optional<double> to_real(std::string_view word);
/// Fortran's fixed fields leave no space before a minus sign that fills them: 1.5E+000-2.5E+000. Takes the first
/// number off the front of such a word, or else all of it.
std::string_view take_touching_number(std::string_view& word);
/// Also takes a real that is whole, such as 3.0.
std::optional<int64_t> to_integer(std::string_view word);

/// These report a damaged file, naming `field`, where the text is not what they expect.
double real_of(std::string_view word, std::string_view field);
int64_t integer_of(std::string_view word, std::string_view field);
/// A whole number from 0 up.
uint64_t count_of(std::string_view word, std::string_view field);
/// The first `count` numbers.
std::vector<double> reals_of(std::string_view text, size_t count, std::string_view field);

/// Sizes from headers go through these, which throw TooLarge beyond 2^60.
uint64_t product(std::initializer_list<uint64_t> factors);
uint64_t sum(std::initializer_list<uint64_t> terms);

}  // namespace inkvis::io
