#include "base/file_names.hpp"

#include <map>

#include "base/text.hpp"

namespace inkvis {

std::string safe_file_name(std::string_view text) {
  constexpr size_t kMostBytes = 120;
  std::string name = printable(trimmed(trimmed(text).substr(0, kMostBytes)));
  for (char& letter : name) {
    if (contains("/\\:*?\"<>|", {&letter, 1})) letter = '_';
  }
  if (name.empty()) return name;
  if (name.front() == '.' || name.front() == '-' || name.front() == '~') name.front() = '_';
  if (name.back() == '.') name.back() = '_';
  const std::string stem = lowered(name.substr(0, name.find('.')));
  const bool is_port = stem.size() == 4 && is_one_of(stem.substr(0, 3), {"com", "lpt"}) && is_digit(stem[3]);
  return is_port || is_one_of(stem, {"con", "prn", "aux", "nul"}) ? "_" + name : name;
}

std::vector<std::string> made_distinct(std::vector<std::string> names, const std::vector<std::string>& tags) {
  for (bool has_clash = true; has_clash;) {
    std::map<std::string, int> uses;
    for (const std::string& name : names) ++uses[folded(name)];
    has_clash = uses.size() < names.size();
    for (size_t i = 0; i < names.size(); ++i) {
      if (uses[folded(names[i])] > 1) names[i] += "_" + tags[i];
    }
  }
  return names;
}

bool is_url(std::string_view name) {
  const std::string start = lowered(name.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

}  // namespace inkvis
