#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "engine/prepare.hpp"
#include "python/module/bindings.hpp"
#include "scene/layer_frames.hpp"
#include "scene/settings.hpp"
#include "session/layer_opener.hpp"
#include "session/mask_fit.hpp"
#include "volume/formats/segment_names.hpp"

namespace inkvis::python {
namespace {

struct OpenedFile {
  SharedVolume volume;
};

nb::ndarray<nb::numpy, nb::ro> stored_samples(const OpenedFile& file) {
  const Array& samples = file.volume->samples;
  const Vec3<size_t> sides = samples.extent.as<size_t>();
  return {samples.data, {sides.z, sides.y, sides.x}, nb::find(&file), {}, dtype_of(samples.type)};
}

Source take(Lease& lease, const ReadArray& array, const Affine& affine, nb::handle unit, std::string_view space,
            bool as_labels) {
  const ForeignArray given = foreign_array(array);
  const Geometry geometry = geometry_from(affine, unit, space);
  return lease.run(is_slow(given.array),
                   [&](Worker& worker, Progress&) { return take_array(worker, given, geometry, as_labels); });
}

/// As a file's header would. The id is text, since no one type of integer holds every id.
void name_label(Source& source, std::string_view id, nb::handle name, std::optional<std::array<float, 3>> colour) {
  source.info.is_segmentation = true;
  NamedLabel& label = source.info.labels.emplace_back(NamedLabel{to_label_id(id).value_or(0), from_python(name)});
  if (colour) label.colour = Float3{(*colour)[0], (*colour)[1], (*colour)[2]};
}

/// Each label as `name_label` takes it, and the notes.
nb::tuple labels_in_extension(const nb::bytes& content) {
  io::RowSource source;
  io::read_nifti_extension({content.c_str(), content.size()}, source);
  nb::list labels, notes;
  for (const NamedLabel& label : source.info.labels) {
    const std::optional<Float3>& rgb = label.colour;
    labels.append(nb::make_tuple(to_python(fmt::to_string(label.id)), to_python(label.name),
                                 rgb ? nb::object(nb::make_tuple(rgb->x, rgb->y, rgb->z)) : nb::none()));
  }
  for (const Note& note : source.info.notes) notes.append(to_python(note.text));
  return nb::make_tuple(labels, notes);
}

void mask_source(Lease& lease, Source& source, const ReadArray& array) {
  const Array mask = foreign_array(array).array;
  lease.perform(is_slow(source.samples), [&](Worker& worker, Progress&) { apply_mask(worker, source, mask); });
}

OpenedFile open_path(Lease& lease, nb::handle path, const nb::dict& given) {
  const std::string file = from_python(path);
  const Keywords keywords = keywords_from(given);
  return lease.run(true, [&](Worker& worker, Progress& progress) {
    return OpenedFile{blaming_system([&] { return open_file(worker, file, keywords, lease.notes, progress); })};
  });
}

nb::tuple frame_of_path(Lease& lease, nb::handle path, const nb::dict& given) {
  const Scene scene = scene_from({{from_python(path), keywords_from(given)}});
  const WorldFrame frame = lease.run(true, [&](Worker&, Progress& progress) {
    return blaming_system([&] {
      const Opened last = LayerOpener(scene, {}, progress).opened(scene.layers.size() - 1);
      return frame_of(last.input, read_header(last, progress).geometry);
    });
  });
  return nb::make_tuple(name_of(frame.space), to_python(frame.unit));
}

nb::dict carry_to_frame(const nb::dict& given, std::string_view space, nb::handle unit, std::string_view new_space,
                        nb::handle new_unit) {
  const Keywords motions = keywords_from(given);
  const Geometry in_file[] = {geometry_from({}, new_unit, new_space), geometry_from({}, unit, space)};
  Scene scene = scene_from({{"earlier", {}}, {"own", motions}});
  scene.layers[1].frame = {in_file[1].space, in_file[1].unit};
  share_frame(scene, [&](size_t layer) { return &in_file[layer]; });
  nb::dict carried;
  for (const auto& [name, text] : motions) carried[name.c_str()] = to_python(setting_named(name).get(scene, 1));
  return carried;
}

}  // namespace

void bind_volumes(nb::module_& module, nb::class_<Lease>& lease) {
  nb::class_<Source>(module, "Source").def("name_label", name_label, nb::arg(), nb::arg(), nb::arg().none());
  module.def("labels_in_extension", labels_in_extension).def("carry_to_frame", carry_to_frame);
  nb::class_<OpenedFile>(module, "File")
      .def("stored_samples", stored_samples)
      .def_prop_ro("rescale",
                   [](const OpenedFile& self) {
                     return nb::make_tuple(self.volume->info.rescale.slope, self.volume->info.rescale.intercept);
                   })
      .def_prop_ro("affine", [](const OpenedFile& self) { return affine_of(self.volume->info); })
      .def_prop_ro("is_even", [](const OpenedFile& self) { return self.volume->info.geometry.is_even(); })
      .def_prop_ro("unit", [](const OpenedFile& self) { return to_python(self.volume->info.geometry.unit); })
      .def_prop_ro("space", [](const OpenedFile& self) { return name_of(self.volume->info.geometry.space); })
      .def_prop_ro("times", [](const OpenedFile& self) { return self.volume->info.times; })
      .def_prop_ro("is_segmentation", [](const OpenedFile& self) { return self.volume->info.is_segmentation; })
      .def_prop_ro("may_need_image",
                   [](const OpenedFile& self) {
                     Input input = self.volume->input;
                     input.load.as_labels = true;
                     return may_need_image(input, self.volume->info);
                   })
      .def_prop_ro("must_read_labels_again",
                   [](const OpenedFile& self) { return must_read_labels_again(*self.volume); });
  lease.def("open", open_path).def("frame_of", frame_of_path).def("take", take).def("mask", mask_source);
  lease.def("take_file", [](Lease& self, const OpenedFile& file) {
    return self.run(is_slow(file.volume->samples),
                    [&](Worker& worker, Progress&) { return take_file(worker, file.volume); });
  });
}

}  // namespace inkvis::python
