#include "engine/surface_set.hpp"

#include "engine/band_measuring.hpp"
#include "engine/finisher.hpp"
#include "engine/plan.hpp"
#include "engine/prepare.hpp"
#include "engine/streamed_volume.hpp"
#include "inkvis/mesh/hidden_cells.hpp"
#include "inkvis/mesh/triangle.hpp"
#include "inkvis/streaming/slab_extraction.hpp"

namespace inkvis {
namespace {

/// Makes the set surface by surface.
class SetBuilder {
 public:
  SetBuilder(Device& device, SurfaceSet set, const SurfaceSetOptions& options, Progress& progress)
      : device_(device), options_(options), progress_(progress), set_(std::move(set)) {
    if (options.measuring != Measuring::none) set_.measurements.emplace();
  }

  SurfaceSet from_memory(const Volume& volume) && {
    set_.strategy = options_.strategy.name;
    for (const Isosurface& surface : extraction().surfaces) {
      progress_.report(0);
      SurfaceRequest request = set_.request_for(surface);
      request.strategy = options_.strategy.name;
      request.index = volume.index_if_made();
      // The extractor goes at once, since finishing needs its memory.
      Extracted extracted = [&] {
        SurfaceExtractor extractor(device_, options_.rivals);
        return extract(extractor, volume, request, options_.strategy.ordering);
      }();
      set_.report += extracted.report;
      meshes_.push_back(std::move(extracted.mesh));
      // A mesh that nothing more is done to need not wait on the device for the others.
      if (!extraction().finish.simplifies()) add_meshes(device_, volume.colour);
    }
    add_meshes(device_, volume.colour);
    return std::move(*this).joined();
  }

  SurfaceSet from_slabs(StreamedVolume& volume) && {
    set_.streamed = true;
    set_.strategy = kOrderedStrategy;
    const std::unique_ptr<Device> cpu = make_cpu_device();
    const bool gathers = extraction().pieces != PieceFilter{} || extraction().finish != Finish{} ||
                         set_.info.hidden_cells || extraction().surfaces.size() > 1 ||
                         options_.measuring == Measuring::with_vertices;
    std::vector<HostMesh> gathered;
    for (const Isosurface& surface : extraction().surfaces) {
      const uint64_t workable = room_for_gathered_mesh();
      Mesh mesh =
          spool(volume.feed(), surface, gathers || options_.measuring == Measuring::pieces ? workable : kNoLimit);
      volume.describe();
      set_.info = volume.info;
      if (!gathers) return std::move(*this).left_on_disk(*cpu, std::move(mesh));
      gathered.push_back(std::move(mesh).into_host(*cpu));
    }
    return std::move(*this).from_gathered(std::move(gathered));
  }

  SurfaceSet from_gathered(std::vector<HostMesh> gathered) && {
    const std::unique_ptr<Device> cpu = make_cpu_device();
    for (HostMesh& mesh : gathered) {
      if (const auto& hidden = set_.info.hidden_cells)
        mesh.shrink(drop_hidden_cells(*cpu, mesh.span(), hidden->view(), box()));
      meshes_.emplace_back(set_.info.geometry, box(), std::move(mesh));
    }
    add_meshes(device_.on_gpu() && extraction().finish != Finish{} ? device_ : *cpu, std::nullopt);
    return std::move(*this).joined();
  }

 private:
  const Extraction& extraction() const { return set_.extraction; }
  Box box() const { return set_.request_for({}).box(set_.info.extent); }

  /// Gives up as soon as the mesh passes `most_bytes`.
  Mesh spool(SlabFeed& feed, const Isosurface& surface, uint64_t most_bytes) {
    auto spool = std::make_unique<MeshSpool>(spool_place(options_));
    const SurfaceReport report =
        extract_in_slabs(feed, set_.request_for(surface), progress_, [&](const MeshSpan& part) {
          spool->append(part);
          require_room_to_gather(spool->size(), most_bytes);
        });
    set_.report += report;
    set_.report.caps = report.caps;
    return {set_.info.geometry, box(), std::move(spool)};
  }

