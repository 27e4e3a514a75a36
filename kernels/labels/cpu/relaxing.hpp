// RelaxStep in lanes, for a pass that has the neighbours' states there anyway. Alone, cpu_relaxing.cpp is quicker.
// It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_LABELS_CPU_RELAXING) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_LABELS_CPU_RELAXING
#undef INKVIS_LABELS_CPU_RELAXING
#else
#define INKVIS_LABELS_CPU_RELAXING
#endif

#include "inkvis/labels/cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::labelling::HWY_NAMESPACE {

/// With no pressures by label. It works out what RelaxStep looks up in NetTables.
template <class StatesAcross>
HWY_INLINE States relaxed(Ints shapes, const States& earlier, StatesAcross states_across, float weight) {
  States sums{ints(0), ints(0)};
  Ints followed = ints(0), pulls[3] = {ints(0), ints(0), ints(0)};
  INKVIS_UNROLL
  for (int face = 0; face < kCellFaces; ++face) {
    const Mask follows = has_bit(shapes, NodeShape::kFollowsAt + face);
    const States states = states_across(face);
    sums = {add_if(follows, sums[0], states[0]), add_if(follows, sums[1], states[1])};
    followed = add_if(follows, followed, ints(1));
    pulls[face / 2] = add_if(follows, pulls[face / 2], ints(face % 2 == 0 ? -1 : 1));
  }
  const Floats one = floats(1.0F), voxel = floats(float{Site::kVoxel});
  // Both are 0 for a node that follows none.
  const Floats is_drawn = hn::Min(floats(followed), one), share = is_drawn / hn::Max(floats(followed), one);
  const Floats pressure = floats(lane_of(sums, 3)) * share - is_drawn * voxel;
  const auto normals = voxel_normals(corners_of(shapes), shapes);
  const Floats scale =
      one / floats(hn::Max(hn::Max(hn::Abs(normals[0]), hn::Abs(normals[1])), hn::Max(hn::Abs(normals[2]), ints(1))));

  const auto moved = [&](int number, Floats goal, Mask is_held, float most) {
    const Floats before = floats(lane_of(earlier, number)) - voxel;
    return as_lane((goal - before) * floats(weight) + before,
                   hn::IfThenZeroElse(hn::RebindMask(FloatTag(), is_held), floats(most)));
  };
  const auto along = [&](int axis) {
    const Floats mean = floats(lane_of(sums, axis)) * share + (floats(pulls[axis]) * share - is_drawn) * voxel;
    return moved(axis, mean + floats(normals[axis]) * scale * pressure, has_bit(shapes, NodeShape::kPinsAt + axis),
                 Site::kMostOffset);
  };
  return states_of(along(0), along(1), along(2), moved(3, pressure, are_junctions(shapes), Site::kVoxel));
}

}  // namespace inkvis::labelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
