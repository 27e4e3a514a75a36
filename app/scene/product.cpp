#include "scene/product.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "inkvis/mesh/hidden_cells.hpp"
#include "inkvis/streaming/slab_extraction.hpp"
#include "inkvis/surface/budgeted_buffers.hpp"
#include "mesh/simplify.hpp"
#include "scene/colours.hpp"
#include "scene/overview.hpp"
#include "scene/requests.hpp"
#include "scene/streamed_volume.hpp"

namespace inkvis {
namespace {

Rgb bytes_of(Float3 colour) {
  const auto byte = [](float value) { return static_cast<uint8_t>(std::lround(value * 255)); };
  return {byte(colour.x), byte(colour.y), byte(colour.z)};
}

/// Finding pieces and edges, or simplifying, takes a few times the mesh's own size.
constexpr uint64_t kWorkPerMeshByte = 5;

/// /tmp is often in memory.
std::filesystem::path temporary_file() {
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::path(folder != nullptr && folder[0] != 0 ? folder : "/var/tmp") / "inkvis-mesh";
}

/// Builds a product surface by surface.
class Maker {
 public:
  Maker(Backend& backend, const Scene& scene, const ProductOptions& options, Progress& progress)
      : backend_(backend), options_(options), progress_(progress) {
    product_.scene = scene;
    product_.backend = backend.device().backend;
    if (options.measuring != Measuring::none) product_.measurements.emplace();
  }

  Product from_memory(const Dataset& dataset) && {
    settle(product_.scene, backend_, dataset);
    product_.info = dataset.info;
    product_.box = shown_box(shape(), dataset);
    const uint64_t used = std::min(working_bytes(dataset.info, dataset.source), options_.memory_limit);
    BudgetedBuffers target(backend_.memory(), std::min(options_.memory_limit - used, available_host_bytes() / 3));
    for (size_t i = 0; i < shape().surfaces.size(); ++i) {
      progress_.report(0);
      SurfaceRequest request = surface_request(shape(), i, backend_, dataset);
      product_.strategy = request.strategy;
      const SurfaceReport report = extract_shown(backend_, dataset, request, target);
      product_.report += report;
      const std::vector<StrategyInfo> strategies = backend_.strategies();
      if (std::ranges::find(strategies, request.strategy, &StrategyInfo::name)->ordering != Ordering::kept) {
        request.strategy = kOrderedStrategy;
        extract_shown(backend_, dataset, request, target);
      }
      MeshSpan mesh = target.reserve({});
      mesh.size = report.size;
      HostMesh host = clean(backend_, mesh);
      if (cleans()) mesh = host.upload(backend_, target);
      measure(backend_, mesh, i);
      if (dataset.colour) colour_by_array(mesh, *dataset.colour);
      keep(std::move(host), i);
    }
    return std::move(product_);
  }

  Product from_slabs(StreamedVolume& volume) && {
    for (SurfaceShape& surface : product_.scene.shape.surfaces)
      surface.level = Level::of(volume.level_value(surface.level));
    const Box whole = Box::whole(volume.feed().extent());
    product_.streamed = true;
    product_.strategy = kOrderedStrategy;
    product_.box = shape().box.value_or(whole).within(whole);
    const std::unique_ptr<Backend> cpu = make_cpu_backend();
    const std::shared_ptr<const BitGrid> hidden = volume.info().hidden_cells;
    const bool gathers = cleans() || hidden || shape().surfaces.size() > 1;
    for (size_t i = 0; i < shape().surfaces.size(); ++i) {
      const uint64_t workable = available_host_bytes() / kWorkPerMeshByte;
      auto spool =
          spool_surface(volume.feed(), i, gathers || options_.measuring == Measuring::needed ? workable : UINT64_MAX);
      product_.info = volume.info();
      const MeshSpan mesh = spool->map();
      if (gathers) {
        HostMesh gathered = HostMesh::download(*cpu, mesh);
        if (hidden) gathered.shrink(drop_hidden_cells(*cpu, gathered.span(), hidden->view(), product_.box));
        if (cleans()) gathered = clean(*cpu, gathered.span());
        measure(*cpu, gathered.span(), i);
        keep(std::move(gathered), i);
        continue;
      }
      if (mesh.size.bytes() > workable && product_.measurements) {
        product_.notes.emplace_back("The mesh is too large to measure in host memory; try --crop or --bin.");
        product_.measurements.reset();
      }
      measure(*cpu, mesh, i);
      product_.mesh = mesh;
      product_.spool = std::move(spool);
      add_part(mesh.size, i);
    }
    return std::move(product_);
  }

 private:
  const Shape& shape() const { return product_.scene.shape; }
  bool cleans() const { return shape().pieces != PieceFilter{} || shape().finish != Finish{}; }

  /// Gives up as soon as the mesh passes `most_bytes`.
  std::unique_ptr<MeshSpool> spool_surface(SlabFeed& feed, size_t surface, uint64_t most_bytes) {
    auto spool = std::make_unique<MeshSpool>(options_.spool_beside.empty() ? temporary_file() : options_.spool_beside);
    const SurfaceRequest request{shape().surfaces[surface].level.amount, shape().surfaces[surface].inside, shape().cap,
                                 product_.box};
    try {
      product_.report += extract_in_slabs(feed, request, progress_, [&](const MeshSpan& part) {
        spool->append(part);
        if (spool->size().bytes() <= most_bytes) return;
        throw TooLarge(
            "cleaning, hiding, joining or measuring needs the whole mesh in host memory, and it is over the " +
            describe_bytes(most_bytes) + " that can be worked on there; try another level, --crop or --bin");
      });
    } catch (const TooLarge& error) {
      throw naming(product_.scene.source, error);
    }
    return spool;
  }

