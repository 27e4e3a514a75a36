#include "python/contours.hpp"

#include "inkvis/mesh/crossings.hpp"

namespace inkvis::python {
namespace {

/// The least number that exceeds `level` once it is rounded to float32. Comparing with it saves rounding the samples.
double least_above_in_float32(double level) {
  auto above = static_cast<float>(level);
  if (above <= level) above = std::nextafter(above, INFINITY);
  const double halfway = (double{above} + std::nextafter(above, -INFINITY)) / 2;
  return static_cast<float>(halfway) == above ? halfway : std::nextafter(halfway, HUGE_VAL);
}

VolumeView view_of_samples(const Array& samples) { return {samples.data, samples.type, samples.extent, {}}; }

Crossings crossings_of(const Array& samples, const Geometry& geometry, double level) {
  return {view_of_samples(samples), level, geometry.axes, geometry.origin};
}

}  // namespace

Contour contour_of(Worker& worker, const Source& source, double level, InsideRule rule) {
  const SharedVolume volume = volume_of(worker.device(), source.samples, source.info);
  const SurfaceRequest request{rule == InsideRule::above_in_float32 ? least_above_in_float32(level) : level,
                               rule == InsideRule::below ? Inside::below : Inside::above};
  return {volume, level, worker.extract(*volume, request)};
}

void export_contour(Worker& worker, const Contour& contour, const ContourArrays& arrays) {
  Device& device = worker.device();
  const Volume& volume = *contour.volume;
  const MeshSpan& mesh = contour.mesh.span();
  Outlet positions(worker, arrays.positions), faces(worker, arrays.faces), normals(worker, arrays.normals),
      ranges(worker, arrays.ranges), edges(worker, arrays.edges);
  Crossings crossings = crossings_of(volume.samples, volume.info.geometry, contour.level);
  crossings.hidden = volume.hidden_cells();
  const auto place = [&]<class Real>(Real) {
    place_crossings<Real>(device, mesh, crossings,
                          {positions.as<Vec3<Real>>(), edges.as<int64_t>(), ranges.as<float>()});
  };
  arrays.has_double_positions ? place(double{}) : place(float{});
  write_arrays(device, mesh, volume.info.geometry, {nullptr, normals.as<Float3>(), faces.as<Int3>()}, arrays.facing);
  for (Outlet* outlet : {&positions, &faces, &normals, &ranges, &edges}) outlet->deliver();
}

void export_gradient(Worker& worker, const Source& source, double level, std::span<const int64_t> edges,
                     const void* by_position, void* by_sample) {
  const auto pull_back = [&]<class Real>(Real) {
    pull_back_gradient(worker.device(), crossings_of(source.samples, source.info.geometry, level), edges.data(),
                       static_cast<const Vec3<Real>*>(by_position), edges.size(), static_cast<Real*>(by_sample));
  };
  source.samples.type == SampleType::float64 ? pull_back(double{}) : pull_back(float{});
  worker.device().wait();
}

std::optional<Range> range_of(Worker& worker, const Source& source) {
  const Statistics statistics = measure_values(worker.device(), view_of_samples(source.samples));
  return statistics.finite != 0 ? std::optional(Range{statistics.minimum, statistics.maximum}) : std::nullopt;
}

}  // namespace inkvis::python
