// Finds the files that belong together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inkvis::io {

/// A file's size, and when it was last written. Both are 0 if it is not there.
using FileVersion = std::pair<int64_t, int64_t>;
FileVersion version_of(const std::string& path);

bool exists(const std::string& path);
bool is_folder(const std::string& path);
std::string file_name(const std::string& path);
std::string folder_of(const std::string& path);
/// In lower case with its dot, not counting a final .gz or .bz2. Empty if there is none.
std::string extension_of(const std::string& path);

/// The file that `header` refers to as `name`. Makes up for backslashes, letter case, and an absolute
/// path from another computer, where the file is not found as named.
std::string referred_file(const std::string& header, std::string_view name);
/// The file named like `path` but for `extension`, in either case and perhaps gzipped.
std::optional<std::string> companion(const std::string& path, std::string_view extension);

/// Fills the one %d, %03d or the like in `pattern`. Any other conversion is an error.
std::string numbered_name(std::string_view pattern, int64_t number);

/// Compares runs of digits by value, and letters without case: s2 comes before S10.
bool natural_less(std::string_view a, std::string_view b);
/// Paths of ordinary files in natural order, leaving out hidden ones and the likes of the trash.
std::vector<std::string> files_in(const std::string& folder, bool with_subfolders);
/// All that is in the same folder as `path`, unsorted. Nothing if it cannot be listed.
std::vector<std::string> files_beside(const std::string& path);

}  // namespace inkvis::io
