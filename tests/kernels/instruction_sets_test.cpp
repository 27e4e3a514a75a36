// The CPU's emit stage on the instruction sets that this processor would not choose.
#include <hwy/targets.h>

#include "inkvis/lab/verify.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

TEST(InstructionSets, AllEmitTheSameMesh) {
  const auto cpu = make_cpu_backend();
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (size_t type = 0; type < std::size(kSampleTypeNames); ++type) {
    const TestVolume volume = noise_volume(*cpu, {70, 9, 8}, static_cast<SampleType>(type), 3);
    std::vector<uint64_t> prints;
    int64_t disabled = 0;
    for (const int64_t target : targets) {
      hwy::DisableTargets(std::exchange(disabled, disabled | target));
      MeshBuffers mesh;
      const MeshSize size = cpu->extract(volume.view, {.level = 50}, mesh).size;
      EXPECT_GT(size.triangles, 1000);
      prints.push_back(fingerprint(*cpu, mesh.span(size)));
      EXPECT_EQ(prints.back(), prints.front()) << hwy::TargetName(target) << ", " << kSampleTypeNames[type];
    }
    hwy::DisableTargets(0);
  }
}

}  // namespace
}  // namespace inkvis::test
