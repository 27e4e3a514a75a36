// A slab is extracted with one more layer of cells on each side. Vertices are numbered layer by layer, so those at the
// seams then have the same order as in one piece, and the extra layers can be cut off by position.
#include "inkvis/streaming/slab_extraction.hpp"

#include <algorithm>

#include "inkvis/device/for_each.hpp"
#include "inkvis/surface/budgeted_buffers.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis {
namespace {

/// Marks a cap's vertex while the number of the others is still unknown.
constexpr uint32_t kCapVertex = 1U << 31;
/// The mesh comes back from a GPU in parts of at most this size.
constexpr size_t kPartBytes = 3 << 20;
/// Freeing GPU memory waits for the copy under way, so the mesh's buffers grow seldom.
constexpr double kGrowth = 2;

struct Run {
  uint64_t begin, end;

  uint64_t size() const { return end - begin; }
};

enum Section { cells, vertices, cap_vertices, triangles, cap_triangles, section_count };
using Runs = std::array<Run, section_count>;

/// Narrows each part's run to what lies between two heights. An item is one end of one run.
struct FindSeams {
  MeshSpan mesh;
  const uint64_t* list;
  uint64_t cell_bounds[2];
  float heights[2];
  Runs whole;
  Run* kept;

  INKVIS_HD float height(uint64_t index) const { return mesh.vertices[mesh.indices[index]].position.z; }

  INKVIS_HD bool is_below(uint64_t part, uint64_t i, uint64_t end) const {
    if (part == cells) return list[i] < cell_bounds[end];
    if (part == vertices || part == cap_vertices) return mesh.vertices[i].position.z < heights[end];
    // Some corner of every triangle lies above the floor of its layer.
    return greater(greater(height(3 * i), height(3 * i + 1)), height(3 * i + 2)) <= heights[end];
  }

  INKVIS_HD void operator()(uint64_t item) const {
    const uint64_t part = item / 2;
    Run range = whole[part];
    while (range.begin < range.end) {
      const uint64_t middle = range.begin + (range.end - range.begin) / 2;
      range = is_below(part, middle, item % 2) ? Run{middle + 1, range.end} : Run{range.begin, middle};
    }
    (item % 2 == 0 ? kept[part].begin : kept[part].end) = range.begin;
  }
};

/// From a slab's numbers to the whole mesh's. Shifts wrap round.
struct Renumber {
  uint32_t* indices;
  uint64_t first_cap_vertex;
  uint32_t shift;
  uint32_t cap_shift;

  INKVIS_HD void operator()(uint64_t i) const { indices[i] += indices[i] < first_cap_vertex ? shift : cap_shift; }
};

class Stitcher {
 public:
  Stitcher(const SlabFeed& feed, const SurfaceRequest& request, int top,
           const std::function<void(const MeshSpan&)>& take)
      : device_(feed.device()),
        request_(request),
        box_(request.box(feed.extent())),
        top_(top),
        take_(take),
        mesh_(device_.memory(), feed.budget() / 3, kGrowth),
        staging_(device_.on_gpu() ? kPartBytes : 0, device_.staging_memory()) {
    request_.strategy = kOrderedStrategy;
    request_.index = nullptr;
  }

  /// Adds the cells between the slab's `low` and `high`, in halves if their surface does not fit.
  void add(const Slab& slab) {
    Box box = box_;
    box.low.z = std::max(slab.low - 1, box_.low.z) - slab.first;
    box.high.z = std::min(slab.high + 1, box_.high.z) - slab.first;
    request_.crop = box;
    request_.offset.z = slab.first;
    SurfaceReport report;
    try {
      report = extractor_.extract(slab.view, request_, mesh_);
    } catch (const TooLarge& error) {
      if (slab.high - slab.low == 1)
        throw TooLarge(std::string("even for one layer, ") + error.what(), error.shortage());
      const int middle = (slab.low + slab.high) / 2;
      add({slab.view, slab.first, slab.low, middle});
      return add({slab.view, slab.first, middle, slab.high});
    }
    total_.milliseconds += report.milliseconds;
    total_.scratch_bytes = std::max(total_.scratch_bytes, report.scratch_bytes);
    if (report.size.vertices == 0) return;
    // Keeping renumbers the triangles, after which no seam can be found.
    const bool borrows = slab.high == top_ && top_ != box_.high.z;
    const Runs above = borrows ? find_seams({slab.view, slab.first, top_, top_ + 1}, report) : Runs{};
    keep(find_seams(slab, report), report.size.vertices - report.caps.vertices);
    if (!borrows) return;
    take_vertices(above);
    borrowed_ = above[vertices].size();
    borrowed_by_caps_ = above[cap_vertices].size();
  }

  ExtractedBand finish() {
    for (uint32_t& index : cap_indices_) {
      if (index >= kCapVertex) index += static_cast<uint32_t>(total_.size.vertices + borrowed_) - kCapVertex;
    }
    total_.caps = {cap_vertices_.size() - borrowed_by_caps_, cap_indices_.size() / 3};
    count(total_.caps);
    take_({cap_vertices_.data(), cap_indices_.data(), {cap_vertices_.size(), total_.caps.triangles}});
    return {total_, borrowed_, borrowed_by_caps_};
  }

