#include "volume/array_source.hpp"

#include "volume/row_source.hpp"

namespace inkvis {

HostVolume RegionReader::read_all() {
  /// Below this, a look at free memory does not pay.
  constexpr uint64_t kSmallBytes = 256 << 10;
  const VolumeInfo before = info();
  const uint64_t bytes = io::product({sample_count(before.extent), size_of(before.type)});
  if (const uint64_t available = bytes > kSmallBytes ? available_host_bytes() : bytes; bytes > available) {
    throw TooLarge(fmt::format("it is too large: its {} samples need {} of memory, and {} is free",
                               io::describe(before.extent), describe_bytes(bytes), describe_bytes(available)),
                   {Shortage::Kind::memory, bytes, available});
  }
  Buffer samples(bytes);
  read(0, before.extent.z, samples.data());
  return {info(), std::move(samples)};
}

}  // namespace inkvis
