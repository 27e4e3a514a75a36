// Which label's shell a plane cuts at each pixel. Only .cu files may include this.
#pragma once

#include "inkvis/analysis/placement.hpp"
#include "inkvis/labels/sections.hpp"

namespace inkvis::labelling {

/// The sum of the terms of the labels that enclose a point, or minus that.
struct Enclosing {
  uint64_t sum;

  /// The upper half tells one label's term from the sum of several.
  INKVIS_HD static uint64_t term(uint32_t label) { return label | scramble(label) << 32; }

  /// 0 unless there is exactly one.
  INKVIS_HD uint32_t only_label(uint32_t highest) const {
    const uint64_t positive = static_cast<int32_t>(sum) < 0 ? 0 - sum : sum;
    const auto label = static_cast<uint32_t>(positive);
    return label <= highest && term(label) == positive ? label : 0;
  }
};

/// Enqueues one for each of the film's pixels, in the device's temporary memory. Positions count from the grid's
/// origin, and only the labels that have `colours` count.
const Enclosing* cut_shells(Device& device, const Shells& shells, const uint32_t* colours, const Placement& placement,
                            const RayCamera& camera, const ClipPlane& plane, const Film& film);

}  // namespace inkvis::labelling
