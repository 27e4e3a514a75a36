// Files whose names differ only in numbers, which may be decimal, negative or unpadded.
#pragma once

#include <string>
#include <vector>

namespace inkvis::io {

/// The file's name in lower case, with each number replaced by #. The files of one set share it.
std::string name_pattern(const std::string& path);

/// `path` and the files beside it whose names differ only in one number, in no order. Of several numbers in the name,
/// the one with the most files counts.
std::vector<std::string> numbered_siblings(const std::string& path);

/// Sorts files of one pattern by the number that runs through them. Returns a note if that number skips some values,
/// and otherwise nothing. Reports names such as z1_c1, z1_c2, z2_c1, which count along two axes at once.
std::string sort_by_number(std::vector<std::string>& files);

}  // namespace inkvis::io