  /// Finishes, measures and colours the surfaces that are waiting, and joins them to the others.
  void add_meshes(Device& device, const std::optional<ColourArray>& colour) {
    if (meshes_.empty()) return;
    for (const Mesh& mesh : meshes_) set_.extracted.push_back(mesh.span().size);
    Finisher finisher(device, std::exchange(meshes_, {}), set_.notes);
    finisher.keep_pieces(extraction().pieces, set_.parts.size());
    const bool has_seeds = options_.measuring == Measuring::with_vertices;
    const std::vector<std::vector<Double3>> seeds = has_seeds ? finisher.seeds() : std::vector<std::vector<Double3>>();
    finisher.smooth(extraction().finish.smooth, progress_);
    if (extraction().finish.simplifies()) set_.deviations = finisher.simplify(extraction().finish, progress_);
    for (size_t i = 0; i < finisher.meshes().size(); ++i) {
      Mesh& mesh = finisher.meshes()[i];
      if (set_.measurements) {
        finisher.where_it_fits([&](Device& there) {
          mesh.move_to(there);
          add_measurements(there, mesh, has_seeds ? seeds[i] : std::vector<Double3>());
        });
      }
      if (colour) {
        mesh.move_to(device);
        const std::vector<float> values = values_at_vertices(device, mesh, *colour);
        set_.values.insert(set_.values.end(), values.begin(), values.end());
        set_.value_bulk = colour->bulk;
      }
      set_.parts.push_back(mesh.span().size);
      HostMesh host = std::move(mesh).into_host(device);
      mesh = {{}, {}, HostMesh{}};
      if (set_.parts.size() > 1) {
        all_.append(host);
      } else {
        all_ = std::move(host);
      }
    }
  }

  /// `seeds` is empty, or has one for each piece in the order of their first vertices, which finishing keeps.
  void add_measurements(Device& device, const Mesh& mesh, const std::vector<Double3>& seeds) {
    if (!set_.measurements) return;
    const auto [pieces, of_vertex] = measure(device, mesh, options_.measuring == Measuring::with_vertices);
    Measurements& measured = *set_.measurements;
    const size_t first = measured.pieces.size();
    Measurements::Sums& own = measured.surfaces.emplace_back();
    for (const Piece& piece : pieces) {
      measured.pieces.push_back({set_.parts.size(), piece});
      measured.total.add(piece);
      own.add(piece);
    }
    auto seed = seeds.begin();
    for (size_t vertex = 0; vertex < of_vertex.size(); ++vertex) {
      Measurements::Entry& entry = measured.pieces[first + of_vertex[vertex]];
      if (entry.piece.first_vertex == vertex) entry.seed = *seed++;
      measured.of_vertex.push_back(static_cast<uint32_t>(first + of_vertex[vertex]));
    }
  }

  SurfaceSet joined() && {
    const PieceFilter& filter = extraction().pieces;
    const bool may_be_open = !set_.measurements || set_.measurements->total.is_open();
    if (filter.bounds_volume() && !extraction().cap && !filter.drops_border && may_be_open)
      set_.notes.emplace_back(
          "Pieces that are open at the border have no volume, so they stay; cap them to filter them too.");
    set_.mesh = {set_.info.geometry, box(), std::move(all_)};
    return std::move(set_);
  }

  SurfaceSet left_on_disk(Device& cpu, Mesh mesh) && {
    if (options_.measuring == Measuring::pieces) add_measurements(cpu, mesh, {});
    set_.parts = set_.extracted = {mesh.span().size};
    set_.mesh = std::move(mesh);
    if (options_.measuring == Measuring::sums) {
      const Band all = box().has_cells() ? Band{box().low.z, box().high.z} : Band{};
      const Measurements::Sums sums = measure_bands(nullptr, set_, {}, {set_.report}, all, progress_);
      set_.measurements = {.total = sums, .surfaces = {sums}};
    }
    return std::move(set_);
  }

