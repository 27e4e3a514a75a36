// A device with an extractor and all of the lab's strategies, in one object. Programs that were written against the
// first release use it; inkvis itself uses Device and SurfaceExtractor.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "inkvis/device/device.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis {

/// Each member does what the one of that name does in Device or SurfaceExtractor.
class Backend {
 public:
  explicit Backend(std::unique_ptr<Device> device);

  /// It can be given to any function that takes a Device.
  operator Device&() const { return *device_; }

  const DeviceInfo& device() const { return device_->info(); }
  bool on_gpu() const { return device_->on_gpu(); }
  std::unique_ptr<Backend> sibling() const { return std::make_unique<Backend>(device_->sibling()); }
  void enter_thread() const { device_->enter_thread(); }

  /// It has no budget, and outlives the back end.
  const Memory& memory() const { return *memory_; }
  const Memory& staging_memory() const { return device_->staging_memory(); }
  uint64_t available_bytes() const { return device_->available_bytes(); }
  void start_copy(void* to, const void* from, size_t bytes) { device_->start_copy(to, from, bytes); }
  void copy(void* to, const void* from, size_t bytes) { device_->copy(to, from, bytes); }
  void fill(void* data, uint8_t byte, size_t bytes) { device_->fill(data, byte, bytes); }
  void wait() { device_->wait(); }
  double milliseconds(const std::function<void()>& work) { return device_->milliseconds(work); }
  Buffer adopt(Buffer host) { return device_->adopt(std::move(host)); }

  template <class T>
  std::vector<T> download(const T* items, size_t count) {
    return device_->download(items, count);
  }

  template <class T>
  Buffer upload(const std::vector<T>& items) {
    return device_->upload(items);
  }

  std::vector<StrategyInfo> strategies() const;
  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) {
    return extractor_.extract(volume, request, target);
  }
  /// The scratch memory, in bytes, that a strategy takes to compact that many rays. Throws TooLarge.
  uint64_t prepare_rays(uint64_t rays, std::string_view strategy);

  const uint32_t* sort_pairs(uint32_t* keys, uint32_t* values, uint64_t count) {
    return device_->sort_pairs(keys, values, count);
  }
  int launches() const { return device_->launches(); }
  cuda::Queue* queue() { return device_->queue(); }
  void parallel_for(uint64_t count, const std::function<void(uint64_t, uint64_t)>& body) {
    device_->parallel_for(count, body);
  }
  Buffer& temporary() { return device_->temporary(); }

 private:
  std::unique_ptr<Device> device_;
  const Memory* memory_ = &host_memory();
  SurfaceExtractor extractor_;
};

std::unique_ptr<Backend> make_cuda_backend(int ordinal = 0);
std::unique_ptr<Backend> make_cpu_backend(int threads = 0);

}  // namespace inkvis
