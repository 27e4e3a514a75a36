// Back ends, volumes and mesh checks for the tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>

#include "inkvis/backend/backend.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis::test {

/// Sanitizers slow kernels a hundredfold: INKVIS_TEST_SMALL=1 cuts repeats and skips the largest inputs.
inline bool small_run() { return std::getenv("INKVIS_TEST_SMALL") != nullptr; }

/// Whether a CUDA back end that does not start is a fault: where INKVIS_REQUIRE_GPU is 1, or else where this build has
/// CUDA and the machine has a card, unless it is 0. The card is looked for without CUDA, which may be what is broken.
inline bool requires_gpu() {
  if (const char* given = std::getenv("INKVIS_REQUIRE_GPU")) return std::string_view(given) != "0";
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("nvidia") && name.size() > 6 && std::isdigit(name[6]) != 0) return INKVIS_WITH_CUDA != 0;
  }
  return INKVIS_WITH_CUDA != 0 && std::filesystem::exists("/usr/lib/wsl/lib/libcuda.so.1", error);
}

class WithBackend : public ::testing::Test {
 protected:
  /// Skips the test, with the reason, only if this build or machine does not have that back end.
  void start(const std::string& name) {
    try {
      owner_ = name == "cuda" ? make_cuda_backend() : make_cpu_backend();
    } catch (const Error& error) {
      if (name == "cuda" ? requires_gpu() : INKVIS_WITH_CPU != 0) FAIL() << error.what();
      GTEST_SKIP() << error.what();
    }
  }
  Backend& backend() { return *owner_; }
  Device& device() { return *owner_; }
  /// Another of the same kind, with a memory limit.
  std::unique_ptr<Device> device_within(uint64_t limit) {
    return device().on_gpu() ? make_cuda_device(0, limit) : make_cpu_device(0, limit);
  }

 private:
  std::unique_ptr<Backend> owner_;
};

class OnGpu : public WithBackend {
 protected:
  void SetUp() override { start("cuda"); }
};

class OnEachBackend : public WithBackend, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { start(GetParam()); }
};

#define INKVIS_ON_EACH_BACKEND(Suite)                                     \
  INSTANTIATE_TEST_SUITE_P(Each, Suite, ::testing::Values("cpu", "cuda"), \
                           [](const auto& instance) { return instance.param; })

inline SampleType type_number(size_t i) { return static_cast<SampleType>(i % std::size(kSampleTypeNames)); }

/// Values on the host, and the same as samples of one type in a back end's memory.
struct TestVolume {
  std::vector<double> values;
  Buffer samples;
  VolumeView view;

  template <class ValueAt>
  TestVolume(Device& device, Extent extent, SampleType type, ValueAt value_at) {
    visit_type(type, [&]<class T>(T) {
      std::vector<T> stored(sample_count(extent));
      for (size_t i = 0; i < stored.size(); ++i) stored[i] = static_cast<T>(value_at(position_of(i, extent)));
      values.assign(stored.begin(), stored.end());
      samples = device.upload(stored);
    });
    view = {samples.data(), type, extent, {}};
  }

  double at(Int3 p) const {
    return view.rescale.to_value(values[(static_cast<size_t>(p.z) * view.extent.y + p.y) * view.extent.x + p.x]);
  }
};

/// Whole numbers from 0 to 99.
inline TestVolume noise_volume(Device& device, Extent extent, SampleType type, uint32_t seed) {
  std::mt19937 random(seed);
  return {device, extent, type, [&](Int3) { return random() % 100; }};
}

/// Positive inside a ball.
inline TestVolume ball_volume(Device& device, Extent extent, Double3 centre, double radius) {
  return {device, extent, SampleType::float32, [=](Int3 p) { return radius - length(p.as<double>() - centre); }};
}

struct TestMesh {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
  SurfaceReport report;

  Double3 corner(size_t index) const { return vertices[indices[index]].position.as<double>(); }
  Double3 doubled_area(size_t first) const {
    return cross(corner(first + 1) - corner(first), corner(first + 2) - corner(first));
  }

  double area() const {
    double sum = 0;
    for (size_t i = 0; i < indices.size(); i += 3) sum += length(doubled_area(i)) / 2;
    return sum;
  }

  double volume() const {
    double sum = 0;
    for (size_t i = 0; i < indices.size(); i += 3) sum += dot(corner(i), doubled_area(i)) / 6;
    return sum;
  }

  /// Every edge is run along exactly once in each direction.
  bool is_closed() const {
    std::vector<uint64_t> forward, backward;
    for (size_t i = 0; i < indices.size(); ++i) {
      const uint64_t a = indices[i];
      const uint64_t b = indices[i % 3 == 2 ? i - 2 : i + 1];
      forward.push_back(a << 32 | b);
      backward.push_back(b << 32 | a);
    }
    std::sort(forward.begin(), forward.end());
    std::sort(backward.begin(), backward.end());
    return forward == backward && std::adjacent_find(forward.begin(), forward.end()) == forward.end();
  }
};

inline TestMesh extract(Backend& backend, const VolumeView& volume, const SurfaceRequest& request) {
  MeshBuffers buffers(backend.memory());
  const SurfaceReport report = backend.extract(volume, request, buffers);
  const MeshSpan mesh = buffers.span(report.size);
  return {backend.download(mesh.vertices, mesh.size.vertices), backend.download(mesh.indices, mesh.size.triangles * 3),
          report};
}

inline std::string text(Int3 p) { return std::to_string(p.x) + "x" + std::to_string(p.y) + "x" + std::to_string(p.z); }

}  // namespace inkvis::test
