#include "session/contents.hpp"

#include <algorithm>

#include "scene/layers.hpp"
#include "session/export.hpp"
#include "session/layer_fit.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

bool lacks_labels(const Layer& layer, const LayerContents& own) {
  return layer.has_labels() &&
         !(own.labels && own.labels->table == own.volume->labels && own.labels->extraction == layer.label_extraction());
}

bool lacks_surfaces(const Layer& layer, const LayerContents& own) {
  return layer.is_drawn_finished() && layer.shows_meshes() && !own.volume->overview &&
         !(own.surfaces && is_of(*own.surfaces, layer));
}

}  // namespace

const Volume& Contents::lead() const {
  return *std::ranges::find_if(*this, [](const LayerContents& own) { return own.volume != nullptr; })->volume;
}

int Contents::steps() const {
  size_t most = 1;
  for (const LayerContents& own : *this) most = std::max(most, own.volume ? own.volume->info.times.size() : 1);
  return static_cast<int>(most);
}

std::vector<std::string> Contents::files() const {
  std::vector<std::string> all;
  for (const LayerContents& own : *this) {
    if (own.volume) std::ranges::copy(own.volume->files(), std::back_inserter(all));
  }
  return all;
}

SeenContents::SeenContents(const Contents& contents) {
  for (const auto& [volume, surfaces, labels, sections] : contents)
    parts_.insert(parts_.end(), {volume, surfaces, labels, sections[0], sections[1], sections[2]});
}

bool SeenContents::operator==(const SeenContents& other) const {
  return std::ranges::equal(parts_, other.parts_,
                            [](const auto& a, const auto& b) { return !a.owner_before(b) && !b.owner_before(a); });
}

std::vector<size_t> drawn_layers(const Scene& scene, const Contents& contents) {
  std::vector<size_t> drawn;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (scene.layers[i].visible && contents[i].volume) drawn.push_back(i);
  }
  return drawn;
}

BoxCorners corners_of(const Scene& scene, const Contents& contents, bool within_crop_boxes) {
  const bool takes_all = drawn_layers(scene, contents).empty();
  std::vector<BoxCorners> boxes;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const SharedVolume& volume = contents[i].volume;
    if (!volume || !(takes_all || scene.layers[i].visible)) continue;
    const Box shown = shown_box(scene.layers[i], *volume);
    const Box box = within_crop_boxes && shown.has_cells() ? shown : Box::whole(volume->info.extent);
    boxes.push_back(volume->labels ? voxel_corners_of(volume->info.geometry, box)
                                   : corners_of(volume->info.geometry, box));
  }
  if (boxes.size() == 1) return boxes[0];
  std::vector<Double3> points;
  for (const BoxCorners& box : boxes) points.insert(points.end(), box.begin(), box.end());
  return upright_box_round(points);
}

RayCamera view_of(const Scene& scene, const Contents& contents, double aspect) {
  BoxCorners reach = corners_of(scene, contents, false);
  for (const size_t i : drawn_layers(scene, contents)) {
    const Molecule* molecule = scene.layers[i].look.atoms ? contents[i].volume->info.molecule.get() : nullptr;
    if (molecule == nullptr) continue;
    // Atoms may lie outside their grid.
    std::vector<Double3> points(reach.begin(), reach.end());
    const Double3 ball = Double3{1, 1, 1} * molecule->angstrom;
    for (const Atom& atom : molecule->atoms) points.insert(points.end(), {atom.position - ball, atom.position + ball});
    reach = upright_box_round(points);
  }
  return view_of(scene.view.camera, reach, contents.lead().info.geometry.space, aspect);
}

void set_time(Scene& scene, const Contents& contents, int step) {
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (const SharedVolume& volume = contents[i].volume)
      scene.layers[i].input.load.time = std::min(step, static_cast<int>(volume->info.times.size()) - 1);
  }
  link_layers(scene, contents);
}

int time_of(const Scene& scene, const Contents& contents) {
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (contents[i].volume && std::ssize(contents[i].volume->info.times) == contents.steps())
      return scene.layers[i].input.load.time;
  }
  return 0;
}

void link_layers(Scene& scene, const Contents& contents) {
  link_layers(scene, [&](size_t i) { return contents[i].volume ? &contents[i].volume->unplaced.geometry : nullptr; });
}

bool is_complete(const Scene& scene, const Contents& contents) {
  return std::ranges::none_of(drawn_layers(scene, contents), [&](size_t i) {
    return lacks_labels(scene.layers[i], contents[i]) || lacks_surfaces(scene.layers[i], contents[i]);
  });
}

Contents completed(Device& device, const Scene& scene, Contents contents, Progress& progress) {
  for (const size_t i : drawn_layers(scene, contents)) {
    const Layer& layer = scene.layers[i];
    LayerContents& own = contents[i];
    if (lacks_labels(layer, own))
      own.labels = std::make_shared<const LabelSet>(
          make_labels(device, *own.volume, layer.label_extraction(), nullptr, progress));
    if (lacks_surfaces(layer, own)) {
      const Measuring measuring = export_options(scene.only(i), device, Measuring::none).measuring;
      own.surfaces = std::make_shared<const SurfaceSet>(
          make_surfaces(device, own.volume, layer.extraction(), {measuring}, progress));
    }
  }
  return contents;
}

}  // namespace inkvis
