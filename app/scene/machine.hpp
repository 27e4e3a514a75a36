// Choices about the machine, which scenes do not hold.
#pragma once

#include <limits>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {

struct MachineOptions {
  /// auto, cuda or cpu.
  std::string backend = "auto";
  bool host_copy = false;
  int threads = 0;
  uint64_t memory_limit = std::numeric_limits<uint64_t>::max();
};

struct ChosenBackend {
  std::unique_ptr<Backend> backend;
  /// Why `auto` did not give CUDA; empty otherwise.
  std::string fallback_reason;
};

inline ChosenBackend choose_backend(const MachineOptions& options, int cuda_device = 0) {
  if (options.backend == "cpu") return {make_cpu_backend(options.threads), ""};
  try {
    return {make_cuda_backend(cuda_device), ""};
  } catch (const Error& error) {
    if (options.backend == "cuda")
      throw Error(std::string("CUDA cannot be used: ") + error.what() + ". Try --backend cpu");
    return {make_cpu_backend(options.threads), error.what()};
  }
}

}  // namespace inkvis
