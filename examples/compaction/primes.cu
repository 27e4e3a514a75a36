// A kernel that finds primes and lists them in order before it exits.
#include <cstdio>
#include <inkvis/compaction.cuh>

namespace ink = inkvis::compaction;

constexpr int kThreads = 256;
constexpr uint32_t kLimit = 1000000;

__global__ void find_primes(ink::Sink<uint32_t, ink::Order::kept> sink) {
  auto tile = ink::open_tile<kThreads>(sink);
  const auto number = static_cast<uint32_t>(tile.thread());
  bool prime = number > 1 && number < kLimit;
  for (uint32_t factor = 2; prime && factor * factor <= number; ++factor) prime = number % factor != 0;
  tile.append(number, prime);
}

int main() try {
  constexpr uint32_t kTiles = (kLimit + kThreads - 1) / kThreads;
  constexpr uint64_t kRoom = 10;
  const ink::Compactor compactor(kTiles);
  uint32_t* primes = nullptr;
  uint64_t* count = nullptr;
  ink::Compactor::check(cudaMallocHost(&primes, kRoom * sizeof *primes));
  ink::Compactor::check(cudaMallocHost(&count, sizeof *count));

  find_primes<<<kTiles, kThreads>>>(compactor.sink<ink::Order::kept>(primes, kRoom, count));
  ink::Compactor::check(cudaDeviceSynchronize());

  std::printf("%llu primes below %u; the first are", static_cast<unsigned long long>(*count), kLimit);
  for (uint64_t i = 0; i < kRoom; ++i) std::printf(" %u", primes[i]);
  std::puts("");
  cudaFreeHost(primes);
  cudaFreeHost(count);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
