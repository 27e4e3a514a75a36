// Measuring, writing and streaming.
#include "bench/sections.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "inkvis/analysis/pieces.hpp"
#include "inkvis/surface/slabs.hpp"
#include "mesh/host_mesh.hpp"
#include "mesh/writers.hpp"

namespace inkvis::bench {

void run_meshes(const Context& context) {
  const auto backend = make_cuda_backend();
  const Subject subject = gyroid(*backend, cube(512), 4, SampleType::uint16);
  const Geometry geometry;
  MeshBuffers buffers(backend->memory());
  const MeshSize size =
      backend->extract(subject.dataset->view(), {.level = subject.level, .strategy = kOrderedStrategy}, buffers).size;
  PieceFinder finder(*backend);
  const auto find = [&](bool edges) {
    return time_on(*backend, [&] { finder.find(buffers.span(size), geometry, Box::whole(cube(512)), edges); });
  };

  const HostMesh mesh = HostMesh::download(*backend, buffers.span(size));
  const auto path = std::filesystem::temp_directory_path() / "inkvis-bench.ply";
  const auto time_writing = [&](auto write) {
    return median_of(
        [&] {
          std::filesystem::remove(path);
          const Stopwatch stopwatch;
          write();
          return stopwatch.milliseconds();
        },
        5);
  };
  Progress progress;
  const double ply = time_writing([&] { write_mesh({mesh.span(), geometry}, path, progress); });
  const std::string bytes(std::filesystem::file_size(path), 'x');
  const double plain = time_writing([&] { write_text_file(path, bytes); });
  std::filesystem::remove(path);
  context.report.section("Pieces, area and volume, and writing (ms). Targets: pieces <= 20, PLY/plain <= 2");
  context.report.row({{"volume", subject.name},
                      {"triangles", size.triangles},
                      {"pieces", find(false)},
                      {"with edges", find(true)},
                      {"PLY", ply},
                      {"plain write", plain},
                      {"PLY/plain", ply / plain}});
}

void run_streaming(const Context& context) {
  constexpr uint64_t kBudget = 2ULL << 30;
  const auto backend = make_cuda_backend();
  context.report.section(
      "Whole, and streamed from pinned host memory within 2 GiB (ms). Target: share of the link >= 0.7");
  for (const int side : {512, 1024, 2048}) {
    const Buffer host(sample_count(cube(side)), backend->staging_memory());
    const VolumeView volume{host.data(), SampleType::uint8, cube(side), {}};
    SurfaceReport whole;
    double link = 0;
    {
      const Buffer resident = generate_field(*backend, Field::gyroid, volume.extent, volume.type);
      backend->copy(host.data(), resident.data(), host.size());
      link = median_of(
          [&] {
            return backend->milliseconds([&] { backend->start_copy(resident.data(), host.data(), host.size()); });
          },
          3);
      MeshBuffers mesh(backend->memory());
      whole = backend->sibling()->extract({resident.data(), volume.type, volume.extent, {}}, {.level = 128}, mesh);
    }
    const uint64_t free_before = backend->available_bytes();
    uint64_t least_free = free_before;
    const double streamed = median_of(
        [&] {
          Progress progress;
          const Stopwatch stopwatch;
          const auto take = [&](const MeshSpan&) { least_free = std::min(least_free, backend->available_bytes()); };
          require(
              extract_in_slabs(*backend, slabs_of(volume), {.level = 128}, kBudget, progress, take).size == whole.size,
              "the streamed mesh");
          return stopwatch.milliseconds();
        },
        3);
    context.report.row({{"volume", std::to_string(side) + "^3 p=1 uint8"},
                        {"whole", whole.milliseconds.total()},
                        {"streamed", streamed},
                        {"link GB/s", static_cast<double>(host.size()) / link / 1e6},
                        {"share of link", link / streamed},
                        {"peak MiB", (free_before - least_free) >> 20}});
  }
}

}  // namespace inkvis::bench
