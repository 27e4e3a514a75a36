#include "scene/product.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inkvis/surface/dressing.hpp"
#include "inkvis/surface/slabs.hpp"
#include "scene/colours.hpp"
#include "scene/requests.hpp"
#include "scene/spelling.hpp"
#include "volume/load.hpp"

namespace inkvis {
namespace {

Rgb bytes_of(Float3 colour) {
  const auto byte = [](float value) { return static_cast<uint8_t>(std::lround(value * 255)); };
  return {byte(colour.x), byte(colour.y), byte(colour.z)};
}

class BudgetedBuffers final : public MeshTarget {
 public:
  BudgetedBuffers(const Memory& memory, uint64_t budget) : buffers_(memory), budget_(budget) {}

  MeshSpan reserve(MeshSize size) override {
    if (size.bytes() > budget_)
      throw TooLarge("the mesh needs " + describe_bytes(size.bytes()) + "; try another level, --crop or --bin");
    return buffers_.reserve(size);
  }

 private:
  MeshBuffers buffers_;
  uint64_t budget_;
};

/// Builds a product surface by surface.
class Maker {
 public:
  Maker(Backend& backend, const Scene& scene, const ProductOptions& options, Progress& progress)
      : backend_(backend), options_(options), progress_(progress) {
    product_.scene = scene;
    product_.backend = backend.device().backend;
    if (options.measure) product_.measurements.emplace();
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
      const SurfaceReport report = backend_.extract(dataset.view(), request, target);
      product_.report += report;
      const std::vector<StrategyInfo> strategies = backend_.strategies();
      if (std::ranges::find(strategies, request.strategy, &StrategyInfo::name)->ordering != Ordering::kept) {
        request.strategy = kOrderedStrategy;
        backend_.extract(dataset.view(), request, target);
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

  Product from_slabs(const VolumeInfo& info, const SlabSource& slabs) && {
    product_.info = info;
    product_.streamed = true;
    product_.strategy = kOrderedStrategy;
    product_.box = shape().box.value_or(Box::whole(info.extent)).within(Box::whole(info.extent));
    const std::unique_ptr<Backend> cpu = make_cpu_backend();
    const uint64_t budget = std::min(options_.memory_limit, backend_.available_bytes() / 4 * 3);
    const bool gathers = cleans() || shape().surfaces.size() > 1;
    for (size_t i = 0; i < shape().surfaces.size(); ++i) {
      auto spool = std::make_unique<MeshSpool>(options_.spool_beside.empty()
                                                   ? std::filesystem::temp_directory_path() / "inkvis-mesh"
                                                   : options_.spool_beside);
      const SurfaceRequest request{shape().surfaces[i].level.amount, shape().surfaces[i].inside, shape().cap,
                                   product_.box};
      product_.report += extract_in_slabs(backend_, slabs, request, budget, progress_,
                                          [&](const MeshSpan& part) { spool->append(part); });
      const MeshSpan mesh = spool->map();
      // Finding pieces and edges, or simplifying, takes a few times the mesh's own size.
      const bool fits = 5 * mesh.size.bytes() < available_host_bytes();
      if (gathers && !fits) {
        throw TooLarge("cleaning or joining needs the whole mesh of " + describe_bytes(mesh.size.bytes()) +
                       " in host memory; try --crop or --bin");
      }
      if (gathers) {
        HostMesh gathered = HostMesh::download(*cpu, mesh);
        if (cleans()) gathered = clean(*cpu, gathered.span());
        measure(*cpu, gathered.span(), i);
        keep(std::move(gathered), i);
        continue;
      }
      if (!fits && product_.measurements) {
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
    Piece& total = product_.measurements->total;
    for (const Piece& piece : PieceFinder(backend).find(mesh, product_.info.geometry, product_.box, true)) {
      product_.measurements->pieces.push_back({surface, piece});
      total.triangles += piece.triangles;
      total.area += piece.area;
      total.cap_area += piece.cap_area;
      total.volume += piece.volume;
      total.open_edges += piece.open_edges;
      total.non_manifold_edges += piece.non_manifold_edges;
    }
  }

  void colour_by_array(const MeshSpan& mesh, const ColourArray& array) {
    const Buffer values(mesh.size.vertices * sizeof(float), backend_.memory());
    sample_at_vertices(backend_, mesh, array.volume.view(), array.shift, values.as<float>());
    const Look& look = product_.scene.look;
    const ColourMap map(look.colour_map);
    for (const float value : backend_.download(values.as<float>(), mesh.size.vertices)) {
      product_.colours.push_back(bytes_of(map(look.colour_range->share_of(value))));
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

SlabSource slabs_from_file(const Source& source, const VolumeInfo& info, Progress& progress) {
  return {info.extent, size_of(info.type), [&source, &progress](int first, int last, Buffer& owner) {
            LoadOptions load = source.load;
            const Box outer = load.crop.value_or(Box{{}, {kMaxAxis, kMaxAxis, kMaxAxis}});
            load.crop = outer;
            load.crop->low.z = outer.low.z + first * load.bin;
            load.crop->high.z = std::min(outer.high.z, outer.low.z + (last + 1) * load.bin - 1);
            if (progress.cancelled()) throw Cancelled();
            Progress own;
            Volume slab = load_volume(source.file, load, own);
            const VolumeView view = slab.view();
            owner = std::move(slab.samples);
            return view;
          }};
}

/// `loaded` is set where the volume fitted and only its mesh did not.
Product stream(Backend& backend, Scene scene, const Dataset* loaded, const ProductOptions& options,
               Progress& progress) {
  const Source& source = scene.source;
  const VolumeInfo info = loaded != nullptr ? loaded->info : describe_source(source);
  const bool derived = source.derive != Derived::none || source.denoise > 0;
  if (!source.colour_by.empty() || (derived && loaded == nullptr)) {
    throw TooLarge(
        source.file +
        ": --derive, --denoise and --colour-by need the whole volume and mesh in memory; try --crop or --bin");
  }
  // The CPU back end holds host memory, whatever the other holds.
  SharedDataset generated;
  if (loaded == nullptr && is_builtin(source.file)) generated = load_dataset(*make_cpu_backend(), source, progress);
  if (loaded != nullptr) settle(scene, backend, *loaded);
  if (generated) settle(scene, *make_cpu_backend(), *generated);
  for (const SurfaceShape& surface : scene.shape.surfaces) {
    if (surface.level.kind == Level::Kind::value) continue;
    throw TooLarge(source.file +
                   ": a volume that is streamed needs its level as a value; `inkvis info --bin 4` shows its range");
  }

  Maker maker(backend, scene, options, progress);
  if (loaded != nullptr || generated)
    return std::move(maker).from_slabs(info, slabs_of((generated ? *generated : *loaded).view()));
  // Reading once spares a compressed file from being unpacked again for every slab.
  if (backend.on_gpu() && sample_count(info.extent) * size_of(info.type) < available_host_bytes() / 3) {
    const Volume whole = load_volume(source.file, source.load, progress);
    return std::move(maker).from_slabs(info, slabs_of(whole.view()));
  }
  return std::move(maker).from_slabs(info, slabs_from_file(source, info, progress));
}

}  // namespace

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
  if (!dataset) {
    const uint64_t room = std::min({options.memory_limit, backend.available_bytes(), available_host_bytes()});
    if (working_bytes(describe_source(scene.source), scene.source) > room / 10 * 9)
      return stream(backend, scene, nullptr, options, progress);
    dataset = load_dataset(backend, scene.source, progress);
  }
  try {
    return Maker(backend, scene, options, progress).from_memory(*dataset);
  } catch (const TooLarge&) {
    ProductOptions rest = options;
    rest.memory_limit -= std::min(dataset->samples.size(), options.memory_limit / 2);
    return stream(backend, scene, dataset.get(), rest, progress);
  }
}

}  // namespace inkvis
