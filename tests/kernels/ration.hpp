// Real shortages of memory.
#pragma once

#include <sys/resource.h>

#include <fstream>

#include "inkvis/backend/backend.hpp"

namespace inkvis::test {

/// While it lives, about `bytes` of the back end's memory are free: on a GPU it takes the rest, and on the CPU it
/// limits the process.
class Ration {
 public:
  Ration(Backend& backend, uint64_t bytes) : taken_(backend.memory()) {
    getrlimit(RLIMIT_DATA, &before_);
    if (backend.on_gpu()) {
      taken_.reserve(backend.available_bytes() - bytes);
      return;
    }
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmData:";) {
    }
    uint64_t kibibytes = 0;
    status >> kibibytes;
    const rlimit limit{kibibytes * 1024 + bytes, before_.rlim_max};
    setrlimit(RLIMIT_DATA, &limit);
  }
  Ration(const Ration&) = delete;
  Ration& operator=(const Ration&) = delete;
  ~Ration() { setrlimit(RLIMIT_DATA, &before_); }

 private:
  Buffer taken_;
  rlimit before_{};
};

}  // namespace inkvis::test
