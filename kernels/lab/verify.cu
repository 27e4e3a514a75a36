#include "inkvis/lab/verify.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/surface/bit_plane.hpp"

namespace inkvis {
namespace {

using surface::kWordBits;

template <class T>
struct FlagWord {
  Samples<T> samples;
  Rescale rescale;
  double level;
  Inside inside;
  surface::BitPlane layout;
  uint32_t* flags;

  /// How many of the four samples at this x round a cell are inside.
  INKVIS_HD int inside_at(Int3 at) const {
    int count = 0;
    for (int row = 0; row < 4; ++row) {
      const double value = rescale.to_value(samples[at + Int3{0, row & 1, row >> 1}]);
      count += (inside == Inside::above ? value >= level : value < level) ? 1 : 0;
    }
    return count;
  }

  INKVIS_HD uint64_t operator()(uint64_t word) const {
    const Box& box = layout.box;
    const Int3 start = layout.word_start(word);
    const int first = greater(start.x, box.low.x);
    const int end = lesser(start.x + kWordBits, box.high.x);
    uint32_t active = 0;
    if (first < end && start.y >= box.low.y && start.y < box.high.y && start.z >= box.low.z && start.z < box.high.z) {
      for (int x = first, near = inside_at({x, start.y, start.z}); x < end; ++x) {
        const int far = inside_at({x + 1, start.y, start.z});
        if (near + far != 0 && near + far != 8) active |= 1U << (x - start.x);
        near = far;
      }
    }
    flags[word] = active;
    return count_bits(active);
  }
};

/// Returns 1 for an entry that is wrong.
struct StrikeCell {
  const uint64_t* cells;
  uint32_t* flags;
  uint64_t words;
  bool ordered;

  INKVIS_HD uint64_t operator()(uint64_t entry) const {
    const uint64_t cell = cells[entry];
    if (cell / kWordBits >= words || (ordered && entry > 0 && cells[entry - 1] >= cell)) return 1;
    const uint32_t bit = 1U << cell % kWordBits;
    return (atomic_and(flags + cell / kWordBits, ~bit) & bit) == 0 ? 1 : 0;
  }
};

struct HashTriangle {
  MeshSpan mesh;

  INKVIS_HD uint64_t operator()(uint64_t triangle) const {
    struct Halves {
      uint64_t low, high;
    };
    uint64_t hash = 0;
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t index = mesh.indices[3 * triangle + corner];
      if (index >= mesh.size.vertices) return scramble(triangle);
      const auto vertex = reinterpret_bits<Halves>(mesh.vertices[index]);
      hash = scramble(scramble(hash ^ vertex.low) ^ vertex.high);
    }
    return hash;
  }
};

}  // namespace

ReferenceCells::ReferenceCells(Device& device, const VolumeView& volume, const SurfaceRequest& request)
    : flags_(device.memory()) {
  const Box box = request.box(volume.extent);
  if (!box.has_cells()) return;
  const surface::BitPlane layout(volume.extent, box);
  auto* flags = flags_.reserve_for<uint32_t>(layout.words);
  count_ = visit_type(volume.type, [&]<class T>(T) {
    return sum_each(device, "reference cells", layout.words,
                    FlagWord<T>{Samples<T>(volume), volume.rescale, request.level, request.inside, layout, flags});
  });
}

bool ReferenceCells::matches(Device& device, const SurfaceReport& report, Ordering ordering) const {
  if (report.active_cells != count_) return false;
  if (report.cells == nullptr) return true;
  const Buffer unseen(flags_.size(), device.memory());
  device.copy(unseen.data(), flags_.data(), flags_.size());
  const StrikeCell strike{report.cells, unseen.as<uint32_t>(), unseen.size() / sizeof(uint32_t),
                          ordering == Ordering::kept};
  return sum_each(device, "check cells", count_, strike) == 0;
}

uint64_t fingerprint(Device& device, const MeshSpan& mesh) {
  return scramble(mesh.size.vertices) + sum_each(device, "fingerprint", mesh.size.triangles, HashTriangle{mesh});
}

}  // namespace inkvis
