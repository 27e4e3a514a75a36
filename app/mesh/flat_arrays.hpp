// What the writers share.
#pragma once

#include "mesh/encoder.hpp"

namespace inkvis {

inline constexpr const char* kMergeWarning =
    "The mesh lies so far from the origin that this format's float32 may merge vertices; .ply, .obj and .vtp keep them "
    "apart.";

inline std::string title_of(const WorldMesh& mesh) {
  return mesh.space_tag().empty() ? "inkvis" : "inkvis " + mesh.space_tag();
}

/// One flat array of a format that lists its arrays first.
struct FlatArray {
  ItemKind kind;
  uint64_t count;
  size_t bytes_each;
  std::function<char*(uint64_t, char*)> encode;

  uint64_t bytes() const { return count * bytes_each; }
  void write(Encoder& encoder) const { encoder.items(kind, 0, count, bytes_each, encode); }
};

inline FlatArray for_vertices(const WorldMesh& mesh, size_t bytes_each, std::function<char*(uint64_t, char*)> encode) {
  return {&MeshSize::vertices, mesh.size().vertices, bytes_each, std::move(encode)};
}

inline FlatArray for_triangles(const WorldMesh& mesh, size_t bytes_each, std::function<char*(uint64_t, char*)> encode) {
  return {&MeshSize::triangles, mesh.size().triangles, bytes_each, std::move(encode)};
}

inline FlatArray normals_of(const WorldMesh& mesh) {
  return for_vertices(mesh, 12, [&](uint64_t i, char* out) { return put(out, mesh.normal(i)); });
}

inline FlatArray triangles_of(const WorldMesh& mesh) {
  return for_triangles(mesh, 12, [&](uint64_t i, char* out) { return put(out, mesh.written_triangle(i)); });
}

}  // namespace inkvis
