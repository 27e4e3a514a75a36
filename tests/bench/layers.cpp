// What a second layer adds to a frame, beside what its own frame costs.
#include <fmt/core.h>

#include "bench/grains.hpp"
#include "bench/studio.hpp"

namespace inkvis::bench {
namespace {

struct ShownLayer {
  std::string name;
  Layer layer;
  LayerContents contents;
};

ShownLayer gyroid_layer(Device& device, int periods, Mode mode, float opacity, const std::string& name) {
  const Subject subject = gyroid(device, cube(512), periods, SampleType::uint16);
  Layer layer{.input = subject.volume->input,
              .surfaces = {{Level::of(subject.level), Inside::above, {}, opacity}},
              .look = {mode}};
  // A mist, through which no ray ends early.
  layer.look.transfer = {{subject.level - 1, 0, {1, 1, 1}}, {subject.level, 0.005F, {1, 1, 1}}};
  if (mode == Mode::mip) layer.look.blend = Blend::add;
  return {name, layer, {subject.volume}};
}

ShownLayer label_layer(Device& device, const Volume& like) {
  const Grains& grains = kDenseMap;
  const auto map = volume_of(
      device, Array::owning(make_grains(device, grains), grains.type, cube(512), device.info().ordinal), like.info);
  std::vector<Label> labels;
  for (uint32_t id = 1; id <= grains.highest(); ++id) labels.push_back({id, "", usual_colour(id)});
  map->labels = std::make_shared<LabelTable>(labels);
  Layer layer;
  layer.set_labels("all");
  // Half of them, so that the walls inside can be seen.
  for (uint32_t id = 1; id <= grains.highest(); id += 2)
    layer.look.hidden_labels += fmt::format("{}{}", id > 1 ? "," : "", id);
  Progress progress;
  return {
      "labels", layer, {map, nullptr, std::make_shared<LabelSet>(make_labels(device, *map, {}, nullptr, progress))}};
}

void pair_row(Studio& studio, const ShownLayer& first, const ShownLayer& second, Report& report) {
  Scene scene{{first.layer, second.layer}, {{.zoom = 2}}};
  const Contents contents{first.contents, second.contents};
  resolve_defaults(scene, studio.device(), contents);
  const auto frame = [&](bool shows_first, bool shows_second) {
    scene.layers[0].visible = shows_first;
    scene.layers[1].visible = shows_second;
    return studio.orbit(scene, contents);
  };
  const double alone = frame(true, false), own = frame(false, true), both = frame(true, true);
  const std::string name = first.name + " + " + second.name;
  report.row({{"layers", name},
              {"first", alone},
              {"second", own},
              {"both", both},
              {"added/own", report.at_most(1, "second layer/its own frame, " + name, (both - alone) / own)}});
}

}  // namespace

void run_layers(const Context& context) {
  Studio studio;
  studio.use(Raster::compute);
  Device& device = studio.device();
  context.report.section("Frames of two 512^3 layers (ms) on " + studio.path());
  const auto kinds = [&](int periods) {
    return std::array{gyroid_layer(device, periods, Mode::mesh, 1, "mesh"),
                      gyroid_layer(device, periods, Mode::mesh, 0.4F, "translucent mesh"),
                      gyroid_layer(device, periods, Mode::rays, 1, "rays"),
                      gyroid_layer(device, periods, Mode::volume, 1, "volume"),
                      gyroid_layer(device, periods, Mode::mip, 1, "MIP")};
  };
  const auto firsts = kinds(4), seconds = kinds(3);
  const ShownLayer labels = label_layer(device, *firsts[0].contents.volume);
  for (size_t i = 0; i < firsts.size(); ++i) pair_row(studio, firsts[i], seconds[i], context.report);
  for (const size_t i : {1, 2, 3}) pair_row(studio, firsts[i], seconds[0], context.report);
  for (const size_t i : {0, 3}) pair_row(studio, firsts[i], labels, context.report);
}

}  // namespace inkvis::bench
