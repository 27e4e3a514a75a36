// Measuring and writing.
#include "bench/sections.hpp"
#include "inkvis/mesh/pieces.hpp"
#include "mesh/host_mesh.hpp"
#include "mesh/writers.hpp"

namespace inkvis::bench {

void run_meshes(const Context& context) {
  const auto backend = make_cuda_backend();
  const Subject subject = gyroid(*backend, cube(512), 4, SampleType::uint16);
  const Geometry geometry;
  MeshBuffers buffers(backend->memory());
  const MeshSize size =
      backend->extract(subject.volume->view(), {.level = subject.level, .strategy = kOrderedStrategy}, buffers).size;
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
  context.report.section("Pieces, area and volume, and writing (ms)");
  context.report.row({{"volume", subject.name},
                      {"triangles", size.triangles},
                      {"pieces", context.report.at_most(20, "pieces (ms)", find(false))},
                      {"with edges", find(true)},
                      {"PLY", ply},
                      {"plain write", plain},
                      {"PLY/plain", context.report.at_most(2, "PLY/plain write", ply / plain)}});
}

}  // namespace inkvis::bench