  /// Overwrites the indices of `mesh`.
  HostMesh clean(Backend& backend, const MeshSpan& mesh) {
    const Geometry& geometry = product_.info.geometry;
    PieceFinder finder(backend);
    filter_pieces(finder, mesh, geometry, product_.box, shape().pieces);
    HostMesh host = HostMesh::download(backend, mesh);
    if (shape().pieces != PieceFilter{}) drop_collapsed(host);
    const auto [passes, triangles] = shape().finish;
    if (passes > 0) smooth(host, passes, product_.box, progress_);
    if (triangles > 0) {
      const uint64_t share = triangles / shape().surfaces.size();
      simplify(host, share, geometry, progress_);
      if (host.size().triangles > share) {
        product_.notes.push_back(fmt::format("Simplifying stopped at {} triangles; fewer would tear the surface.",
                                             grouped(host.size().triangles)));
      }
    }
    return host;
  }

  void measure(Backend& backend, const MeshSpan& mesh, size_t surface) {
    if (!product_.measurements) return;
    Measurements& measured = *product_.measurements;
    Measurements::Sums& own = measured.surfaces.emplace_back();
    for (const Piece& piece : PieceFinder(backend).find(mesh, product_.info.geometry, product_.box, true)) {
      measured.pieces.push_back({surface, piece});
      measured.total.add(piece);
      own.add(piece);
    }
  }

  void colour_by_array(const MeshSpan& mesh, const ColourArray& array) {
    const Buffer values(mesh.size.vertices * sizeof(float), backend_.memory());
    sample_at_vertices(backend_, mesh, array.volume.view(), array.shift, array.centre(), values.as<float>());
    const Look& look = product_.scene.look;
    const ColourMap map(look.colour_map);
    for (const float value : backend_.download(values.as<float>(), mesh.size.vertices)) {
      product_.colours.push_back(bytes_of(map(look.colour_range->share_of(array.centre() + value))));
    }
  }

  void keep(HostMesh mesh, size_t surface) {
    const MeshSize size = mesh.size();
    if (surface == 0) {
      product_.held = std::move(mesh);
    } else {
      product_.held.append(mesh);
    }
    product_.mesh = product_.held.span();
    add_part(size, surface);
  }

  /// One surface in the default colour is written without any.
  void add_part(MeshSize size, size_t surface) {
    product_.parts.push_back(size);
    const Look& look = product_.scene.look;
    if (shape().surfaces.size() > 1 || !look.colours.empty()) {
      product_.colours.resize(product_.mesh.size.vertices, bytes_of(look.colour_of(surface)));
    }
  }

  Backend& backend_;
  const ProductOptions& options_;
  Progress& progress_;
  Product product_;
};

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

double Product::region_volume() const {
  if (!box.has_cells()) return 0;
  const BoxCorners corners = corners_of(info.geometry, box);
  return std::abs(dot(corners[1] - corners[0], cross(corners[2] - corners[0], corners[4] - corners[0])));
}

void filter_pieces(PieceFinder& finder, const MeshSpan& mesh, const Geometry& geometry, Box box,
                   const PieceFilter& filter) {
  if (filter == PieceFilter{} || mesh.size.triangles == 0) return;
  const std::vector<Piece> pieces = finder.find(mesh, geometry, box, false);
  const size_t chosen = filter.nearest_to ? finder.nearest(*filter.nearest_to) : 0;
  const bool only_one = filter.largest || filter.nearest_to;
  std::vector<bool> keep(pieces.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    keep[i] = (!only_one || i == chosen) && pieces[i].triangles >= static_cast<uint64_t>(filter.min_triangles);
  }
  finder.keep_only(keep);
}

Product make_product(Backend& backend, const Scene& scene, SharedDataset dataset, const ProductOptions& options,
                     Progress& progress) {
  if (dataset && (dataset->overview_bin != 1 || dataset->source != scene.source)) dataset.reset();
  if (!dataset) dataset = load_dataset_if_it_fits(backend, scene.source, options.memory_limit, progress);
  try {
    if (dataset) return Maker(backend, scene, options, progress).from_memory(*dataset);
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the mesh did not fit.
  }
  if (!scene.source.colour_by.empty())
    throw TooLarge(scene.source.file + ": --colour-by needs the whole volume and mesh in memory; try --crop or --bin");
  const uint64_t held = dataset ? working_bytes(dataset->info, scene.source) : 0;
  // A file that leaves little room for its mesh is better read again, slab by slab.
  const bool rereads = !is_builtin(scene.source.file) && scene.source.derive == Derived::none &&
                       held > std::min(options.memory_limit / 2, backend.available_bytes());
  if (rereads) dataset.reset();
  const uint64_t limit = options.memory_limit - std::min(held, options.memory_limit / 2);
  StreamedVolume volume(backend, scene.source, std::move(dataset), limit, progress);
  return Maker(backend, scene, options, progress).from_slabs(volume);
}

}  // namespace inkvis
