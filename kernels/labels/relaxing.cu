// A step moves the nodes of one parity toward the mean of their neighbours, which is red-black over-relaxation. That
// alone would shrink thin parts. So each node also has a pressure along its voxel normal, which at first holds it
// still, and which spreads with the steps: on a staircase it cancels, and on a rod or a speck it stays.
#include "inkvis/labels/relaxing.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/labels/steering.hpp"

namespace inkvis::labelling {
namespace {

#ifdef __CUDACC__
struct RelaxNode : RelaxStep {
  static constexpr int kBlocks = 12;

  __device__ void operator()(uint64_t number) const {
    const Node node = nodes[number];
    move(number, node, sum_for(node));
  }
};
#endif

void take_step(Device& device, const RelaxStep& step, uint64_t count) {
#ifdef __CUDACC__
  if (cuda::Queue* queue = device.queue()) return for_each(*queue, "labels: relax", count, RelaxNode{step});
#endif
  device.parallel_for(count, [&](uint64_t begin, uint64_t end) { relax_on_host(step, begin, end); });
}

}  // namespace

bool relax(Device& device, const NetView& net, const WallRequest& request, LabelTables& tables, Progress& progress) {
  // Without the first, what differs between the parities would turn into a drift of both. The second spreads things
  // two thirds faster than a plain step, but leaves a ripple, which the last step takes out.
  constexpr float kFirstWeight = 0.5F, kQuickWeight = 1.25F;
  const int steps = request.smoothing + request.smoothing % 2;
  const float* pressures = nullptr;
  for (int number = 0; number < steps; ++number) {
    progress.report(static_cast<double>(number) / steps);
    const uint64_t first = number % 2 == 0 ? 0 : net.evens;
    const float weight = number == 0 ? kFirstWeight : number < steps - 1 ? kQuickWeight : 1;
    const RelaxStep step{net.nodes + first, net.sites + first, net.sites + net.first_beside(first), net.tables, weight,
                         pressures};
    if (number == steps - 3 && is_worth_steering(net, request)) {
      pressures = step_and_steer(device, net, step, request.highest, tables);
    } else {
      take_step(device, step, number % 2 == 0 ? net.evens : net.odds);
    }
  }
  // Steering counts in 32 bits.
  return pressures != nullptr && sample_count(request.box.extent()) <= UINT32_MAX;
}

}  // namespace inkvis::labelling
