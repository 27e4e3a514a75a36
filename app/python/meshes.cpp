#include "python/meshes.hpp"

#include "cli/terminal.hpp"
#include "engine/finisher.hpp"
#include "inkvis/mesh/arrays.hpp"
#include "mesh/writers.hpp"

namespace inkvis::python {
namespace {

/// A mesh where work on it needs it, which is a copy only if it was elsewhere.
class MeshAtHand {
 public:
  MeshAtHand(Worker& worker, const Mesh& mesh, bool on_host = false) : original_(mesh) {
    if (mesh.device() != (on_host ? kHost : worker.device().info().ordinal)) copy_ = worker.copy_of(mesh, on_host);
  }
  const Mesh& operator*() const { return copy_ ? *copy_ : original_; }
  const Mesh* operator->() const { return &**this; }

 private:
  const Mesh& original_;
  std::optional<Mesh> copy_;
};

/// What `serialised` starts with. The tables, the unit, the vertices and the indices follow.
struct MeshHeader {
  static constexpr uint64_t kVersion = 1;

  uint64_t version = kVersion;
  Double3 origin;
  Matrix3<double> axes;
  Space space;
  Box box;
  MeshSize size;
  uint64_t table_sizes[3], unit_size;
  std::optional<Rgb> colour;
  std::optional<double> level, deviation;
};

}  // namespace

HeldMesh isosurface(Worker& worker, const Source& source, const Layer& layer, Notes& notes, Progress& progress) {
  const SharedVolume volume = load_volume(worker.device(), source.opened(layer.input), progress);
  add_notes(volume->info, notes);
  const Surface& surface = layer.surfaces[0];
  // A file keeps what its values have told, and knows how they were before any filter.
  const double level = source.file && layer.input.denoise == 0
                           ? source.file->value_of(surface.level, worker.cpu(), progress)
                           : volume->value_of(surface.level, worker.device(), progress);
  SurfaceRequest request{level, surface.inside, layer.cap};
  if (layer.box) request.crop = source.layout.on_grid(*layer.box, source.info.extent);
  progress.report(0);
  return {worker.extract(*volume, request), std::nullopt, level};
}

HeldMesh finished(Worker& worker, const HeldMesh& held, const Layer& layer, Notes& notes, Progress& progress) {
  std::vector<Mesh> meshes;
  meshes.push_back(worker.copy_of(held.mesh, false));
  // A label's box leaves it a sample of room beyond the border.
  const Box room = held.mesh.box;
  if (held.colour) meshes[0].box = {room.low + Int3{1, 1, 1}, room.high - Int3{1, 1, 1}};
  Finisher finisher(worker.device(), std::move(meshes), notes);
  finisher.keep_pieces(layer.pieces, 0);
  finisher.meshes()[0].box = room;
  finisher.smooth(layer.finish.smooth, progress);
  const auto deviations = layer.finish.simplifies() ? finisher.simplify(layer.finish, progress) : std::vector<double>();
  worker.device().wait();
  HeldMesh result = held.with(std::move(finisher.meshes()[0]));
  if (!deviations.empty()) result.deviation = held.deviation.value_or(0) + deviations[0];
  return result;
}

std::vector<Piece> measured(Worker& worker, const HeldMesh& held) {
  return measure(worker.device(), *MeshAtHand(worker, held.mesh)).pieces;
}

std::vector<HeldMesh> split_into_pieces(Worker& worker, const HeldMesh& held) {
  const auto [pieces, of_vertex] = measure(worker.device(), *MeshAtHand(worker, held.mesh), true);
  const MeshAtHand whole(worker, held.mesh, true);
  const MeshSpan& all = whole->span();
  std::vector<HostMesh> parts(pieces.size());
  std::vector<uint32_t> places(all.size.vertices);
  for (uint64_t vertex = 0; vertex < all.size.vertices; ++vertex) {
    std::vector<Vertex>& own = parts[of_vertex[vertex]].vertices;
    places[vertex] = static_cast<uint32_t>(own.size());
    own.push_back(all.vertices[vertex]);
  }
  for (const uint32_t vertex : std::span(all.indices, 3 * all.size.triangles))
    parts[of_vertex[vertex]].indices.push_back(places[vertex]);
  std::vector<HeldMesh> meshes;
  meshes.reserve(parts.size());
  for (HostMesh& part : parts) meshes.push_back(held.with({whole->geometry, whole->box, std::move(part)}));
  return meshes;
}

void export_arrays(Worker& worker, const HeldMesh& held, Outlet::Wanted positions, Outlet::Wanted normals,
                   Outlet::Wanted faces) {
  const MeshAtHand mesh(worker, held.mesh);
  Outlet outlets[] = {{worker, positions}, {worker, normals}, {worker, faces}};
  write_arrays(worker.device(), mesh->span(), mesh->geometry,
               {outlets[0].as<Float3>(), outlets[1].as<Float3>(), outlets[2].as<Int3>()});
  for (Outlet& outlet : outlets) outlet.deliver();
}

void save_mesh(Worker& worker, const HeldMesh& held, const std::string& path, Notes& notes, Progress& progress) {
  check_extension(path, mesh_extensions());
  const MeshAtHand mesh(worker, held.mesh, true);
  MeshSpan span = mesh->span();
  HostMesh parted;
  if (held.colour && lower_extension(path) == ".stl") {
    parted = HostMesh::download(worker.cpu(), span);
    parted.part_coincident({}, span.size);
    span = parted.span();
  }
  const std::vector<Rgb> colours(held.colour ? span.size.vertices : 0, held.colour.value_or(Rgb{}));
  for (std::string& note : write_mesh({span, mesh->geometry, colours}, path, progress))
    notes.push_back(std::move(note));
}

std::string serialised(Worker& worker, const HeldMesh& held) {
  const MeshAtHand mesh(worker, held.mesh, true);
  const auto& [origin, axes, tables, space, unit] = mesh->geometry;
  const MeshSpan& span = mesh->span();
  const MeshHeader header{.origin = origin,
                          .axes = axes,
                          .space = space,
                          .box = mesh->box,
                          .size = span.size,
                          .table_sizes = {tables[0].size(), tables[1].size(), tables[2].size()},
                          .unit_size = unit.size(),
                          .colour = held.colour,
                          .level = held.level,
                          .deviation = held.deviation};
  std::string bytes;
  const auto add = [&](const auto* items, uint64_t count) {
    if (count != 0) bytes.append(reinterpret_cast<const char*>(items), count * sizeof *items);
  };
  add(&header, 1);
  for (const std::vector<double>& table : tables) add(table.data(), table.size());
  add(unit.data(), unit.size());
  add(span.vertices, span.size.vertices);
  add(span.indices, 3 * span.size.triangles);
  return bytes;
}

HeldMesh deserialised(std::string_view bytes) {
  const auto require = [](bool is_sound) {
    if (!is_sound) throw Error("this pickled mesh is damaged, or of another version; use a mesh file to keep one");
  };
  const auto take = [&]<class Items>(Items& items, uint64_t count) {
    require(count <= bytes.size() / sizeof items[0]);
    items.resize(count);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), count * sizeof items[0]));
  };
  std::vector<MeshHeader> headers;
  take(headers, 1);
  const MeshHeader& header = headers[0];
  require(header.version == MeshHeader::kVersion);
  Geometry geometry{header.origin, header.axes, {}, header.space};
  for (int axis = 0; axis < 3; ++axis) take(geometry.tables[axis], header.table_sizes[axis]);
  take(geometry.unit, header.unit_size);
  HostMesh mesh;
  take(mesh.vertices, header.size.vertices);
  take(mesh.indices, 3 * header.size.triangles);
  return {{geometry, header.box, std::move(mesh)}, header.colour, header.level, header.deviation};
}

}  // namespace inkvis::python
