// A layer's finished surfaces: making them as the scene says, and writing them in its colours.
#pragma once

#include "engine/surface_set.hpp"
#include "engine/team.hpp"
#include "scene/scene.hpp"

namespace inkvis {

Rgb bytes_of(Float3 colour);

/// With the scene's strategy, or its counterpart on this device, and any measurements that its colours need.
SurfaceSetOptions export_options(const Scene& scene, const Device& device, Measuring measuring,
                                 std::filesystem::path spool_beside = {});

/// Whether the set is what the layer shows, whatever their colours.
inline bool is_of(const SurfaceSet& set, const Layer& layer) {
  return set.input == layer.input && set.extraction == layer.extraction();
}

/// One surface in the default colour is written without any. Returns warnings. A share needs its team.
std::vector<std::string> write_surfaces(const SurfaceSet& set, const Layer& layer, const std::filesystem::path& path,
                                        Progress& progress, Team* team = nullptr);

}  // namespace inkvis