 private:
  Runs find_seams(const Slab& slab, const SurfaceReport& report) {
    const uint64_t layer_cells = divide_up<uint64_t>(slab.view.extent.x, 32) * 32 * slab.view.extent.y;
    const MeshSize all = report.size;
    const MeshSize own{all.vertices - report.caps.vertices, all.triangles - report.caps.triangles};
    const FindSeams find{mesh_.room(),
                         report.cells,
                         {(slab.low - slab.first) * layer_cells, (slab.high - slab.first) * layer_cells},
                         {slab.low == box_.low.z ? -INFINITY : static_cast<float>(slab.low),
                          slab.high == box_.high.z ? INFINITY : static_cast<float>(slab.high)},
                         {{{0, report.active_cells},
                           {0, own.vertices},
                           {own.vertices, all.vertices},
                           {0, own.triangles},
                           {own.triangles, all.triangles}}},
                         device_.temporary().reserve_for<Run>(section_count)};
    for_each(device_, "find seams", uint64_t{2} * section_count, find);
    Runs kept{};
    device_.copy(kept.data(), find.kept, sizeof kept);
    return kept;
  }

  void keep(const Runs& kept, uint64_t first_cap_vertex) {
    const MeshSpan mesh = mesh_.room();
    const auto shift = static_cast<uint32_t>(total_.size.vertices - kept[vertices].begin);
    const auto cap_shift = static_cast<uint32_t>(kCapVertex + cap_vertices_.size() - kept[cap_vertices].begin);
    for (const Run run : {kept[triangles], kept[cap_triangles]}) {
      for_each(device_, "renumber", 3 * run.size(),
               Renumber{mesh.indices + 3 * run.begin, first_cap_vertex, shift, cap_shift});
    }
    total_.active_cells += kept[cells].size();
    count({kept[vertices].size(), kept[triangles].size()});

    take_vertices(kept);
    const auto on_indices = [&](Run run, auto use) { in_parts(mesh.indices + 3 * run.begin, 3 * run.size(), use); };
    on_indices(kept[triangles], [&](uint32_t* part, uint64_t size) { take_({nullptr, part, {0, size / 3}}); });
    on_indices(kept[cap_triangles],
               [&](uint32_t* part, uint64_t size) { cap_indices_.insert(cap_indices_.end(), part, part + size); });
  }

  void take_vertices(const Runs& runs) {
    const auto on_vertices = [&](Run run, auto use) { in_parts(mesh_.room().vertices + run.begin, run.size(), use); };
    on_vertices(runs[vertices], [&](Vertex* part, uint64_t size) { take_({part, nullptr, {size, 0}}); });
    on_vertices(runs[cap_vertices],
                [&](Vertex* part, uint64_t size) { cap_vertices_.insert(cap_vertices_.end(), part, part + size); });
  }

  /// Calls `use(first, size)` with the items in host memory.
  template <class T, class Use>
  void in_parts(T* items, uint64_t count, Use use) {
    if (!device_.on_gpu()) return use(items, count);
    for (uint64_t done = 0; done < count; done += kPartBytes / sizeof(T)) {
      const uint64_t size = std::min<uint64_t>(count - done, kPartBytes / sizeof(T));
      device_.copy(staging_.data(), items + done, size * sizeof(T));
      use(staging_.as<T>(), size);
    }
  }

  void count(MeshSize more) {
    total_.size = total_.size + more;
    surface::require_addressable(total_.size);
  }

  Device& device_;
  SurfaceExtractor extractor_{device_};
  SurfaceRequest request_;
  Box box_;
  /// Where the band ends.
  int top_;
  const std::function<void(const MeshSpan&)>& take_;
  BudgetedBuffers mesh_;
  Buffer staging_;
  std::vector<Vertex> cap_vertices_;
  std::vector<uint32_t> cap_indices_;
  SurfaceReport total_;
  uint64_t borrowed_ = 0, borrowed_by_caps_ = 0;
};

}  // namespace

SurfaceReport extract_in_slabs(SlabFeed& feed, const SurfaceRequest& request, Progress& progress,
                               const std::function<void(const MeshSpan&)>& take) {
  const Box box = request.box(feed.extent());
  return extract_band(feed, request, box.low.z, box.high.z, progress, take).report;
}

ExtractedBand extract_band(SlabFeed& feed, const SurfaceRequest& request, int low, int high, Progress& progress,
                           const std::function<void(const MeshSpan&)>& take) {
  if (!request.box(feed.extent()).has_cells() || low == high) return {};
  Stitcher stitcher(feed, request, high, take);
  feed.run(low, high, progress, [&](const Slab& slab) { stitcher.add(slab); });
  return stitcher.finish();
}

}  // namespace inkvis
