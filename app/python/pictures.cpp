#include "python/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "render/compute_painter.hpp"
#include "render/figure.hpp"
#include "scene/label_looks.hpp"
#include "scene/layers.hpp"
#include "session/defaults.hpp"
#include "session/layer_opener.hpp"

namespace inkvis::python {
namespace {

/// Unless the call gives a time, its files of volumes go to the step of the first opened one that has several.
void follow_opened_step(const std::vector<PictureLayer>& layers, Scene& scene) {
  const auto timed = std::ranges::find_if(layers, [](const PictureLayer& one) {
    return one.source != nullptr && one.source->file && one.source->file->info.times.size() > 1;
  });
  const auto has_time = [](const PictureLayer& one) { return one.keywords.contains("time"); };
  if (timed == layers.end() || std::ranges::any_of(layers, has_time)) return;
  for (Layer& layer : scene.layers) {
    if (std::ranges::count(layers, layer.input.file, &PictureLayer::file) > 0 && layer.input.load.time == 0)
      layer.wishes.time = timed->source->file->input.load.time;
  }
}

/// Also lists the arrays, under the names that the scene has for their files.
Scene scene_of_layers(const std::vector<PictureLayer>& layers, NamedSources& arrays) {
  std::vector<std::pair<std::string, Keywords>> files;
  std::map<std::string, const Source*> sources;
  for (const auto& [source, file, keywords] : layers) {
    // Layers of one name would share their samples.
    const std::string name = source == nullptr    ? file
                             : layers.size() == 1 ? source->name
                                                  : fmt::format("{} (layer {})", source->name, files.size() + 1);
    files.emplace_back(name, keywords);
    if (source != nullptr) sources[name] = source;
  }
  Scene scene = scene_from(files);
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    if (!sources.contains(layer.input.file)) continue;
    if (!layer.input.colour_by.empty() && !colour_source_of(scene, i))
      throw UsageError("colour_by: no other layer is called " + quote(layer.input.colour_by) + "; give one that name");
    Source source = *sources[layer.input.file];
    layer.wishes.time.reset();
    if (source.file && scene.view.captions.time_stamp) {
      source.info.times = source.file->info.times;
      layer.input.load.time = source.file->input.load.time;
    }
    arrays[layer.input.file] = source.opened({}).source;
    layer.wishes.follows_header = false;
    if (layer.box) layer.box = source.layout.on_grid(*layer.box, source.info.extent);
  }
  follow_opened_step(layers, scene);
  return scene;
}

}  // namespace

Image picture_of(Worker& worker, const std::vector<PictureLayer>& layers, const FigureOptions& options, Notes& notes,
                 Progress& progress) {
  Device& device = worker.device();
  NamedSources arrays;
  const Scene wanted = scene_of_layers(layers, arrays);
  LayerOpener opener(wanted, {}, progress, arrays);
  opener.load_visible(device);
  Scene& scene = opener.scene;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const SharedVolume& volume = opener.contents()[i].volume;
    if (!volume) continue;
    add_notes(volume->info, notes);
    if (volume->labels)
      std::ranges::copy(unknown_labels(*volume->labels, scene.layers[i].look), std::back_inserter(notes));
  }
  std::ranges::copy(opener.notes(), std::back_inserter(notes));
  resolve_defaults(scene, device, opener.contents());
  ComputePainter painter(device);
  Renderer renderer(painter);
  Figure figure(renderer, scene, completed(device, scene, opener.contents(), progress), options);
  while (figure.advance()) progress.report(figure.share());
  if (const std::string& reason = renderer.status().too_large; !reason.empty())
    notes.push_back(reason + ", so it was traced with rays");
  return figure.image();
}

}  // namespace inkvis::python
