// Checks against VTK, which shares no code with inkvis.
#include <unistd.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include "app/flying_edges.hpp"
#include "kernels/support.hpp"
#include "mesh/writers.hpp"

namespace inkvis::test {
namespace {

using FlyingEdges = OnEachBackend;

/// The two may cut a cell's polygon into other triangles, so those are only counted. No sample may equal the level.
void expect_same_surface(Backend& backend, const TestVolume& volume, double level) {
  std::vector<OracleVertex> theirs;
  const MeshSize expected =
      flying_edges({volume.values.data(), SampleType::float64, volume.view.extent, {}}, level, &theirs);
  const TestMesh got = extract(backend, volume.view, {.level = level});
  ASSERT_EQ(got.report.size, expected);
  // Twice the middle of its edge names a vertex.
  const auto edge_of = [](Double3 p) {
    return std::array{std::floor(p.x) + std::ceil(p.x), std::floor(p.y) + std::ceil(p.y),
                      std::floor(p.z) + std::ceil(p.z)};
  };
  std::map<std::array<double, 3>, OracleVertex> by_edge;
  for (const OracleVertex& vertex : theirs) by_edge[edge_of(vertex.position)] = vertex;
  for (const Vertex& vertex : got.vertices) {
    const auto twin = by_edge.extract(edge_of(vertex.position.as<double>()));
    ASSERT_FALSE(twin.empty());
    ASSERT_LT(length(vertex.position.as<double>() - twin.mapped().position), 1e-4);
    ASSERT_GT(dot(normalized(unpack_normal(vertex.normal).as<double>()), twin.mapped().normal), 0.9999);
  }
}

TEST_P(FlyingEdges, AgreesInAll256Cases) {
  for (int cell_case = 0; cell_case < 256; ++cell_case) {
    SCOPED_TRACE(cell_case);
    const auto corner = [&](Int3 p) { return cell_case >> (p.x + 2 * p.y + 4 * p.z) & 1; };
    expect_same_surface(backend(), {backend(), {2, 2, 2}, SampleType::uint8, corner}, 0.5);
  }
}

TEST_P(FlyingEdges, AgreesOnNoise) {
  const TestVolume volume = noise_volume(backend(), {65, 31, 33}, SampleType::float32, 9);
  for (const double level : {10.5, 49.75, 93.5}) expect_same_surface(backend(), volume, level);
  // Where samples equal the level, VTK's vertices coincide and ours keep their margin.
  EXPECT_EQ(extract(backend(), volume.view, {.level = 50}).report.size,
            flying_edges({volume.values.data(), SampleType::float64, volume.view.extent, {}}, 50));
}

TEST(Vtp, IsReadBackByVtk) {
  Vertex vertices[] = {{{0, 0, 0}, pack_normal({0, 0, 1})}, {{1, 0, 0}, 0}, {{0, 1, 0}, 0}};
  uint32_t indices[] = {0, 1, 2};
  const Rgb colours[] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const Geometry mirrored{{1e9, 0, 0}, {{{-2, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {}, Space::ras};
  const auto path = std::filesystem::temp_directory_path() / ("inkvis-" + std::to_string(getpid()) + ".vtp");
  Progress progress;
  write_mesh({{vertices, indices, {3, 1}}, mirrored, colours}, path, progress);
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName(path.c_str());
  reader->Update();
  std::filesystem::remove(path);

  vtkPolyData* mesh = reader->GetOutput();
  ASSERT_EQ(mesh->GetNumberOfPolys(), 1);
  const vtkNew<vtkIdList> corners;
  mesh->GetCellPoints(0, corners);
  EXPECT_EQ(corners->GetId(1), 2);
  EXPECT_EQ(mesh->GetPoint(1)[0], 1e9 - 2);
  EXPECT_EQ(mesh->GetPointData()->GetNormals()->GetComponent(0, 2), 1);
  EXPECT_EQ(mesh->GetPointData()->GetScalars()->GetComponent(2, 1), 8);
  EXPECT_EQ(mesh->GetFieldData()->GetAbstractArray("SPACE")->GetVariantValue(0).ToString(), "RAS");
}

INKVIS_ON_EACH_BACKEND(FlyingEdges);

}  // namespace
}  // namespace inkvis::test
