// Room for a mesh that may not pass a set size.
#pragma once

#include "inkvis/core/error.hpp"
#include "inkvis/core/mesh.hpp"

namespace inkvis {

class BudgetedBuffers final : public MeshTarget {
 public:
  /// When it grows, it takes `growth` times what is asked for, as far as the budget goes.
  BudgetedBuffers(const Memory& memory, uint64_t budget, double growth = 1)
      : buffers_(memory), budget_(budget), growth_(growth) {}

  MeshSpan reserve(MeshSize size) override {
    if (buffers_.room().size.holds(size)) return buffers_.reserve(size);
    if (size.bytes() > budget_) {
      throw TooLarge(
          "the mesh needs " + describe_bytes(size.bytes()) + ", and " + describe_bytes(budget_) + " is left for it",
          {Shortage::Kind::mesh, size.bytes(), budget_});
    }
    const double factor = lesser(growth_, static_cast<double>(budget_) / static_cast<double>(size.bytes()));
    const auto grown = [&](uint64_t count) { return static_cast<uint64_t>(factor * static_cast<double>(count)); };
    buffers_.clear();
    return buffers_.reserve({grown(size.vertices), grown(size.triangles)});
  }

 private:
  MeshBuffers buffers_;
  uint64_t budget_;
  double growth_;
};

}  // namespace inkvis
