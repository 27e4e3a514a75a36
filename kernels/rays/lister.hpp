// Runs the multi-kernel tracer's passes, and lists the rays that each one keeps.
#pragma once

#include <memory>
#include <string_view>

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis::rays {

struct AnyPass;

/// One strategy on one device. It owns its scratch memory.
class Lister {
 public:
  virtual ~Lister() = default;
  /// Allocates what `run` needs for that many rays, and returns its size in bytes. Throws TooLarge.
  virtual uint64_t prepare(uint64_t rays) = 0;
  /// Enqueues the pass, and returns whether it makes a list. Without one, later passes visit every ray.
  virtual bool run(const AnyPass& pass) = 0;
};

/// Throws Error for a name that it does not know.
using MakeLister = std::unique_ptr<Lister> (*)(Device& device, std::string_view strategy);

/// One of the two ink strategies, or else one of `rivals`, which may be null.
std::unique_ptr<Lister> make_lister(Device& device, std::string_view strategy, MakeLister rivals);

std::unique_ptr<Lister> make_cuda_ink_lister(Device& device, Ordering ordering);
std::unique_ptr<Lister> make_cpu_ink_lister(Device& device, Ordering ordering);

}  // namespace inkvis::rays
