// Volumes in host memory, streamed through the GPU within a budget.
#include "bench/sections.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "inkvis/streaming/slab_extraction.hpp"

namespace inkvis::bench {
namespace {

constexpr uint64_t kBudget = 2ULL << 30;
constexpr SurfaceRequest kRequest{.level = 128};

/// Each run starts a back end of its own, so that its time includes every allocation.
double time_streaming(const Backend& parent, const SlabSource& source, MeshSize expected) {
  return median_of(
      [&] {
        Progress progress;
        const Stopwatch stopwatch;
        {
          const auto backend = parent.sibling();
          SlabFeed feed(*backend, source, kBudget);
          require(extract_in_slabs(feed, kRequest, progress, [](const MeshSpan&) {}).size == expected,
                  "the streamed mesh");
        }
        return stopwatch.milliseconds();
      },
      5);
}

uint64_t peak_bytes(const Backend& parent, const SlabSource& source) {
  const uint64_t before = parent.available_bytes();
  uint64_t least = before;
  const auto backend = parent.sibling();
  SlabFeed feed(*backend, source, kBudget);
  Progress progress;
  extract_in_slabs(feed, kRequest, progress,
                   [&](const MeshSpan&) { least = std::min(least, parent.available_bytes()); });
  require(before - least <= kBudget, "the budget");
  return before - least;
}

}  // namespace

void run_streaming(const Context& context) {
  const auto backend = make_cuda_backend();
  const auto cpu = make_cpu_backend();
  context.report.section("Whole, and streamed from host memory within 2 GiB (ms)");
  for (const int side : {512, 1024, 2048}) {
    const Buffer pinned(sample_count(cube(side)), backend->staging_memory());
    const Buffer pageable(pinned.size());
    const auto view = [&](const Buffer& samples) {
      return VolumeView{samples.data(), SampleType::uint8, cube(side), {}};
    };
    SurfaceReport whole;
    double link = 0;
    {
      const Buffer resident = generate_field(*backend, Field::gyroid, cube(side), SampleType::uint8);
      backend->copy(pinned.data(), resident.data(), pinned.size());
      cpu->copy(pageable.data(), pinned.data(), pinned.size());
      link = time_on(*backend, [&] { backend->start_copy(resident.data(), pinned.data(), pinned.size()); });
      MeshBuffers mesh(backend->memory());
      whole = backend->sibling()->extract(view(resident), kRequest, mesh);
    }
    const double from_pinned = time_streaming(*backend, {view(pinned)}, whole.size);
    const double from_pageable = time_streaming(*backend, pageable_source(view(pageable), *cpu), whole.size);
    if (side >= 1024) context.report.at_least(0.7, "streaming's share of the link, from 1024^3", link / from_pinned);
    context.report.row({{"volume", std::to_string(side) + "^3 p=1 uint8"},
                        {"whole", whole.milliseconds.total()},
                        {"link GB/s", static_cast<double>(pinned.size()) / link / 1e6},
                        {"pinned", from_pinned},
                        {"share of link", link / from_pinned},
                        {"pageable", from_pageable},
                        {"pageable share", link / from_pageable},
                        {"peak MiB", peak_bytes(*backend, {view(pinned)}) >> 20}});
  }
}

}  // namespace inkvis::bench
