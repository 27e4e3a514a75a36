#include "bench/grains.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis::bench {
namespace {

struct GrainVoxel {
  Grains grains;
  void* samples;

  /// From -1 to 1, with a period of 1. Unlike a sine, it is the same on both back ends.
  INKVIS_HD static float wave(float x) {
    const float within = 2 * (x - std::floor(x)) - 1;
    return 4 * within * (1 - std::fabs(within));
  }

  INKVIS_HD void operator()(uint64_t voxel) const {
    // In cells of the lattice. They give 2,548 grains in 512 cubed voxels 24 million faces.
    constexpr float kHeight = 0.21F, kWaves = 1.3F;
    const Extent lattice = grains.lattice;
    Float3 point = position_of(voxel, {grains.side, grains.side, grains.side}).as<float>() * lattice.as<float>() /
                   static_cast<float>(grains.side);
    point = point + Float3{wave(point.y * kWaves), wave(point.z * kWaves), wave(point.x * kWaves)} * kHeight;
    const Int3 last = lattice - Int3{1, 1, 1}, home = lesser(greater(point, Float3{}).as<int>(), last);
    float nearest = INFINITY;
    Int3 owner;
    for (int i = 0; i < 27; ++i) {
      const Int3 cell = lesser(greater(home + Int3{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}, Int3{}), last);
      const uint64_t bits = scramble(cell.x + 1000 * (cell.y + 1000 * uint64_t{1} * cell.z) + 1);
      const Float3 way =
          cell.as<float>() + Vec3<uint64_t>{bits & 255, bits >> 8 & 255, bits >> 16 & 255}.as<float>() / 256 - point;
      if (dot(way, way) < nearest) nearest = dot(way, way), owner = cell;
    }
    const Int3 kinds = lesser(lattice, Int3{grains.period, grains.period, grains.period});
    const int label = 1 + owner.x % kinds.x + kinds.x * (owner.y % kinds.y + kinds.y * (owner.z % kinds.z));
    if (grains.type == SampleType::uint16) static_cast<uint16_t*>(samples)[voxel] = static_cast<uint16_t>(label);
    if (grains.type == SampleType::uint32) static_cast<uint32_t*>(samples)[voxel] = label;
  }
};

}  // namespace

Buffer make_grains(Device& device, const Grains& grains) {
  const uint64_t voxels = sample_count({grains.side, grains.side, grains.side});
  Buffer samples(voxels * size_of(grains.type), device.memory());
  for_each(device, "grains", voxels, GrainVoxel{grains, samples.data()});
  device.wait();
  return samples;
}

}  // namespace inkvis::bench
