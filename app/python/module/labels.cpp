#include "base/usage_error.hpp"
#include "python/label_meshes.hpp"
#include "python/module/bindings.hpp"
#include "scene/layers.hpp"
#include "scene/scene_file.hpp"
#include "scene/value_text.hpp"

namespace inkvis::python {
namespace {

/// `data` is a source or a path. If it `keeps_choice`, a scene's own choice of labels wins over that of the keywords.
LabelSet extract_labels(Lease& lease, nb::handle data, const nb::dict& given, bool keeps_choice) {
  const Source* source = nb::isinstance<nb::str>(data) ? nullptr : nb::cast<const Source*>(data);
  const std::string file = source != nullptr ? source->name : from_python(data);
  Keywords keywords = keywords_from(given);
  if (keeps_choice && source == nullptr && is_scene_file(file)) {
    const Scene stored = read_scene(file);
    const std::optional<size_t> main = main_labels_of(stored);
    if (main) keywords["labels"] = stored.layers[*main].input.labels;
    if (!main && stored.layers.size() > 1)
      throw UsageError(file + ": none of its layers is of labels; give the label map's own file");
  }
  const Scene scene = scene_from({{file, keywords}});
  return lease.run(true, [&](Worker& worker, Progress& progress) {
    const auto extract = [&] { return label_surfaces(worker, source, scene, lease.notes, progress); };
    return source == nullptr ? blaming_system(extract) : extract();
  });
}

/// For each label that has voxels, its number in the set, and its row.
nb::list label_rows(const LabelSet& set) {
  nb::list rows;
  for (uint32_t number = 1; number <= set.table->highest(); ++number) {
    if (set.voxels[number] == 0) continue;
    const Label& label = (*set.table)[number];
    const auto& [volume, area, centroid] = set.measures[number];
    nb::dict row;
    row["label"] = nb::int_(to_python(to_text(label.id)));  // No one type of integer holds every id.
    row["name"] = to_python(label.name);
    row["colour"] = to_python(to_text(Srgb(label.colour)));
    row["voxels"] = set.voxels[number];
    row["volume"] = volume;
    row["area"] = area;
    row["centroid"] = nb::make_tuple(centroid.x, centroid.y, centroid.z);
    row["triangles"] = set.shells.size_of(number).triangles;
    rows.append(nb::make_tuple(number, row));
  }
  return rows;
}

}  // namespace

void bind_labels(nb::module_& module, nb::class_<Lease>& lease) {
  nb::class_<LabelSet>(module, "Labels").def("rows", label_rows).def("mesh", mesh_of_label);
  lease.def("labels", extract_labels).def("save_labels", [](Lease& self, const LabelSet& set, nb::handle path) {
    self.perform(true, [&, file = from_python(path)](Worker& worker, Progress& progress) {
      blaming_system([&] { save_labels(worker, set, file, self.notes, progress); });
    });
  });
}

}  // namespace inkvis::python
