#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "python/contours.hpp"
#include "python/module/bindings.hpp"

namespace inkvis::python {
namespace {

using namespace nb::literals;

void export_all(Lease& lease, const Contour& contour, const WrittenArray& positions, const WrittenArray& faces,
                const WrittenArray& normals, const WrittenArray& ranges, const WrittenArray& edges, bool faces_inward) {
  const ContourArrays arrays{wanted_in(positions),
                             wanted_in(faces),
                             wanted_in(normals),
                             wanted_in(ranges),
                             wanted_in(edges),
                             positions.dtype() == nb::dtype<double>(),
                             faces_inward ? Facing::inward : Facing::outward};
  lease.perform(is_slow(contour.volume->samples),
                [&](Worker& worker, Progress&) { export_contour(worker, contour, arrays); });
}

void write_gradient(Lease& lease, const Source& source, double level, const ReadArray& edges,
                    const ReadArray& by_position, const WrittenArray& by_sample) {
  lease.perform(false, [&](Worker& worker, Progress&) {
    export_gradient(worker, source, level, {static_cast<const int64_t*>(edges.data()), edges.size()},
                    by_position.data(), by_sample.data());
  });
}

std::optional<std::pair<double, double>> find_range(Lease& lease, const Source& source) {
  const std::optional<Range> range =
      lease.run(is_slow(source.samples), [&](Worker& worker, Progress&) { return range_of(worker, source); });
  return range ? std::optional(std::pair(range->low, range->high)) : std::nullopt;
}

}  // namespace

void bind_contours(nb::module_& module, nb::class_<Lease>& lease) {
  nb::enum_<InsideRule>(module, "InsideRule")
      .value("above", InsideRule::above)
      .value("below", InsideRule::below)
      .value("above_in_float32", InsideRule::above_in_float32);
  nb::class_<Contour>(module, "Contour").def_prop_ro("size", [](const Contour& self) {
    return std::pair(self.mesh.span().size.vertices, self.mesh.span().size.triangles);
  });
  lease
      .def("contour",
           [](Lease& self, const Source& source, double level, InsideRule rule) {
             return self.run(is_slow(source.samples),
                             [&](Worker& worker, Progress&) { return contour_of(worker, source, level, rule); });
           })
      .def("export_contour", export_all, "contour"_a, "positions"_a.noconvert(), "faces"_a.noconvert(),
           "normals"_a.noconvert().none(), "ranges"_a.noconvert().none(), "edges"_a.noconvert().none(),
           "faces_inward"_a)
      .def("export_gradient", write_gradient)
      .def("range", find_range);
}

}  // namespace inkvis::python
