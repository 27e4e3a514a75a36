// What the tests of whole pictures share.
#pragma once

#include "kernels/support.hpp"
#include "render/figure.hpp"
#include "render/gl/headless_context.hpp"
#include "render/gl/presenter.hpp"
#include "scene/settings.hpp"
#include "session/defaults.hpp"
#include "session/session.hpp"

namespace inkvis::test {

using Flags = std::vector<std::pair<std::string, std::string>>;

class Pictures : public WithBackend, public ::testing::WithParamInterface<std::tuple<Raster, std::string>> {
 protected:
  void SetUp() override { start(backend_name()); }

  static Raster raster() { return std::get<0>(GetParam()); }
  static std::string backend_name() { return std::get<1>(GetParam()); }
  static GlInterop make_interop(bool host_copy = false) { return GlInterop({backend_name(), host_copy}); }

  static std::unique_ptr<Painter> make_painter(GlInterop& interop, uint64_t max_triangles = 100'000'000) {
    if (raster() == Raster::gl) return std::make_unique<GlPainter>(interop, max_triangles);
    return std::make_unique<ComputePainter>(interop.device(), max_triangles);
  }

  struct Shown {
    Scene scene;
    SharedVolume volume;
  };

  static Shown load(Device& device, const std::string& file, const Flags& flags) {
    Scene scene = scene_of({file});
    scene.view.outline = false;
    for (const auto& [name, value] : flags) find_setting(name)->set(scene, value);
    Progress progress;
    const SharedVolume volume = load_to_show(device, open_input(scene.first().input, progress), progress);
    resolve_defaults(scene, device, *volume);
    return {scene, volume};
  }

  static std::vector<uint32_t> draw(Renderer& renderer, const std::string& file, const Flags& flags,
                                    const FigureOptions& options = {160, 120, 1, 1}) {
    const auto [scene, volume] = load(renderer.device(), file, flags);
    Figure figure(renderer, scene, volume, options);
    while (figure.advance()) EXPECT_LT(figure.share(), 1);
    return figure.image().pixels;
  }

 private:
  HeadlessContext context_;
};

inline uint64_t covered(const std::vector<uint32_t>& pixels) {
  return std::count_if(pixels.begin(), pixels.end(), [](uint32_t pixel) { return pixel >> 24 > 127; });
}

constexpr auto kNamedByBackend = [](const auto& instance) { return std::get<1>(instance.param); };

}  // namespace inkvis::test
