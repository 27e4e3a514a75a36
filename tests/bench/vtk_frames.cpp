// VTK's own loop on the work of `inkvis_bench frames`: Flying Edges on all cores, and its OpenGL mapper.
// Usage: bench_vtk_frames [SIDE [PERIODS]]. It needs an X display, whose OpenGL it draws with.
#include <vtkActor.h>
#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkFloatArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>

#include "bench/report.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "inkvis/core/stopwatch.hpp"

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace inkvis::bench {
namespace {

void run(int side, int periods) {
  const auto device = make_cpu_device();
  const Extent extent{side, side, side};
  const Buffer field = generate_field(*device, Field::gyroid, extent, SampleType::float32, periods);
  const vtkNew<vtkFloatArray> samples;
  samples->SetArray(field.as<float>(), static_cast<vtkIdType>(sample_count(extent)), 1);
  const vtkNew<vtkImageData> image;
  image->SetDimensions(side, side, side);
  image->GetPointData()->SetScalars(samples);

  const vtkNew<vtkFlyingEdges3D> filter;
  filter->SetInputData(image);
  filter->SetValue(0, 0.5);
  filter->ComputeNormalsOn();
  filter->ComputeScalarsOff();
  const vtkNew<vtkPolyDataMapper> mapper;
  mapper->SetInputConnection(filter->GetOutputPort());
  mapper->ScalarVisibilityOff();
  const vtkNew<vtkActor> actor;
  actor->SetMapper(mapper);
  const vtkNew<vtkRenderer> renderer;
  renderer->AddActor(actor);
  const vtkNew<vtkRenderWindow> window;
  window->SetOffScreenRendering(1);
  window->SetSize(1920, 1080);
  window->SetMultiSamples(4);
  window->AddRenderer(renderer);
  vtkCamera& camera = *renderer->GetActiveCamera();
  camera.Azimuth(30);
  camera.Elevation(20);
  renderer->ResetCamera();

  const auto frames = [&](const auto& change) {
    return median_of([&] {
      const Stopwatch stopwatch;
      change();
      window->Render();
      window->WaitForCompletion();
      return stopwatch.milliseconds();
    });
  };
  const double drag = frames([&] { filter->SetValue(0, filter->GetValue(0) + 5e-7); });
  const double orbit = frames([&] { camera.Azimuth(0.5); });
  actor->GetProperty()->SetOpacity(0.5);
  const double translucent = frames([&] { camera.Azimuth(0.5); });

  const std::string capabilities = window->ReportCapabilities();
  const size_t name = capabilities.find("OpenGL renderer string");
  Report report;
  report.section("VTK's frames (ms). " + capabilities.substr(name, capabilities.find('\n', name) - name));
  report.row({{"volume", std::to_string(side) + "^3 p=" + std::to_string(periods) + " float32"},
              {"level change", drag},
              {"orbit", orbit},
              {"translucent orbit", translucent},
              {"triangles", static_cast<uint64_t>(filter->GetOutput()->GetNumberOfPolys())}});
}

}  // namespace
}  // namespace inkvis::bench

int main(int argc, char** argv) try {
  inkvis::bench::run(argc > 1 ? std::stoi(argv[1]) : 512, argc > 2 ? std::stoi(argv[2]) : 1);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_vtk_frames: %s\n", error.what());
  return 1;
}
