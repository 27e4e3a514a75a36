// Where the bytes of a mesh file go, whether one process writes it or several do.
#pragma once

#include <cstdint>
#include <string_view>

namespace inkvis {

/// The file appears only on `commit`. Where several processes write it, all make the same calls, except that within a
/// section each writes its own bytes, which follow those of the processes before it. Throws Error.
class MeshFile {
 public:
  virtual ~MeshFile() = default;

  virtual void write(std::string_view bytes) = 0;
  void write(const void* data, size_t bytes) { write({static_cast<const char*>(data), bytes}); }
  virtual void begin_section(uint64_t /*own_bytes*/) {}
  virtual void end_section() {}
  virtual void commit() = 0;
};

}  // namespace inkvis
