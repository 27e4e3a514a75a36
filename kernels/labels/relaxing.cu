// A step moves the nodes of one parity toward the mean of their neighbours, which is red-black over-relaxation. That
// alone would shrink thin parts. So each node also has a pressure along its voxel normal, which at first holds it
// still, and which spreads with the steps: on a staircase it cancels, and on a rod or a speck it stays.
#include "inkvis/labels/relaxing.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/labels/relax_step.hpp"

namespace inkvis::labelling {
namespace {

#ifdef __CUDACC__
struct RelaxNode : RelaxStep {
  static constexpr int kBlocks = 12;

  __device__ void operator()(uint64_t number) const {
    const Node node = nodes[number];
    const uint64_t sum = sum_for(node);
    const Inputs in = inputs_of(number);
    const auto mean = [&](int i) { return static_cast<float>(Site::lane(sum, i)) * in.share + in.pull.at[i]; };
    uint64_t state = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float before = static_cast<float>(Site::lane(in.state, i)) - Site::kVoxel;
      state |= Site::as_lane((mean(i) + in.bearing.at[i] * mean(3) - before) * weight + before, in.limit.at[i], i);
    }
    sites[number].state = state;
  }
};
#endif

void take_step(Device& device, const RelaxStep& step, uint64_t count) {
#ifdef __CUDACC__
  if (cuda::Queue* queue = device.queue()) return for_each(*queue, "labels: relax", count, RelaxNode{step});
#endif
  relax_on_host(device, step, count);
}

}  // namespace

void relax(Device& device, const NetView& net, int steps, Progress& progress) {
  // Without the first, what differs between the parities would turn into a drift of both. The second spreads things
  // two thirds faster than a plain step, but leaves a ripple, which the last step takes out.
  constexpr float kFirstWeight = 0.5F, kQuickWeight = 1.25F;
  steps += steps % 2;
  for (int step = 0; step < steps; ++step) {
    progress.report(static_cast<double>(step) / steps);
    const uint64_t first = step % 2 == 0 ? 0 : net.evens;
    const float weight = step == 0 ? kFirstWeight : step < steps - 1 ? kQuickWeight : 1;
    take_step(device, {net.nodes + first, net.sites + first, net.sites + net.first_beside(first), net.tables, weight},
              step % 2 == 0 ? net.evens : net.odds);
  }
}

}  // namespace inkvis::labelling
