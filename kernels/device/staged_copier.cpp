#include "inkvis/device/staged_copier.hpp"

#include "inkvis/core/portable.hpp"

namespace inkvis {
namespace {

constexpr size_t kStagedBlockBytes = size_t{16} << 20;
/// Below this, the driver's own way is as quick.
constexpr size_t kLeastStagedBytes = size_t{4} << 20;

}  // namespace

std::byte* StagedCopier::block_for(size_t offset) {
  return blocks_.reserve_for<std::byte>(2 * kStagedBlockBytes) + offset % (2 * kStagedBlockBytes);
}

void StagedCopier::upload(void* to, const void* from, size_t bytes) {
  if (bytes < kLeastStagedBytes) return gpu_.copy(to, from, bytes);
  for (size_t at = 0; at < bytes; at += kStagedBlockBytes) {
    const size_t size = lesser(kStagedBlockBytes, bytes - at);
    cpu_.copy(block_for(at), static_cast<const std::byte*>(from) + at, size);
    // The other block is filled next, so it must have crossed.
    gpu_.wait();
    gpu_.start_copy(static_cast<std::byte*>(to) + at, block_for(at), size);
  }
  gpu_.wait();
}

void StagedCopier::download(void* to, const void* from, size_t bytes) {
  if (bytes < kLeastStagedBytes) return gpu_.copy(to, from, bytes);
  const auto size_at = [&](size_t at) { return lesser(kStagedBlockBytes, bytes - at); };
  const auto fetch = [&](size_t at) {
    if (at < bytes) gpu_.start_copy(block_for(at), static_cast<const std::byte*>(from) + at, size_at(at));
  };
  fetch(0);
  for (size_t at = 0; at < bytes; at += kStagedBlockBytes) {
    gpu_.wait();
    fetch(at + kStagedBlockBytes);
    cpu_.copy(static_cast<std::byte*>(to) + at, block_for(at), size_at(at));
  }
}

}  // namespace inkvis
