// A mesh that grows on disk, so that it may be larger than memory.
#pragma once

#include "base/output_file.hpp"
#include "inkvis/core/mesh.hpp"

namespace inkvis {

/// Its files never get a name, and vanish with it.
class MeshSpool {
 public:
  /// Uses the file system of `beside`, which errors name.
  explicit MeshSpool(const std::filesystem::path& beside) : vertices_(beside), indices_(beside) {}
  ~MeshSpool();

  void append(const MeshSpan& part);
  MeshSize size() const { return mesh_.size; }
  /// All that was appended, mapped for reading. Call it once.
  MeshSpan map();
  /// What has been read stays in the process's memory until this is called, as readers do after so many bytes.
  void let_go() const;
  static constexpr size_t kResidentBytes = 16 << 20;

 private:
  OutputFile vertices_;
  OutputFile indices_;
  MeshSpan mesh_;
};

}  // namespace inkvis
