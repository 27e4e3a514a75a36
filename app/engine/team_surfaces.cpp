#include "engine/team_surfaces.hpp"

#include <algorithm>

#include "engine/band_measuring.hpp"
#include "engine/plan.hpp"
#include "engine/prepare.hpp"
#include "engine/streamed_volume.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis {
namespace {

/// What one rank has of one surface.
struct BandSizes {
  uint64_t active_cells;
  /// Its own, without its caps, and those.
  MeshSize body, caps;
  StageTimes milliseconds;
};

/// A rank's bands of all surfaces follow each other in one spool.
class ShareBuilder {
 public:
  ShareBuilder(Team& team, Device& device, StreamedVolume& volume, const Extraction& extraction,
               const SurfaceSetOptions& options, Progress& progress)
      : team_(team),
        device_(device),
        volume_(volume),
        options_(options),
        progress_(progress),
        set_(begin_surface_set(device, volume, extraction, progress)),
        box_(set_.request_for({}).box(set_.info.extent)),
        band_(box_.has_cells() && !extraction.surfaces.empty() ? volume.divide({box_.low.z, box_.high.z}) : Band{}) {
    set_.streamed = true;
    set_.strategy = kOrderedStrategy;
  }

  SurfaceSet shared() && {
    auto spool = std::make_unique<MeshSpool>(spool_place(options_));
    MeshShare& share = set_.share.emplace();
    std::vector<std::pair<MeshSize, ExtractedBand>> bands;
    for (const Isosurface& surface : set_.extraction.surfaces) {
      const MeshSize first = spool->size();
      bands.emplace_back(first, extract(surface, *spool, first, share));
    }
    set_.extracted = set_.parts;
    set_.mesh = {set_.info.geometry, box_, std::move(spool)};
    for (const Bounds& bounds : team_.gather(set_.mesh.world().bounds()))
      share.bounds = {lesser(share.bounds.low, bounds.low), greater(share.bounds.high, bounds.high)};
    if (options_.measuring == Measuring::none) return std::move(set_);
    Measurements measured;
    for (const auto& [first, extracted] : bands)
      measured.total.add(
          measured.surfaces.emplace_back(measure_bands(&team_, set_, first, extracted, band_, progress_)));
    set_.measurements = std::move(measured);
    return std::move(set_);
  }

  std::optional<SurfaceSet> gathered() && {
    std::vector<HostMesh> meshes;
    for (const Isosurface& surface : set_.extraction.surfaces) {
      MeshSpool spool(spool_place(options_));
      MeshShare share;
      extract(surface, spool, {}, share);
      if (team_.is_first()) require_room_to_gather(share.whole, room_for_gathered_mesh());
      meshes.push_back(gather(spool.map(), share));
    }
    if (!team_.is_first()) return std::nullopt;
    set_.parts.clear();
    if (team_.size() > 1)
      set_.notes.emplace_back(
          "The work asked for needs the whole mesh, so the first rank gathered it and did the rest alone.");
    return finish_surface_set(device_, std::move(set_), std::move(meshes), options_, progress_);
  }

 private:
  /// Adds this rank's band to the spool, where it starts at `first`, and its place in the whole mesh to the share.
  ExtractedBand extract(const Isosurface& surface, MeshSpool& spool, MeshSize first, MeshShare& share) {
    const ExtractedBand own = extract_band(volume_.feed(), set_.request_for(surface), band_.low, band_.high, progress_,
                                           [&](const MeshSpan& part) {
                                             team_.check();
                                             spool.append(part);
                                           });
    volume_.describe();
    set_.info = volume_.info;
    const SurfaceReport& report = own.report;
    const MeshSize body{report.size.vertices - report.caps.vertices, report.size.triangles - report.caps.triangles};
    const std::vector<BandSizes> all =
        team_.gather(BandSizes{report.active_cells, body, report.caps, report.milliseconds});
    const MeshSize before = share.whole;
    MeshSize held = first;
    for (const auto section : {&BandSizes::body, &BandSizes::caps}) {
      for (int rank = 0; rank < team_.size(); ++rank) {
        if (rank == team_.rank()) share.runs.push_back({held, all[rank].*section, share.whole, first.vertices});
        share.whole = share.whole + all[rank].*section;
      }
      held = first + body + MeshSize{own.borrowed, 0};
    }
    surface::require_addressable(share.whole);
    const MeshSize& part = set_.parts.emplace_back(
        MeshSize{share.whole.vertices - before.vertices, share.whole.triangles - before.triangles});
    // The ranks work at the same time, so the slowest counts.
    SurfaceReport total{.size = part};
    for (const BandSizes& sizes : all) {
      total.active_cells += sizes.active_cells;
      if (sizes.milliseconds.total() > total.milliseconds.total()) total.milliseconds = sizes.milliseconds;
    }
    set_.report += total;
    return own;
  }

  /// Empty on all ranks but the first.
  HostMesh gather(const MeshSpan& mesh, const MeshShare& share) {
    HostMesh whole;
    for (const MeshShare::Run& run : share.runs) {
      const std::vector<Vertex> vertices =
          team_.send<Vertex>({mesh.vertices + run.first.vertices, run.size.vertices}, 0);
      whole.vertices.insert(whole.vertices.end(), vertices.begin(), vertices.end());
      std::vector<uint32_t> indices(3 * run.size.triangles);
      std::transform(mesh.indices + 3 * run.first.triangles, mesh.indices + 3 * (run.first + run.size).triangles,
                     indices.begin(), [&](uint32_t vertex) { return share.whole_vertex(vertex); });
      indices = team_.send<uint32_t>(indices, 0);
      whole.indices.insert(whole.indices.end(), indices.begin(), indices.end());
    }
    return whole;
  }

  Team& team_;
  Device& device_;
  StreamedVolume& volume_;
  const SurfaceSetOptions& options_;
  Progress& progress_;
  SurfaceSet set_;
  Box box_;
  Band band_;
};

}  // namespace

std::optional<SurfaceSet> share_surfaces(Team& team, Device& device, const Opened& opened, const Extraction& extraction,
                                         const SurfaceSetOptions& options, Progress& progress) {
  return naming_file_of(opened.input, [&]() -> std::optional<SurfaceSet> {
    StreamedVolume volume(device, opened, progress, &team);
    ShareBuilder builder(team, device, volume, extraction, options, progress);
    const bool lists_pieces = options.measuring == Measuring::pieces || options.measuring == Measuring::with_vertices;
    if (lists_pieces || extraction.pieces != PieceFilter{} || extraction.finish != Finish{} || volume.info.hidden_cells)
      return std::move(builder).gathered();
    return std::move(builder).shared();
  });
}

}  // namespace inkvis
