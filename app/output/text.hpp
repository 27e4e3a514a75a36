// Lists, numbers and fields of text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inkvis {

/// Without spaces and tabs at its ends, as each part of a split is too.
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// For people: 1,234,567.
std::string grouped(uint64_t count);

/// With six digits, or with more where fewer than three of those would tell apart values that lie within `spread`.
std::string spelled_within(double value, double spread);

/// Quoted where it must be, and never a formula to a spreadsheet.
std::string csv_field(std::string_view text);

}  // namespace inkvis
