#include "inkvis/core/free_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "inkvis/core/buffer.hpp"

namespace inkvis {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

/// The number after the word `key`, or the file's first without one.
uint64_t number_in(const fs::path& file, std::string_view key, uint64_t otherwise) {
  std::ifstream in(file);
  for (std::string word; !key.empty() && in >> word && word != key;) {
  }
  uint64_t number = 0;
  return in >> number ? number : otherwise;
}

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

/// Containers and batch schedulers limit a control group, or any group above it. Cached files can be dropped, so they
/// do not count as used.
uint64_t left_in_groups(const fs::path& root) {
  uint64_t left = kUnlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::/");
    if (!unified && line.find(":memory:/") == std::string::npos) continue;
    for (fs::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      const fs::path folder = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory") / group;
      const uint64_t limit = number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes"), "", kUnlimited);
      left = std::min(left, left_of(limit, number_in(folder / "memory.stat", unified ? "anon" : "total_rss", 0)));
      if (!group.has_relative_path()) break;
    }
  }
  return left;
}

}  // namespace

uint64_t available_host_bytes_under(const fs::path& root) {
  uint64_t left =
      std::min(number_in(root / "proc/meminfo", "MemAvailable:", kUnlimited / 4096) * 1024, left_in_groups(root));
  for (const auto& [resource, key] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      left = std::min(left, left_of(limit.rlim_cur, number_in(root / "proc/self/status", key, 0) * 1024));
  }
  return left;
}

uint64_t available_host_bytes() { return available_host_bytes_under("/"); }

}  // namespace inkvis
