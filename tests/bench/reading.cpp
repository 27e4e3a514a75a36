// Prints the least of three times, in seconds, that opening a file and reading all its samples takes.
#include <cstdio>

#include "inkvis/core/stopwatch.hpp"
#include "volume/file_source.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw inkvis::Error("usage: bench_reading FILE");
  double least = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    inkvis::Progress progress;
    const inkvis::Stopwatch stopwatch;
    const inkvis::HostVolume volume = inkvis::read_whole(argv[1], {}, progress);
    least = std::min(least, stopwatch.milliseconds());
  }
  std::printf("%.4f\n", least / 1000);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
