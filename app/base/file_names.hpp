// File names that users give, or that are made from their text.
#pragma once

#include <string>
#include <vector>

namespace inkvis {

/// `text` as one part of a path, which leads nowhere else, is not hidden or an option, and is allowed on Linux, macOS
/// and Windows. It is empty only if the text has nothing but white space.
std::string safe_file_name(std::string_view text);

/// Those that are the same in any letter case get an underscore and their tag, as often as it takes. No two tags are
/// the same, and none has an underscore.
std::vector<std::string> made_distinct(std::vector<std::string> names, const std::vector<std::string>& tags);

/// Whether it starts with http:// or https://, in any letter case.
bool is_url(std::string_view name);

}  // namespace inkvis
