#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "python/meshes.hpp"
#include "python/module/bindings.hpp"

namespace inkvis::python {
namespace {

using namespace nb::literals;

bool is_slow_on(const HeldMesh& held) { return is_slow(16 * held.mesh.span().size.triangles, held.mesh.device()); }

/// The mesh of an array on the host goes back there, so that it holds no GPU's memory and outlives a fork.
HeldMesh sent_home(Worker& worker, HeldMesh held, bool to_host) {
  if (to_host && held.mesh.device() != kHost) held.mesh = worker.copy_of(held.mesh, true);
  return held;
}

HeldMesh extract_surface(Lease& lease, const Source& source, std::optional<double> level, bool cap, bool is_below,
                         const nb::dict& keywords, bool to_host) {
  Layer layer = keywords.empty() ? Layer{} : layer_from(source.name, keywords_from(keywords));
  if (level) layer.surfaces[0].level = Level::of(*level);
  layer.surfaces[0].inside = is_below ? Inside::below : Inside::above;
  layer.cap = cap;
  return lease.run(is_slow(source.samples), [&](Worker& worker, Progress& progress) {
    return sent_home(worker, isosurface(worker, source, layer, lease.notes, progress), to_host);
  });
}

HeldMesh finish_mesh(Lease& lease, const HeldMesh& held, const nb::dict& keywords, bool to_host) {
  const Layer layer = layer_from("the mesh", keywords_from(keywords));
  return lease.run(true, [&](Worker& worker, Progress& progress) {
    return sent_home(worker, finished(worker, held, layer, lease.notes, progress), to_host);
  });
}

nb::dict measures_of(const Piece& piece) {
  nb::dict measures;
  measures["triangles"] = piece.triangles;
  measures["area"] = piece.area;
  measures["area_without_caps"] = piece.area_without_caps();
  measures["volume"] = piece.is_open() ? std::nullopt : std::optional(piece.volume);
  measures["open_edges"] = piece.open_edges;
  measures["non_manifold_edges"] = piece.non_manifold_edges;
  return measures;
}

nb::dict measure_mesh(Lease& lease, const HeldMesh& held) {
  Measurements::Sums sums;
  nb::list pieces;
  for (const Piece& piece :
       lease.run(is_slow_on(held), [&](Worker& worker, Progress&) { return measured(worker, held); })) {
    sums.add(piece);
    nb::dict own = measures_of(piece);
    own["centre"] = nb::make_tuple(piece.centre.x, piece.centre.y, piece.centre.z);
    pieces.append(own);
  }
  nb::dict all = measures_of(sums);
  all["vertices"] = held.mesh.span().size.vertices;
  all["components"] = sums.pieces;
  all["unit"] = to_python(held.mesh.geometry.unit);
  all["pieces"] = pieces;
  return all;
}

void export_mesh(Lease& lease, const HeldMesh& held, const WrittenArray& positions, const WrittenArray& normals,
                 const WrittenArray& faces) {
  lease.perform(is_slow_on(held), [&](Worker& worker, Progress&) {
    export_arrays(worker, held, wanted_in(positions), wanted_in(normals), wanted_in(faces));
  });
}

void save_held(Lease& lease, const HeldMesh& held, nb::handle path) {
  lease.perform(true, [&, file = from_python(path)](Worker& worker, Progress& progress) {
    blaming_system([&] { save_mesh(worker, held, file, lease.notes, progress); });
  });
}

}  // namespace

void bind_meshes(nb::module_& module, nb::class_<Lease>& lease) {
  nb::class_<HeldMesh>(module, "Mesh")
      .def_prop_ro("size",
                   [](const HeldMesh& self) {
                     return nb::make_tuple(self.mesh.span().size.vertices, self.mesh.span().size.triangles);
                   })
      .def_prop_ro("unit", [](const HeldMesh& self) { return to_python(self.mesh.geometry.unit); })
      .def_ro("level", &HeldMesh::level)
      .def_ro("deviation", &HeldMesh::deviation);
  module.def("deserialise", [](const nb::bytes& bytes) { return deserialised({bytes.c_str(), bytes.size()}); });
  lease
      .def("isosurface", extract_surface, "source"_a, "level"_a.none(), "cap"_a, "is_below"_a, "keywords"_a,
           "to_host"_a)
      .def("finish", finish_mesh)
      .def("measure", measure_mesh)
      .def("export_mesh", export_mesh, "mesh"_a, "positions"_a.noconvert(), "normals"_a.noconvert(),
           "faces"_a.noconvert())
      .def("save", save_held)
      .def("split",
           [](Lease& self, const HeldMesh& held) {
             return self.run(is_slow_on(held),
                             [&](Worker& worker, Progress&) { return split_into_pieces(worker, held); });
           })
      .def("serialise", [](Lease& self, const HeldMesh& held) {
        const std::string bytes = self.run(false, [&](Worker& worker, Progress&) { return serialised(worker, held); });
        return nb::bytes(bytes.data(), bytes.size());
      });
}

}  // namespace inkvis::python
