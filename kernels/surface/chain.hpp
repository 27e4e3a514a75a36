// What SurfaceExtractor drives: cuda/chain.cu or cpu/chain.cpp.
#pragma once

#include "inkvis/surface/extractor.hpp"

namespace inkvis::surface {

struct ChainRun {
  VolumeView volume;
  SurfaceRequest request;
  MeshTarget* target = nullptr;
  /// Null for the chain's own selection, in the order of `request.strategy`.
  Selector* selector = nullptr;
};

class Chain {
 public:
  virtual ~Chain() = default;
  virtual void start(const ChainRun& run) = 0;
  virtual SurfaceReport finish() = 0;
};

std::unique_ptr<Chain> make_cuda_chain(Device& device);
std::unique_ptr<Chain> make_cpu_chain(Device& device);

}  // namespace inkvis::surface
