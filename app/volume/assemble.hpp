// Reads the selected samples of any source, on all cores, with little memory beyond the result's.
#pragma once

#include "volume/subset.hpp"

namespace inkvis::io {

/// Where each layer of a subset goes. Any thread may ask.
using Layers = std::function<std::byte*(int z)>;

/// Keeps its readers between calls, so that a compressed source is unpacked once while the layers asked for rise.
class Assembler {
 public:
  /// All three must outlive it.
  Assembler(const RowSource& source, const Subset& subset, Progress& progress);
  ~Assembler();

  /// Writes `count` layers of the subset, from `first`. Reading the last layer also checks what follows it.
  void read(int first, int count, const Layers& layers);
  /// Whether a 64-bit integer that has been read so far was rounded.
  bool has_rounded() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace inkvis::io
