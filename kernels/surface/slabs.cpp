// A slab is extracted with one more layer of cells on each side. Vertices are numbered layer by layer, so those at the
// seams then have the same order as in one piece, and the extra layers can be cut off by position.
#include "inkvis/surface/slabs.hpp"

#include <algorithm>
#include <future>

namespace inkvis {
namespace {

/// Layers of samples read beyond a slab's own: the extra cells, and one more for gradients.
constexpr int kHalo = 2;
/// Deeper slabs would save little of the halo, and take longer to allocate for and to start.
constexpr int kMaxDepth = 64;
/// Marks a cap's vertex while the number of the others is still unknown.
constexpr uint32_t kCapVertex = 1U << 31;

class LimitedBuffers final : public MeshTarget {
 public:
  LimitedBuffers(const Memory& memory, uint64_t limit) : buffers_(memory), limit_(limit) {}

  MeshSpan reserve(MeshSize size) override {
    const MeshSize held = buffers_.reserve({}).size;
    if (held.holds(size)) return buffers_.reserve(size);
    const MeshSize needed{greater(size.vertices, held.vertices), greater(size.triangles, held.triangles)};
    if (needed.bytes() > limit_) {
      throw TooLarge(
          "one layer's surface does not fit in the memory allowed; raise --memory-limit, or try --crop or --bin");
    }
    const MeshSize generous{with_headroom(needed.vertices), with_headroom(needed.triangles)};
    return buffers_.reserve(generous.bytes() <= limit_ ? generous : needed);
  }

