#include "volume/io/paths.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "volume/io/numbers.hpp"

namespace inkvis::io {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFiles = size_t{1} << 21;
constexpr std::string_view kDigits = "0123456789";

fs::path without_compression(fs::path path) {
  if (is_one_of(lowered(path.extension().string()), {".gz", ".bz2"})) path.replace_extension();
  return path;
}

/// Takes a run of digits from the front of `text`, and returns it without leading zeros.
std::string_view take_whole_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

int natural_order(std::string_view a, std::string_view b) {
  const auto letter = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : static_cast<uint8_t>(c); };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view first = take_whole_number(a), second = take_whole_number(b);
      if (first.size() != second.size()) return first.size() < second.size() ? -1 : 1;
      if (first != second) return first.compare(second);
    } else {
      if (letter(a[0]) != letter(b[0])) return letter(a[0]) - letter(b[0]);
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return static_cast<int>(b.empty()) - static_cast<int>(a.empty());
}

/// These hold deleted files or other copies. Any other name with a leading dot may come from a series' description.
bool is_system_folder(std::string_view name) {
  return name.starts_with(".Trash") ||
         is_one_of(name, {".git", ".svn", ".hg", ".dvc", ".cache", ".snapshot", ".snapshots", ".zfs", ".AppleDouble",
                          ".Spotlight-V100", ".fseventsd", ".TemporaryItems", ".ipynb_checkpoints"});
}

std::optional<std::string> in_any_case(const std::string& path) {
  if (exists(path)) return path;
  auto found = files_beside(path);
  std::erase_if(found, [wanted = lowered(file_name(path))](const std::string& other) {
    return lowered(file_name(other)) != wanted;
  });
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

}  // namespace

FileVersion version_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_size, status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

bool exists(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error);
}

bool is_folder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::string file_name(const std::string& path) { return fs::path(path).filename().string(); }

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

std::string extension_of(const std::string& path) { return lowered(without_compression(path).extension().string()); }

std::string referred_file(const std::string& header, std::string_view name) {
  const auto beside = [&](std::string_view relative) { return (fs::path(header).parent_path() / relative).string(); };
  if (exists(beside(name))) return beside(name);
  std::string slashed(name);
  std::replace(slashed.begin(), slashed.end(), '\\', '/');
  const bool absolute = slashed.starts_with('/') || slashed.find(":/") == 1;
  return in_any_case(beside(absolute ? file_name(slashed) : slashed)).value_or(beside(name));
}

std::optional<std::string> companion(const std::string& path, std::string_view extension) {
  const std::string plain = without_compression(path).replace_extension(extension).string();
  const bool packed = without_compression(path) != fs::path(path);
  const auto found = in_any_case(packed ? plain + ".gz" : plain);
  return found ? found : in_any_case(packed ? plain : plain + ".gz");
}

std::string numbered_name(std::string_view pattern, int64_t number) {
  std::string name;
  int filled = 0;
  for (std::string_view rest = pattern; !rest.empty(); rest.remove_prefix(1)) {
    if (rest[0] != '%' || rest.starts_with("%%")) {
      name += rest[0];
      if (rest[0] == '%') rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(1);
    const char padding = rest.starts_with('0') || rest.starts_with('.') ? '0' : ' ';
    if (rest.starts_with('.')) rest.remove_prefix(1);
    const std::string_view width = take_whole_number(rest);
    if (width.size() > 2 || rest.find_first_of("diu") != 0) {
      filled = 0;
      break;
    }
    std::string digits = std::to_string(number);
    const size_t wanted = to_integer(width).value_or(0);
    digits.insert(padding == '0' && number < 0 ? 1 : 0, wanted - std::min(wanted, digits.size()), padding);
    name += digits;
    ++filled;
  }
  if (filled != 1) fail_damaged("the file name pattern {} needs exactly one %d", quote(pattern));
  return name;
}

bool natural_less(std::string_view a, std::string_view b) {
  const int order = natural_order(a, b);
  return order != 0 ? order < 0 : a < b;
}

std::vector<std::string> files_in(const std::string& folder, bool with_subfolders) {
  std::vector<std::string> files;
  std::error_code error;
  if (const fs::directory_iterator probe(folder, error); error) {
    fail("cannot list the folder: {}; check that you may read it", lowered(error.message()));
  }
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    const std::string name = entry->path().filename().string();
    if (!with_subfolders || is_system_folder(name)) entry.disable_recursion_pending();
    if (!name.starts_with('.') && entry->is_regular_file(error)) files.push_back(entry->path().string());
    if (files.size() > kMostFiles) fail("it holds over {} files; open one of its subfolders", kMostFiles);
  }
  std::sort(files.begin(), files.end(), natural_less);
  return files;
}

std::vector<std::string> files_beside(const std::string& path) {
  std::vector<std::string> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder_of(path), error); !error && entry != end(entry); entry.increment(error))
    found.push_back(fs::path(path).replace_filename(entry->path().filename()).string());
  return found;
}

}  // namespace inkvis::io
