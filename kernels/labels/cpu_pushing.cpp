// The CPU's own way to push nodes, with a vector for each.
#include "inkvis/labels/push_step.hpp"
#include "inkvis/labels/sorted_batch.hpp"

namespace inkvis::labelling {
namespace {

struct PushInVectors : PushNode {
  const uint32_t* numbers;

  void run(uint64_t begin, uint64_t end) const {
    const std::span batch(numbers + begin, numbers + end);
    for (const uint32_t number : batch) look_ahead(net.sites + number, 0);
    visit_junctions_last(net, 0, batch, [&](uint32_t number) { move(number); });
  }

  void move(uint64_t number) const {
    using Floats [[gnu::vector_size(16)]] = float;
    using Ints [[gnu::vector_size(16)]] = int32_t;
    using Shorts [[gnu::vector_size(16)]] = uint16_t;
    using Words [[gnu::vector_size(16)]] = uint64_t;
    const Node& node = net.nodes[number];
    Floats push{};
    float furthest = kRetreat;
    const auto feel = [&](uint32_t label, uint32_t corners) {
      const float own = pushes[label];
      const Floats each{own, own, own, own};
      furthest = greater(furthest, own);
      push += reinterpret_bits<Floats>(net.tables->normals[node.pins][corners]) * (each < kRetreat ? each : Floats{});
    };
    feel(node.labels[0], net.for_each_part_but_first(number, node, feel));

    uint64_t& state = net.sites[number].state;
    const Shorts lanes =
        __builtin_shufflevector(reinterpret_cast<Shorts>(Words{state, 0}), Shorts{}, 0, 8, 1, 8, 2, 8, 3, 8);
    const Floats before = __builtin_convertvector(reinterpret_cast<Ints>(lanes) - Site::kVoxel, Floats);
    Floats offset =
        __builtin_convertvector(__builtin_convertvector(before * (kRetreat / furthest), Ints), Floats) + push;
    const Floats most = Floats{} + Site::kMostOffset;
    offset = offset < most ? offset : most;
    offset = offset > -most ? offset : -most;
    const auto whole = reinterpret_cast<Shorts>(__builtin_convertvector(offset + (Site::kVoxel + 0.5F), Ints));
    state = reinterpret_cast<Words>(__builtin_shufflevector(whole, Shorts{}, 0, 2, 4, 8, 8, 8, 8, 8))[0];
  }
};

}  // namespace

void PushNode::run_on(std::span<const uint32_t> numbers) const {
  wide(PushInVectors{*this, numbers.data()}).run(0, numbers.size());
}

}  // namespace inkvis::labelling
