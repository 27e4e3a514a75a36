// Vertices as functions of the samples, and the masks that other libraries' arrays come with.
#include "inkvis/mesh/crossings.hpp"

#include <numeric>

#include "inkvis/analysis/masks.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {
namespace {

constexpr Extent kThinAndThick[] = {{2, 2, 2}, {2, 9, 3}, {33, 2, 4}, {65, 6, 5}};
constexpr double kCrossedLevel = 49.5;

class EdgeCrossings : public OnEachBackend {
 protected:
  struct Placed {
    std::vector<Double3> positions;
    std::vector<int64_t> edges;
    std::vector<float> ranges;
  };

  static Crossings in_index_space(const TestVolume& volume) {
    return {volume.view, kCrossedLevel, Geometry{}.axes, {}, {}};
  }

  Placed placed(const TestVolume& volume) {
    MeshBuffers buffers(device().memory());
    const MeshSpan mesh = buffers.span(backend().extract(volume.view, {.level = kCrossedLevel}, buffers).size);
    const uint64_t count = mesh.size.vertices;
    const Buffer room(count * (sizeof(Double3) + sizeof(int64_t) + sizeof(float)), device().memory());
    auto* edges = reinterpret_cast<int64_t*>(room.as<Double3>() + count);
    auto* ranges = reinterpret_cast<float*>(edges + count);
    place_crossings<double>(device(), mesh, in_index_space(volume), {room.as<Double3>(), edges, ranges});
    return {device().download(room.as<Double3>(), count), device().download(edges, count),
            device().download(ranges, count)};
  }
};
INKVIS_ON_EACH_BACKEND(EdgeCrossings);

Int3 corner_of_cell(Int3 cell, int corner) { return cell + Int3{corner & 1, corner >> 1 & 1, corner >> 2}; }

double widest_range_round(const TestVolume& volume, Int3 from, int axis) {
  double widest = 0;
  for (int back = 0; back < 8; ++back) {
    const Int3 cell = from - corner_of_cell({}, back);
    if (cell[axis] != from[axis] || lesser(greater(cell, Int3{}), volume.view.extent - Int3{2, 2, 2}) != cell) continue;
    std::vector<double> values(8);
    for (int corner = 0; corner < 8; ++corner) values[corner] = volume.at(corner_of_cell(cell, corner));
    widest = std::max(widest, std::ranges::max(values) - std::ranges::min(values));
  }
  return widest;
}

TEST_P(EdgeCrossings, LieWhereTheirEdgesHaveTheLevel) {
  for (size_t i = 0; i < std::size(kSampleTypeNames); ++i) {
    const Extent extent = kThinAndThick[i % std::size(kThinAndThick)];
    const TestVolume volume = noise_volume(device(), extent, type_number(i), 1);
    const auto [positions, edges, ranges] = placed(volume);
    ASSERT_FALSE(edges.empty());
    for (size_t vertex = 0; vertex < edges.size(); ++vertex) {
      const int axis = static_cast<int>(edges[vertex] % 3);
      const Int3 from = position_of(edges[vertex] / 3, extent), step = corner_of_cell({}, 1 << axis);
      const double share = (kCrossedLevel - volume.at(from)) / (volume.at(from + step) - volume.at(from));
      ASSERT_TRUE(share > 0 && share < 1);
      ASSERT_LT(length(positions[vertex] - from.as<double>() - step.as<double>() * share), 1e-12);
      ASSERT_EQ(ranges[vertex], widest_range_round(volume, from, axis));
    }
  }
}

TEST_P(EdgeCrossings, MoveAsTheirGradientSays) {
  constexpr Extent kExtent{7, 6, 5};
  constexpr double kNudge = 1e-6;
  constexpr Double3 kWeights{1, -2, 3};
  const TestVolume volume = noise_volume(device(), kExtent, SampleType::float64, 2);
  const TestVolume way = noise_volume(device(), kExtent, SampleType::float64, 3);
  const auto sum_after = [&](double nudge) {
    const TestVolume moved(device(), kExtent, SampleType::float64,
                           [&](Int3 at) { return volume.at(at) + nudge * way.at(at); });
    double sum = 0;
    for (const Double3 position : placed(moved).positions) sum += dot(position, kWeights);
    return sum;
  };
  const std::vector<int64_t> edges = placed(volume).edges;
  const Buffer resident = device().upload(edges), by_position = device().upload(std::vector(edges.size(), kWeights));
  const Buffer by_sample(volume.view.bytes(), device().memory());
  pull_back_gradient(device(), in_index_space(volume), resident.as<int64_t>(), by_position.as<Double3>(), edges.size(),
                     by_sample.as<double>());
  const std::vector<double> gradient = device().download(by_sample.as<double>(), way.values.size());
  EXPECT_NEAR(std::inner_product(gradient.begin(), gradient.end(), way.values.begin(), 0.0),
              (sum_after(kNudge) - sum_after(-kNudge)) / (2 * kNudge), 1e-2);
}

class Masks : public OnEachBackend {};
INKVIS_ON_EACH_BACKEND(Masks);

TEST_P(Masks, HideTheirOwnCellsOrThoseThatTouchTheirSamples) {
  for (const Extent extent : kThinAndThick) {
    for (const int corners : {1, 8}) {
      const Extent cells = extent - Int3{1, 1, 1};
      TestVolume mask = noise_volume(device(), corners == 1 ? cells : extent, SampleType::uint8, 4);
      const Array array =
          Array::owning(std::move(mask.samples), SampleType::uint8, mask.view.extent, device().info().ordinal);
      const std::vector<uint32_t> words = cells_hidden_by(device(), array, extent);
      for (uint64_t i = 0; i < sample_count(cells); ++i) {
        const Int3 cell = position_of(i, cells);
        bool is_hidden = false;
        for (int corner = 0; corner < corners; ++corner) is_hidden |= mask.at(corner_of_cell(cell, corner)) == 0;
        ASSERT_EQ((BitGridView{words.data(), extent}[cell]), is_hidden) << text(cell) << " of " << text(extent);
      }
    }
  }
}

}  // namespace
}  // namespace inkvis::test
