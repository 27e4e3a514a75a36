// Usage: bench_compaction [RESULTS.json]
#include "bench/compaction.hpp"

int main(int argc, char** argv) try {
  inkvis::bench::Report report;
  inkvis::bench::race_compaction(report);
  if (argc > 1) report.write_json(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_compaction: %s\n", error.what());
  return 1;
}
