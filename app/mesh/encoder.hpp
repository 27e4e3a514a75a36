// Encodes a mesh's vertices and triangles on all cores, while the file is written in order.
#pragma once

#include <functional>

#include "mesh/mesh_file.hpp"
#include "mesh/world_mesh.hpp"

namespace inkvis {

/// &MeshSize::vertices or &MeshSize::triangles.
using ItemKind = uint64_t MeshSize::*;

class Encoder {
 public:
  Encoder(const WorldMesh& mesh, MeshFile& output, Progress& progress)
      : file(output), mesh_(mesh), progress_(progress) {}

  /// Writes `count` items of a kind from `first` on; or, of a share, all its own. `encode(item, out)` writes an item's
  /// bytes, and returns where they end. Unless it `is_text`, all items have as many.
  template <class Encode>
  void items(ItemKind kind, uint64_t first, uint64_t count, size_t max_bytes_each, Encode encode) {
    write_runs(kind, first, count, max_bytes_each, [&](uint64_t item, uint64_t end, char* out) {
      for (; item < end; ++item) out = encode(item, out);
      return out;
    });
  }
  template <class Encode>
  void vertices(size_t max_bytes_each, Encode encode) {
    items(&MeshSize::vertices, 0, mesh_.size().vertices, max_bytes_each, encode);
  }
  template <class Encode>
  void triangles(size_t max_bytes_each, Encode encode) {
    items(&MeshSize::triangles, 0, mesh_.size().triangles, max_bytes_each, encode);
  }

  MeshFile& file;
  bool is_text = false;
  /// Warnings for the user.
  std::vector<std::string> notes;

 private:
  using EncodeRun = std::function<char*(uint64_t first, uint64_t end, char* out)>;

  void write_runs(ItemKind kind, uint64_t first, uint64_t count, size_t max_bytes_each, const EncodeRun& encode);
  /// Hands the bytes to `take` in order.
  void in_chunks(uint64_t first, uint64_t count, size_t max_bytes_each, const EncodeRun& encode,
                 const std::function<void(std::string_view)>& take);

  const WorldMesh& mesh_;
  Progress& progress_;
};

}  // namespace inkvis
