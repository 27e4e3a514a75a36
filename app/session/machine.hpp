// Choices about the machine, which scenes do not hold.
#pragma once

#include "inkvis/core/error.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// What draws triangles.
enum class Raster { automatic, compute, gl };

struct MachineOptions {
  /// auto, cuda or cpu.
  std::string backend = "auto";
  bool host_copy = false;
  int threads = 0;
  uint64_t memory_limit = kNoLimit;
  /// A GPU's ordinal. One that is asked for is never replaced by the CPU.
  std::optional<int> device;
  Raster raster = Raster::automatic;
  /// Its place among the processes of one job on this host, which take the GPUs in turn.
  int turn = 0;

  bool needs_cuda() const { return backend == "cuda" || (backend == "auto" && device); }
};

struct ChosenDevice {
  std::unique_ptr<Device> device;
  /// Why `auto` did not give CUDA; empty otherwise.
  std::string fallback_reason;
};

/// `usual_gpu` is taken unless the options name another.
inline ChosenDevice choose_device(const MachineOptions& options, int usual_gpu = 0) {
  const auto cpu = [&] { return make_cpu_device(options.threads, options.memory_limit); };
  if (options.backend == "cpu") return {cpu(), ""};
  try {
    if (options.turn > 0) usual_gpu = options.turn % std::max(static_cast<int>(cuda_devices().size()), 1);
    return {make_cuda_device(options.device.value_or(usual_gpu), options.memory_limit), ""};
  } catch (const Error& error) {
    if (options.needs_cuda()) throw Error(std::string("CUDA cannot be used: ") + error.what() + ". Try --backend cpu");
    return {cpu(), error.what()};
  }
}

}  // namespace inkvis
