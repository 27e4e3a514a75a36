// The walls between the labels of a map, each stored once.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/progress.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

class SlabFeed;
struct Slab;

/// To kernels, a label is a number from 1 up to this, and 0 is the background. A map's samples are unsigned.
inline constexpr uint32_t kMostLabels = (1U << 23) - 1;
inline constexpr int kLabelSmoothing = 10;

/// A label's side of a triangle.
struct WallSide {
  uint32_t label : 23;
  /// Three bits for each corner, saying which copy of the vertex the label's surface has there.
  uint32_t sheets : 9;

  INKVIS_HD uint32_t sheet(int corner) const { return sheets >> 3 * corner & 7; }
};

/// The triangle faces away from the first label, and toward the second.
struct alignas(8) WallSides {
  WallSide sides[2];
};

/// What a vertex of the walls has in place of a normal.
struct WallVertex {
  uint32_t sheets : 4;
  /// A bit for each axis on which it lies in a face of the box.
  uint32_t pins : 28;

  INKVIS_HD static WallVertex of(const Vertex& vertex) { return {vertex.normal & 15, vertex.normal >> 4}; }
  INKVIS_HD uint32_t packed() const { return sheets | pins << 4U; }
};

struct WallSpan {
  MeshSpan mesh;
  WallSides* sides;
};

/// In a device's memory. Extraction keeps room that they have already.
struct Walls {
  explicit Walls(const Memory& memory) : buffers(memory), sides(memory) {}

  /// Growing drops the contents. Throws TooLarge.
  WallSpan resize(MeshSize wanted) {
    buffers.reserve(wanted);
    sides.reserve_for<WallSides>(wanted.triangles);
    size = wanted;
    return span();
  }
  WallSpan span() const { return {buffers.span(size), sides.as<WallSides>()}; }

  MeshBuffers buffers;
  Buffer sides;
  MeshSize size;
};

struct WallRequest {
  /// No sample is above it.
  uint32_t highest = 0;
  /// Within the map. All beyond it is background.
  Box box;
  /// In steps. With 0, the walls are the voxels' faces.
  int smoothing = kLabelSmoothing;
  /// Only the tables of uneven axes matter.
  Geometry geometry;
};

/// A surface net in host memory, on its way from the slabs of a map to its walls.
struct GatheredNet {
  /// For each parity, a part from each slab.
  std::vector<Buffer> nodes[2], sites[2];
  uint64_t counts[2] = {};
};

/// Extracts all labels in one pass: two triangles for each pair of unequal voxels that share a face. The bytes are the
/// same on both back ends, streamed or not. It owns its scratch between calls. All members throw TooLarge or Cancelled.
class WallExtractor {
 public:
  explicit WallExtractor(Device& device);
  ~WallExtractor();

  /// `map` is in the device's memory. It returns when the walls are there.
  void extract(const VolumeView& map, const WallRequest& request, Walls& walls, Progress& progress);
  /// The two halves of that for a map which is not. The second may run on another device than the feed's. The first
  /// `also` shows each slab to the caller.
  static GatheredNet gather(SlabFeed& feed, const WallRequest& request, Progress& progress,
                            const std::function<void(const Slab&)>& also = nullptr);
  void extract(const GatheredNet& net, const WallRequest& request, Walls& walls, Progress& progress);

  /// What it holds for the cells, and for the net's adjacency.
  uint64_t scratch_bytes() const;
  uint64_t adjacency_bytes() const;
  /// How many labels were off their volumes after the last smoothing, and so had to be restored.
  uint32_t restored_labels() const;

 private:
  class Chain;
  std::unique_ptr<Chain> chain_;
};

/// One set of walls from several, as for the planes of a segmentation whose segments overlap.
Walls joined(Device& device, std::vector<Walls> parts);

}  // namespace inkvis
