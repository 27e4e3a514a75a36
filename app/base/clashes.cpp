#include "base/clashes.hpp"

#include <sys/stat.h>

#include <map>
#include <optional>

#include "base/output_file.hpp"
#include "base/usage_error.hpp"

namespace inkvis {
namespace {

using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> id_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(FileId{status.st_dev, status.st_ino}) : std::nullopt;
}

}  // namespace

void refuse_shared_outputs(const std::vector<std::string>& outputs) {
  std::map<std::filesystem::path, std::string> taken;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    if (const auto [entry, is_new] = taken.emplace(destination_of(output), output); !is_new)
      throw UsageError(output + ": another output, " + entry->second + ", is the same file; give each its own name");
  }
}

void refuse_replacing_inputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  std::map<FileId, std::string> replaced;
  for (const std::string& output : outputs) {
    if (const auto id = id_of(output)) replaced.emplace(*id, output);
  }
  if (replaced.empty()) return;
  for (const std::string& input : inputs) {
    if (const auto id = id_of(input); id && replaced.contains(*id))
      throw UsageError(replaced[*id] + ": this is the input, or a part of it; choose another name");
  }
}

}  // namespace inkvis
