// Fan in lanes, and the terms that are made of its gains.
// It follows hwy/highway.h, and is read again for each instruction set.
#if defined(INKVIS_LABELS_CPU_FANS) == defined(HWY_TARGET_TOGGLE)
#ifdef INKVIS_LABELS_CPU_FANS
#undef INKVIS_LABELS_CPU_FANS
#else
#define INKVIS_LABELS_CPU_FANS
#endif

#include "inkvis/labels/batches.hpp"
#include "inkvis/labels/cpu/lanes.hpp"
#include "inkvis/labels/tally.hpp"

HWY_BEFORE_NAMESPACE();
namespace inkvis::labelling::HWY_NAMESPACE {

struct RoughGains {
  Ints values;

  HWY_INLINE static RoughGains product(Ints a, Ints b) { return {a * b}; }
  HWY_INLINE RoughGains plus(RoughGains other) const { return {values + other.values}; }
  HWY_INLINE RoughGains minus(RoughGains other) const { return {values - other.values}; }
  HWY_INLINE RoughGains plus_at(Ints corners, int corner, RoughGains other) const {
    return {add_if(has_bit(corners, corner), values, other.values)};
  }
};

/// With 64 bits each, those of the even lanes fill one vector, and those of the odd lanes another.
struct FineGains {
#if HWY_TARGET == HWY_SCALAR  // Its one lane is even.
  using LongTag = hn::Rebind<int64_t, Tag>;
  HWY_INLINE static auto in_pairs(Ints values) { return hn::PromoteTo(LongTag(), values); }
  HWY_INLINE static Ints odd_of(Ints /*values*/) { return ints(0); }
  HWY_INLINE Ints low() const { return ints(hn::GetLane(even)); }
  HWY_INLINE Ints high() const { return ints(hn::GetLane(even) >> 32); }
#else
  using LongTag = hn::Repartition<int64_t, Tag>;
  HWY_INLINE static auto in_pairs(Ints values) { return hn::BitCast(LongTag(), values); }
  /// Moves the odd lanes to the even ones.
  HWY_INLINE static Ints odd_of(Ints values) { return hn::DupOdd(values); }
  HWY_INLINE Ints low() const { return hn::OddEven(hn::DupEven(hn::BitCast(Tag(), odd)), hn::BitCast(Tag(), even)); }
  HWY_INLINE Ints high() const { return hn::OddEven(hn::BitCast(Tag(), odd), odd_of(hn::BitCast(Tag(), even))); }
#endif
  hn::Vec<LongTag> even, odd;

  HWY_INLINE static FineGains product(Ints a, Ints b) { return {hn::MulEven(a, b), hn::MulEven(odd_of(a), odd_of(b))}; }
  HWY_INLINE FineGains plus(FineGains other) const { return {even + other.even, odd + other.odd}; }
  HWY_INLINE FineGains minus(FineGains other) const { return {even - other.even, odd - other.odd}; }
  HWY_INLINE FineGains plus_at(Ints corners, int corner, FineGains other) const {
    const auto has = [&](int bit) { return hn::TestBit(in_pairs(corners), hn::Set(LongTag(), int64_t{1} << bit)); };
    return {add_if(has(corner), even, other.even), add_if(has(32 + corner), odd, other.odd)};
  }
};

/// As EvenFans::round and Fan::add_gains.
template <int kUnits, class Gains, class StatesAcross>
HWY_INLINE void add_gains(Ints columns, const States& own, StatesAcross states_across, Gains (&by_corner)[8]) {
  const auto place_of = [](const States& states) {
    constexpr uint32_t kUnit = Site::kVoxel / kUnits;
    constexpr int kDropped = std::countr_zero(kUnit), kKept = 16 - kDropped;
    const Ints xy = states[0] + ints(kUnit / 2 * 0x10001), z = states[1] + ints(kUnit / 2);
    return std::array{field(xy, kDropped, kKept), field(xy, 16 + kDropped, kKept), field(z, kDropped, kKept)};
  };
  const auto length = [](int face) { return face % 2 == 0 ? -kUnits : kUnits; };
  const auto here = place_of(own);
  std::array<Ints, 3> ways[kCellFaces];
  INKVIS_UNROLL
  for (int face = 0; face < kCellFaces; ++face) {
    ways[face] = place_of(states_across(face));
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      ways[face][axis] = ways[face][axis] - here[axis] + ints(axis == face / 2 ? length(face) : 0);
  }
  const Ints thrice_at_rest = columns * ints(3 * kUnits),
             thrice_x = thrice_at_rest + (here[0] - ints(kUnits)) * ints(3);
  INKVIS_UNROLL
  for (int edge = 0; edge < kCellEdges; ++edge) {
    const int first = first_face_of(edge), second = second_face_of(edge);
    const auto &a = ways[first], &b = ways[second];
    Gains gain = Gains::product(thrice_x + a[0] + b[0], a[1] * b[2] - a[2] * b[1]);
    if (edge < 4) gain = gain.minus(Gains::product(thrice_at_rest, ints(length(first) * length(second))));
    Gains &ahead = by_corner[turns_back(edge) ? high_corner_of(edge) : low_corner_of(edge)],
          &behind = by_corner[turns_back(edge) ? low_corner_of(edge) : high_corner_of(edge)];
    ahead = ahead.plus(gain), behind = behind.minus(gain);
  }
}

/// A part of each of a vector's nodes.
struct PartLanes {
  Ints shapes, columns, corners;

  /// The column times its walls that face up x less those that face down, at the corners below `end`.
  HWY_INLINE Ints facing(int end) const {
    Ints sum = ints(0);
    INKVIS_UNROLL
    for (int corner = 0; corner < end; ++corner)
      sum = add_if(has_bit(corners, corner), sum, corner % 2 == 0 ? columns : hn::Neg(columns));
    return sum;
  }
};

// These two fill a TermBatch. `put(list, words)` writes something of each part at its entry.

struct RoughTerms {
  static constexpr int kUnits = RoughFans::kUnits;
  using Gains = RoughGains;

  /// As Tally::term.
  template <class Put>
  HWY_INLINE void write(const PartLanes& part, Gains gains, TermBatch& out, Put put) const {
    const Mask is_counted = hn::Not(hn::Or(are_junctions(part.shapes), has_any(part.shapes, 7 << NodeShape::kPinsAt)));
    const Ints voxels = part.facing(4),
               twelfths = hn::ShiftRight<std::countr_zero(Tally::kTwelfth)>(gains.values + ints(Tally::kTwelfth / 2));
    put(out.terms, voxels, add_if(is_counted, hn::ShiftLeft<16>(twelfths) + hn::BroadcastSignBit(voxels), ints(1)));
  }
};

struct FineTerms {
  static constexpr int kUnits = FineFans::kUnits;
  using Gains = FineGains;
  Also also;

  template <class Put>
  HWY_INLINE void write(const PartLanes& part, Gains gains, TermBatch& out, Put put) const {
    put(out.terms, gains.low(), gains.high());
    if (also == Also::at_rest) put(out.also, part.facing(8));
    if (also != Also::stiffness) return;
    const auto [x, y, z] = voxel_normals(part.corners, part.shapes);
    put(out.also, x * x + y * y + z * z);
  }
};

}  // namespace inkvis::labelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