  Device& device_;
  const SurfaceSetOptions& options_;
  Progress& progress_;
  SurfaceSet set_;
  /// Those that are extracted, and those that are done.
  std::vector<Mesh> meshes_;
  HostMesh all_;
};

/// `from` is an Opened or a SharedVolume.
template <class From>
SurfaceSet from_slabs(Device& device, const Input& input, const From& from, const Extraction& extraction,
                      const SurfaceSetOptions& options, Progress& progress) try {
  if (!input.colour_by.empty())
    throw TooLarge("colouring by an array or a layer needs the whole volume and mesh in memory",
                   {Shortage::Kind::memory});
  StreamedVolume volume(device, from, progress);
  return SetBuilder(device, begin_surface_set(device, volume, extraction, progress), options, progress)
      .from_slabs(volume);
} catch (TooLarge& error) {
  if (!error.names_file() && !input.file.empty()) error.name_file(input.file);
  throw;
}

}  // namespace

void Measurements::Sums::add(const Piece& piece) {
  ++pieces;
  triangles += piece.triangles;
  area += piece.area;
  cap_area += piece.cap_area;
  volume += piece.volume;
  open_edges += piece.open_edges;
  non_manifold_edges += piece.non_manifold_edges;
}

void Measurements::Sums::add(const Sums& others) {
  add(static_cast<const Piece&>(others));
  pieces += others.pieces - 1;
}

uint64_t SurfaceSet::held_vertices(size_t surface) const {
  if (!share) return parts[surface].vertices;
  const size_t runs = share->runs.size() / parts.size();
  const uint64_t end = surface + 1 < parts.size() ? share->runs[(surface + 1) * runs].base : mesh.span().size.vertices;
  return end - share->runs[surface * runs].base;
}

WorldMesh SurfaceSet::world(std::span<const Rgb> colours) const {
  return mesh.world(colours, share ? &*share : nullptr);
}

double SurfaceSet::region_volume() const {
  if (!mesh.box.has_cells()) return 0;
  const Double3 low = mesh.box.low.as<double>();
  Matrix3<double> sides;
  for (int axis = 0; axis < 3; ++axis) {
    Double3 corner = low;
    corner[axis] = mesh.box.high[axis];
    sides.column[axis] = mesh.geometry.to_world(corner) - mesh.geometry.to_world(low);
  }
  return std::abs(sides.determinant());
}

size_t SurfaceSet::piece_near(Double3 point) const {
  const MeshSpan& span = mesh.span();
  const Float3 index = mesh.geometry.to_index(point).as<float>();
  float least = INFINITY;
  uint32_t nearest = 0;
  for (const uint32_t* corner = span.indices; corner != span.indices + 3 * span.size.triangles; corner += 3) {
    const auto at = [&](int i) { return span.vertices[corner[i]].position; };
    if (const float square = Triangle{at(0), at(1), at(2)}.square_to(index); square < least) {
      least = square;
      nearest = corner[0];
    }
  }
  return measurements.value().of_vertex[nearest];
}

SurfaceSet make_surfaces(Device& device, SharedVolume volume, const Extraction& extraction,
                         const SurfaceSetOptions& options, Progress& progress) {
  const Opened opened = opened_of(*volume);
  if (volume->overview) return make_surfaces(device, opened, extraction, options, progress);
  try {
    return SetBuilder(device, begin_surface_set(device, *volume, extraction, progress), options, progress)
        .from_memory(*volume);
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the mesh did not fit.
  }
  // A file that leaves little room for its mesh is better let go, and read again slab by slab.
  const bool can_read_again = opened.source && opened.source->is_stored() && opened.input.derive == Derived::none;
  if (!can_read_again || volume.use_count() > 1 ||
      working_bytes(volume->info, opened.input) <= device.available_bytes())
    return from_slabs(device, opened.input, volume, extraction, options, progress);
  volume.reset();
  return stream_surfaces(device, opened, extraction, options, progress);
}

SurfaceSet make_surfaces(Device& device, const Opened& opened, const Extraction& extraction,
                         const SurfaceSetOptions& options, Progress& progress) {
  if (SharedVolume volume = load_if_it_fits(device, opened, progress))
    return make_surfaces(device, std::move(volume), extraction, options, progress);
  return stream_surfaces(device, opened, extraction, options, progress);
}

SurfaceSet stream_surfaces(Device& device, const Opened& opened, const Extraction& extraction,
                           const SurfaceSetOptions& options, Progress& progress) {
  return from_slabs(device, opened.input, opened, extraction, options, progress);
}

SurfaceSet begin_surface_set(Device& device, const AnyVolume& volume, Extraction extraction, Progress& progress) {
  for (Isosurface& surface : extraction.surfaces)
    surface.level = Level::of(volume.value_of(surface.level, device, progress));
  SurfaceSet set{volume.input, std::move(extraction), volume.info, volume.files()};
  set.backend = device.info().backend;
  return set;
}

std::filesystem::path spool_place(const SurfaceSetOptions& options) {
  if (!options.spool_beside.empty()) return options.spool_beside;
  // /tmp is often in memory.
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::path(folder != nullptr && folder[0] != 0 ? folder : "/var/tmp") / "inkvis-mesh";
}

void require_room_to_gather(MeshSize size, uint64_t most_bytes) {
  if (size.bytes() <= most_bytes) return;
  throw TooLarge("cleaning, hiding, joining or measuring needs the whole mesh in host memory, and it is over the " +
                     describe_bytes(most_bytes) + " that can be worked on there",
                 {Shortage::Kind::mesh, size.bytes(), most_bytes});
}

SurfaceSet finish_surface_set(Device& device, SurfaceSet set, std::vector<HostMesh> meshes,
                              const SurfaceSetOptions& options, Progress& progress) {
  return SetBuilder(device, std::move(set), options, progress).from_gathered(std::move(meshes));
}

}  // namespace inkvis
