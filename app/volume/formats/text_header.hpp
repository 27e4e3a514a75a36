// What NRRD and MetaImage share: a header of named fields, and data that may be spread over other files.
#pragma once

#include <map>

#include "volume/io/scanner.hpp"
#include "volume/row_source.hpp"

namespace inkvis::io {

/// Names match whatever their case and spaces.
class Fields {
 public:
  void set(std::string_view name, std::string_view value);
  /// The value of the first of `names` that is there.
  std::optional<std::string_view> find(std::initializer_list<std::string_view> names) const;
  /// Reports a missing field.
  std::string_view needed(std::string_view name) const;

 private:
  std::map<std::string, std::string> values_;
};

/// The remaining lines that are not blank, as paths of files beside `header`.
std::vector<std::string> listed_files(Scanner& scanner, const std::string& header);

/// Paths from a pattern such as slice%03d.raw, for the numbers from `first` to `last`.
std::vector<std::string> numbered_files(const std::string& header, std::string_view pattern, int64_t first,
                                        int64_t last, int64_t step);

/// Given a file's path and how many bytes of samples it holds, returns them decoded.
using DataDecoder = std::function<BytesPointer(const std::string& path, uint64_t size)>;

/// `size` bytes, shared equally among `files`. A file that is missing or too short is reported by name.
BytesOpener spread_over(std::vector<std::string> files, uint64_t size, const DataDecoder& decode);

/// The last `size` bytes.
BytesPointer tail_of(BytesPointer bytes, uint64_t size);

}  // namespace inkvis::io
