#include "volume/formats/text_header.hpp"

#include "volume/io/paths.hpp"

namespace inkvis::io {
namespace {

std::string key_of(std::string_view name) {
  std::string key = lowered(name);
  std::erase_if(key, is_space);
  return key;
}

}  // namespace

void Fields::set(std::string_view name, std::string_view value) { values_[key_of(name)] = trimmed(value); }

std::optional<std::string_view> Fields::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const auto found = values_.find(key_of(name)); found != values_.end()) return found->second;
  }
  return std::nullopt;
}

std::string_view Fields::needed(std::string_view name) const {
  const auto value = find({name});
  if (!value) fail("its header has no '{}' field, so it is truncated or incomplete; get a fresh copy", name);
  return *value;
}

std::vector<std::string> listed_files(Scanner& scanner, const std::string& header) {
  std::vector<std::string> files;
  while (const auto line = scanner.line()) {
    if (trimmed(*line).empty()) continue;
    files.push_back(referred_file(header, trimmed(*line)));
    open_file(files.back());
  }
  return files;
}

std::vector<std::string> numbered_files(const std::string& header, std::string_view pattern, int64_t first,
                                        int64_t last, int64_t step) {
  const int64_t steps = step == 0 ? -1 : (last - first) / step;
  if (steps < 0 || steps >= kMaxAxis)
    fail_damaged("its data files run from {} to {} in steps of {}", first, last, step);
  std::vector<std::string> files;
  for (int64_t i = 0; i <= steps; ++i) {
    files.push_back(referred_file(header, numbered_name(pattern, first + i * step)));
    if (!exists(files.back())) open_file(files.back());
  }
  return files;
}

BytesOpener spread_over(std::vector<std::string> files, uint64_t size, const DataDecoder& decode) {
  if (files.empty() || size % files.size() != 0) {
    fail("it names {} data files, which does not fit its size; check that the list is whole", files.size());
  }
  if (files.size() == 1) return [path = files[0], size, decode] { return decode(path, size); };
  const uint64_t count = files.size();
  const auto open_part = [paths = std::make_shared<const std::vector<std::string>>(std::move(files)),
                          part_size = size / count, decode](uint64_t index) {
    BytesPointer part;
    with_file_name((*paths)[index], [&] {
      part = decode((*paths)[index], part_size);
      part->require(part_size);
    });
    return part;
  };
  open_part(0);
  return [count, size, open_part] { return concatenated(count, size / count, open_part); };
}

BytesPointer tail_of(BytesPointer bytes, uint64_t size) {
  const uint64_t whole = bytes->measure();
  return part_of(std::move(bytes), whole - std::min(whole, size));
}

}  // namespace inkvis::io
