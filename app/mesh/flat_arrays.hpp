// What the writers share.
#pragma once

#include "mesh/world_mesh.hpp"

namespace inkvis {

inline constexpr const char* kMergeWarning =
    "The mesh lies so far from the origin that this format's float32 may merge vertices; .ply, .obj and .vtp keep them "
    "apart.";

inline std::string title_of(const WorldMesh& mesh) {
  return mesh.space_tag().empty() ? "inkvis" : "inkvis " + mesh.space_tag();
}

/// One flat array of a format that lists its arrays first.
struct FlatArray {
  uint64_t count;
  size_t bytes_each;
  std::function<char*(uint64_t, char*)> encode;

  uint64_t bytes() const { return count * bytes_each; }
};

inline FlatArray normals_of(const WorldMesh& mesh) {
  return {mesh.size().vertices, 12, [&](uint64_t i, char* out) { return put(out, mesh.normal(i)); }};
}

inline FlatArray triangles_of(const WorldMesh& mesh) {
  return {mesh.size().triangles, 12, [&](uint64_t i, char* out) { return put(out, mesh.triangle(i)); }};
}

}  // namespace inkvis
