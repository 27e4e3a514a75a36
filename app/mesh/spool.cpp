#include "mesh/spool.hpp"

#include <sys/mman.h>

#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

size_t vertex_bytes(MeshSize size) { return MeshSize{size.vertices, 0}.bytes(); }
size_t index_bytes(MeshSize size) { return MeshSize{0, size.triangles}.bytes(); }

void* map_file(const OutputFile& file, size_t bytes) {
  if (bytes == 0) return nullptr;
  void* data = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (data == MAP_FAILED)
    throw TooLarge("the mesh cannot be read back from disk; write it to a regular file, or crop or bin the volume");
  return data;
}

}  // namespace

MeshSpool::~MeshSpool() {
  if (mesh_.vertices != nullptr) munmap(mesh_.vertices, vertex_bytes(mesh_.size));
  if (mesh_.indices != nullptr) munmap(mesh_.indices, index_bytes(mesh_.size));
}

void MeshSpool::append(const MeshSpan& part) {
  vertices_.write(part.vertices, vertex_bytes(part.size));
  indices_.write(part.indices, index_bytes(part.size));
  mesh_.size = mesh_.size + part.size;
}

MeshSpan MeshSpool::map() {
  mesh_.vertices = static_cast<Vertex*>(map_file(vertices_, vertex_bytes(mesh_.size)));
  mesh_.indices = static_cast<uint32_t*>(map_file(indices_, index_bytes(mesh_.size)));
  return mesh_;
}

void MeshSpool::let_go() const {
  if (mesh_.vertices != nullptr) madvise(mesh_.vertices, vertex_bytes(mesh_.size), MADV_DONTNEED);
  if (mesh_.indices != nullptr) madvise(mesh_.indices, index_bytes(mesh_.size), MADV_DONTNEED);
}

}  // namespace inkvis
