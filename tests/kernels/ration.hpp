// Real shortages of memory.
#pragma once

#include <sys/resource.h>

#include <fstream>

#include "inkvis/device/device.hpp"

namespace inkvis::test {

/// While it lives, about `bytes` of the device's memory are free: on a GPU it takes the rest, and on the CPU it
/// limits the process.
class Ration {
 public:
  Ration(Device& device, uint64_t bytes) : taken_(device.memory()) {
    getrlimit(RLIMIT_DATA, &before_);
    if (device.on_gpu()) {
      taken_.reserve(device.available_bytes() - bytes);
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
