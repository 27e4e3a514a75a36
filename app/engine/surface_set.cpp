#include "engine/surface_set.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "engine/plan.hpp"
#include "engine/prepare.hpp"
#include "engine/streamed_volume.hpp"
#include "inkvis/mesh/hidden_cells.hpp"
#include "inkvis/streaming/slab_extraction.hpp"

namespace inkvis {
namespace {

/// /tmp is often in memory.
std::filesystem::path temporary_file() {
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::path(folder != nullptr && folder[0] != 0 ? folder : "/var/tmp") / "inkvis-mesh";
}

/// Makes the set surface by surface.
class SetBuilder {
 public:
  SetBuilder(Device& device, const AnyVolume& volume, Extraction extraction, const SurfaceSetOptions& options,
             Progress& progress)
      : device_(device), options_(options), progress_(progress) {
    for (Isosurface& surface : extraction.surfaces)
      surface.level = Level::of(volume.value_of(surface.level, device, progress));
    set_ = {volume.input, std::move(extraction), volume.info, volume.files()};
    set_.backend = device.info().backend;
    if (options.measuring != Measuring::none) set_.measurements.emplace();
  }

  SurfaceSet from_memory(const Volume& volume) && {
    set_.strategy = options_.strategy.name;
    for (const Isosurface& surface : extraction().surfaces) {
      progress_.report(0);
      SurfaceRequest request = request_for(surface);
      request.strategy = options_.strategy.name;
      request.index = volume.index_if_made();
      // The extractor goes at once, since finishing needs its memory.
      Extracted extracted = [&] {
        SurfaceExtractor extractor(device_, options_.rivals);
        return extract(extractor, volume, request, options_.strategy.ordering);
      }();
      set_.report += extracted.report;
      add(device_, std::move(extracted.mesh), volume.colour);
    }
    return std::move(*this).joined();
  }

  SurfaceSet from_slabs(StreamedVolume& volume) && {
    set_.streamed = true;
    set_.strategy = kOrderedStrategy;
    const std::unique_ptr<Device> cpu = make_cpu_device();
    const std::shared_ptr<const BitGrid> hidden = volume.info.hidden_cells;
    const bool gathers = extraction().pieces != PieceFilter{} || extraction().finish != Finish{} || hidden ||
                         extraction().surfaces.size() > 1;
    for (const Isosurface& surface : extraction().surfaces) {
      const uint64_t workable = room_for_gathered_mesh();
      Mesh mesh =
          spool(volume.feed(), surface, gathers || options_.measuring == Measuring::needed ? workable : kNoLimit);
      volume.describe();
      set_.info = volume.info;
      if (!gathers) return std::move(*this).left_on_disk(*cpu, std::move(mesh), workable);
      HostMesh gathered = std::move(mesh).into_host(*cpu);
      if (hidden) gathered.shrink(drop_hidden_cells(*cpu, gathered.span(), hidden->view(), box()));
      add(*cpu, {set_.info.geometry, box(), std::move(gathered)}, std::nullopt);
    }
    return std::move(*this).joined();
  }

 private:
  const Extraction& extraction() const { return set_.extraction; }
  Box box() const { return request_for({}).box(set_.info.extent); }

  SurfaceRequest request_for(const Isosurface& surface) const {
    return {surface.level.amount, surface.inside, extraction().cap, extraction().box};
  }

  /// Gives up as soon as the mesh passes `most_bytes`.
  Mesh spool(SlabFeed& feed, const Isosurface& surface, uint64_t most_bytes) {
    auto spool = std::make_unique<MeshSpool>(options_.spool_beside.empty() ? temporary_file() : options_.spool_beside);
    set_.report += extract_in_slabs(feed, request_for(surface), progress_, [&](const MeshSpan& part) {
      spool->append(part);
      if (spool->size().bytes() <= most_bytes) return;
      throw TooLarge("cleaning, hiding, joining or measuring needs the whole mesh in host memory, and it is over the " +
                         describe_bytes(most_bytes) + " that can be worked on there",
                     {Shortage::Kind::mesh, spool->size().bytes(), most_bytes});
    });
    return {set_.info.geometry, box(), std::move(spool)};
  }

  /// Finishes, measures and colours one surface, and joins it to the others.
  void add(Device& device, Mesh mesh, const std::optional<ColourArray>& colour) {
    const auto [passes, triangles] = extraction().finish;
    mesh = smooth(device, keep_pieces(device, std::move(mesh), extraction().pieces), passes, progress_);
    if (triangles > 0) {
      const uint64_t share = triangles / extraction().surfaces.size();
      mesh = simplify(device, std::move(mesh), share, progress_);
      if (const uint64_t left = mesh.span().size.triangles; left > share)
        set_.notes.push_back(
            fmt::format("Simplifying stopped at {} triangles; fewer would tear the surface.", grouped(left)));
    }
    if (set_.measurements || colour) mesh = std::move(mesh).moved_to(device);
    add_measurements(device, mesh);
    if (colour) {
      const std::vector<float> values = values_at_vertices(device, mesh, *colour);
      set_.values.insert(set_.values.end(), values.begin(), values.end());
      set_.value_bulk = colour->bulk;
    }
    set_.parts.push_back(mesh.span().size);
    HostMesh host = std::move(mesh).into_host(device);
    if (set_.parts.size() > 1) return all_.append(host);
    all_ = std::move(host);
  }

  void add_measurements(Device& device, const Mesh& mesh) {
    if (!set_.measurements) return;
    Measurements& measured = *set_.measurements;
    Measurements::Sums& own = measured.surfaces.emplace_back();
    for (const Piece& piece : measure(device, mesh)) {
      measured.pieces.push_back({set_.parts.size(), piece});
      measured.total.add(piece);
      own.add(piece);
    }
  }

  SurfaceSet joined() && {
    set_.mesh = {set_.info.geometry, box(), std::move(all_)};
    return std::move(set_);
  }

  SurfaceSet left_on_disk(Device& cpu, Mesh mesh, uint64_t workable) && {
    if (mesh.span().size.bytes() > workable && set_.measurements) {
      set_.notes.emplace_back("The mesh is too large to measure in host memory; crop or bin the volume.");
      set_.measurements.reset();
    }
    add_measurements(cpu, mesh);
    set_.parts.push_back(mesh.span().size);
    set_.mesh = std::move(mesh);
    return std::move(set_);
  }

  Device& device_;
  const SurfaceSetOptions& options_;
  Progress& progress_;
  SurfaceSet set_;
  HostMesh all_;
};

/// `from` is an Opened or a SharedVolume.
template <class From>
SurfaceSet from_slabs(Device& device, const Input& input, const From& from, const Extraction& extraction,
                      const SurfaceSetOptions& options, Progress& progress) try {
  if (!input.colour_by.empty())
    throw TooLarge("colouring by an array needs the whole volume and mesh in memory", {Shortage::Kind::memory});
  StreamedVolume volume(device, from, progress);
  return SetBuilder(device, volume, extraction, options, progress).from_slabs(volume);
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

SurfaceSet make_surfaces(Device& device, SharedVolume volume, const Extraction& extraction,
                         const SurfaceSetOptions& options, Progress& progress) {
  const Opened opened = opened_of(*volume);
  if (volume->overview_bin > 1) return make_surfaces(device, opened, extraction, options, progress);
  try {
    return SetBuilder(device, *volume, extraction, options, progress).from_memory(*volume);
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

}  // namespace inkvis