 private:
  MeshBuffers buffers_;
  uint64_t limit_;
};

/// The first number from `begin` to `end` for which `is_before` fails.
template <class IsBefore>
uint64_t first_not(uint64_t begin, uint64_t end, IsBefore is_before) {
  while (begin < end) {
    const uint64_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

class Stitcher {
 public:
  Stitcher(Backend& backend, const SurfaceRequest& request, Box box, uint64_t mesh_budget,
           const std::function<void(const MeshSpan&)>& take)
      : backend_(backend), request_(request), box_(box), take_(take), mesh_(backend.memory(), mesh_budget) {
    request_.strategy = kOrderedStrategy;
    request_.index = nullptr;
  }

  /// Adds the cells between layers `low` and `high`, from a slab that starts at layer `first`.
  void add(const VolumeView& slab, int first, int low, int high) {
    Box box = box_;
    box.low.z = std::max(low - 1, box_.low.z) - first;
    box.high.z = std::min(high + 1, box_.high.z) - first;
    request_.crop = box;
    request_.offset.z = first;
    SurfaceReport report;
    try {
      report = backend_.extract(slab, request_, mesh_);
    } catch (const TooLarge&) {
      if (high - low == 1) throw;
      add(slab, first, low, (low + high) / 2);
      return add(slab, first, (low + high) / 2, high);
    }
    total_.milliseconds.classify += report.milliseconds.classify;
    total_.milliseconds.select += report.milliseconds.select;
    total_.milliseconds.emit += report.milliseconds.emit;
    total_.scratch_bytes = std::max(total_.scratch_bytes, report.scratch_bytes);
    const uint64_t layer_cells = divide_up<uint64_t>(slab.extent.x, 32) * 32 * slab.extent.y;
    const auto cells_before = [&](int z) {
      return first_not(0, report.active_cells, [&](uint64_t i) {
        return backend_.download(report.cells + i, 1)[0] < (z - first) * layer_cells;
      });
    };
    total_.active_cells += cells_before(high) - cells_before(low);
    keep(on_host(report.size), report, low == box_.low.z ? -INFINITY : static_cast<float>(low),
         high == box_.high.z ? INFINITY : static_cast<float>(high));
  }

  SurfaceReport finish() {
    for (uint32_t& index : cap_indices_) {
      if (index >= kCapVertex) index += static_cast<uint32_t>(total_.size.vertices) - kCapVertex;
    }
    total_.caps = {cap_vertices_.size(), cap_indices_.size() / 3};
    pass_on({cap_vertices_.data(), cap_indices_.data(), total_.caps});
    return total_;
  }

 private:
  MeshSpan on_host(MeshSize size) {
    const MeshSpan resident = mesh_.reserve({});
    if (!backend_.on_gpu()) return resident;
    const MeshSpan host = staging_.reserve(resident.size);
    backend_.start_copy(host.vertices, resident.vertices, size.vertices * sizeof(Vertex));
    backend_.copy(host.indices, resident.indices, size.triangles * 3 * sizeof(uint32_t));
    return host;
  }

  void keep(const MeshSpan& mesh, const SurfaceReport& report, float low, float high) {
    const MeshSize own{report.size.vertices - report.caps.vertices, report.size.triangles - report.caps.triangles};
    const auto vertices = [&](uint64_t begin, uint64_t end) {
      const auto before = [&](float z) {
        return first_not(begin, end, [&](uint64_t i) { return mesh.vertices[i].position.z < z; });
      };
      return std::pair(before(low), before(high));
    };
    // Some corner of every triangle lies above the floor of its layer.
    const auto triangles = [&](uint64_t begin, uint64_t end) {
      const auto top = [&](uint64_t i) {
        const auto z = [&](int corner) { return mesh.vertices[mesh.indices[3 * i + corner]].position.z; };
        return std::max({z(0), z(1), z(2)});
      };
      const auto before = [&](float z) { return first_not(begin, end, [&](uint64_t i) { return top(i) <= z; }); };
      return std::pair(mesh.indices + 3 * before(low), mesh.indices + 3 * before(high));
    };
    const auto [first_vertex, end_vertex] = vertices(0, own.vertices);
    const auto [first_cap_vertex, end_cap_vertex] = vertices(own.vertices, report.size.vertices);
    const auto [first_index, end_index] = triangles(0, own.triangles);
    const auto [first_cap_index, end_cap_index] = triangles(own.triangles, report.size.triangles);

    const auto shift = static_cast<uint32_t>(total_.size.vertices - first_vertex);
    const auto cap_shift = static_cast<uint32_t>(kCapVertex + cap_vertices_.size() - first_cap_vertex);
    for (const uint32_t* index = first_cap_index; index != end_cap_index; ++index) {
      cap_indices_.push_back(*index + (*index < own.vertices ? shift : cap_shift));
    }
    cap_vertices_.insert(cap_vertices_.end(), mesh.vertices + first_cap_vertex, mesh.vertices + end_cap_vertex);
    for (uint32_t* index = first_index; index != end_index; ++index) *index += shift;
    pass_on({mesh.vertices + first_vertex,
             first_index,
             {end_vertex - first_vertex, static_cast<uint64_t>(end_index - first_index) / 3}});
  }

  void pass_on(const MeshSpan& part) {
    total_.size = total_.size + part.size;
    surface::require_addressable(total_.size);
    take_(part);
  }

  Backend& backend_;
  SurfaceRequest request_;
  Box box_;
  const std::function<void(const MeshSpan&)>& take_;
  LimitedBuffers mesh_;
  MeshBuffers staging_{backend_.staging_memory()};
  std::vector<Vertex> cap_vertices_;
  std::vector<uint32_t> cap_indices_;
  SurfaceReport total_;
};

}  // namespace

SlabSource slabs_of(const VolumeView& volume) {
  const size_t layer = sample_count({volume.extent.x, volume.extent.y, 1}) * size_of(volume.type);
  return {volume.extent, size_of(volume.type), [=](int first, int last, Buffer&) {
            VolumeView slab = volume;
            slab.samples = static_cast<const std::byte*>(volume.samples) + first * layer;
            slab.extent.z = last - first + 1;
            return slab;
          }};
}

SurfaceReport extract_in_slabs(Backend& backend, const SlabSource& source, const SurfaceRequest& request,
                               uint64_t budget, Progress& progress, const std::function<void(const MeshSpan&)>& take) {
  const Box box = request.box(source.extent);
  if (!box.has_cells()) return {};
  // Half goes to two slabs and the bit plane; a third to the mesh; the rest to the list of cells, and the caps' table.
  const uint64_t layer_bytes = sample_count({source.extent.x, source.extent.y, 1}) * source.sample_bytes;
  const uint64_t plane_bytes = 8 * sample_count({divide_up(source.extent.x, 32), source.extent.y, 1});
  const uint64_t layers = std::min<uint64_t>(budget / 2 / (2 * layer_bytes + plane_bytes),
                                             std::min(source.extent.z, kMaxDepth) + 2 * kHalo + 1);
  if (layers < 2 * kHalo + 2) {
    throw TooLarge("the memory allowed holds too few layers of this volume; raise --memory-limit to " +
                   describe_bytes(2 * (2 * kHalo + 3) * (2 * layer_bytes + plane_bytes)) + ", or try --crop or --bin");
  }
  const int depth = static_cast<int>(layers) - 2 * kHalo - 1;

  const uint64_t slab_bytes = backend.on_gpu() ? layers * layer_bytes : 0;
  Buffer slabs[2] = {Buffer(slab_bytes, backend.memory()), Buffer(slab_bytes, backend.memory())};
  const std::unique_ptr<Backend> sender = backend.sibling();
  const auto first_layer = [](int low) { return std::max(low - kHalo, 0); };
  const auto fetch = [&](int low, Buffer& into) {
    return std::async(std::launch::async, [&, low, into = &into] {
      Buffer owner;
      if (!sender->on_gpu()) into->clear();
      VolumeView slab = source.read(first_layer(low), std::min(low + depth + kHalo, source.extent.z - 1),
                                    sender->on_gpu() ? owner : *into);
      if (sender->on_gpu()) {
        sender->copy(into->data(), slab.samples, slab.bytes());
        slab.samples = into->data();
      }
      return slab;
    });
  };

  Stitcher stitcher(backend, request, box, budget / 3, take);
  std::future<VolumeView> next = fetch(box.low.z, slabs[0]);
  for (int low = box.low.z, turn = 1; low < box.high.z; low += depth, turn ^= 1) {
    const VolumeView slab = next.get();
    progress.report(static_cast<double>(low - box.low.z) / (box.high.z - box.low.z));
    if (low + depth < box.high.z) next = fetch(low + depth, slabs[turn]);
    stitcher.add(slab, first_layer(low), low, std::min(low + depth, box.high.z));
  }
  return stitcher.finish();
}

}  // namespace inkvis
