#include "python/label_meshes.hpp"

#include "cli/terminal.hpp"
#include "mesh/writers.hpp"
#include "scene/label_looks.hpp"
#include "scene/layers.hpp"
#include "session/export.hpp"
#include "session/label_export.hpp"
#include "session/layer_opener.hpp"

namespace inkvis::python {
namespace {

void move_to_host(Worker& worker, LabelSet& set) {
  if (set.device == kHost) return;
  Shells shells(host_memory());
  worker.copy(shells.buffers, kHost, set.shells.mesh(), set.device);
  shells.starts = std::move(set.shells.starts);
  set.shells = std::move(shells);
  set.device = kHost;
}

std::shared_ptr<const LabelTable> in_colours_of(const Look& look, const LabelTable& table) {
  const LabelLooks looks(table, look);
  std::vector<Label> labels;
  for (uint32_t number = 1; number <= table.highest(); ++number)
    labels.push_back({table[number].id, table[number].name, looks.colours[number]});
  return std::make_shared<const LabelTable>(std::move(labels));
}

}  // namespace

LabelSet label_surfaces(Worker& worker, const Source* source, const Scene& scene, Notes& notes, Progress& progress) {
  const size_t number = main_labels_of(scene).value();
  const Layer& layer = scene.layers[number];
  LabelExtraction extraction = layer.label_extraction();
  if (source != nullptr && layer.box) extraction.box = source->layout.on_grid(*layer.box, source->info.extent);
  const Opened opened =
      source != nullptr ? source->opened(layer.input) : LayerOpener(scene, {}, progress).opened(number);
  LabelSet set = make_labels(worker.device(), opened, extraction, nullptr, progress);
  if (!layer.look.label_colours.empty()) set.table = in_colours_of(layer.look, *set.table);
  add_notes(set.info, notes);
  notes.insert(notes.end(), set.notes.begin(), set.notes.end());
  move_to_host(worker, set);
  return set;
}

HeldMesh mesh_of_label(const LabelSet& set, uint32_t number) {
  const MeshSpan all = set.shells.mesh();
  const MeshSize start = set.shells.starts.at(number), end = set.shells.starts.at(number + size_t{1});
  HostMesh mesh{{all.vertices + start.vertices, all.vertices + end.vertices},
                {all.indices + 3 * start.triangles, all.indices + 3 * end.triangles}};
  for (uint32_t& index : mesh.indices) index -= static_cast<uint32_t>(start.vertices);
  // Labels reach beyond the outermost samples, and have no caps that finishing should hold to a plane.
  const Box whole = Box::whole(set.info.extent), box = set.extraction.box.value_or(whole).within(whole);
  const Box room{box.low - Int3{1, 1, 1}, box.high + Int3{1, 1, 1}};
  return {
      {set.info.geometry, room, std::move(mesh)}, bytes_of((*set.table)[number].colour), std::nullopt, set.deviation};
}

void save_labels(Worker& worker, const LabelSet& set, const std::string& path, Notes& notes, Progress& progress) {
  check_extension(path, mesh_extensions());
  for (std::string& note : write_labels(worker.cpu(), set, {}, path, progress)) notes.push_back(std::move(note));
}

}  // namespace inkvis::python
