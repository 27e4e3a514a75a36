#include "session/export.hpp"

#include "mesh/writers.hpp"
#include "scene/colours.hpp"
#include "scene/strategies.hpp"
#include "session/colour_range.hpp"
#include "session/piece_colours.hpp"

namespace inkvis {
namespace {

std::vector<Rgb> vertex_colours(const SurfaceSet& set, const Layer& layer) {
  std::vector<Rgb> colours;
  if (layer.look.piece_colours != PieceColours::off) {
    const ColourMap map(piece_colour_map(layer.look));
    for (const float place : piece_colour_places(set, layer)) colours.push_back(bytes_of(map(place)));
  } else if (set.value_bulk) {
    const ColourMap map(layer.look.colour_map);
    const Range range = layer.look.colour_range ? *layer.look.colour_range : usual_colour_range(set);
    colours.reserve(set.values.size());
    for (const float value : set.values)
      colours.push_back(bytes_of(map(range.share_of(set.value_bulk->at(0.5) + value))));
  } else if (set.parts.size() > 1 || layer.surfaces[0].colour) {
    for (size_t i = 0; i < set.parts.size(); ++i)
      colours.resize(colours.size() + set.held_vertices(i), bytes_of(layer.colour_of(i)));
  }
  return colours;
}

}  // namespace

Rgb bytes_of(Float3 colour) {
  const auto byte = [](float value) { return static_cast<uint8_t>(std::lround(value * 255)); };
  return {byte(colour.x), byte(colour.y), byte(colour.z)};
}

SurfaceSetOptions export_options(const Scene& scene, const Device& device, Measuring measuring,
                                 std::filesystem::path spool_beside) {
  if (scene.first().look.piece_colours != PieceColours::off) measuring = Measuring::with_vertices;
  return {measuring, std::move(spool_beside), strategy_on(device, scene.view.strategy), rival_selectors()};
}

std::vector<std::string> write_surfaces(const SurfaceSet& set, const Layer& layer, const std::filesystem::path& path,
                                        Progress& progress, Team* team) {
  const std::vector<Rgb> colours = vertex_colours(set, layer);
  return set.share ? write_mesh(set.world(colours), path, *team->create(path), progress)
                   : write_mesh(set.world(colours), path, progress);
}

}  // namespace inkvis
