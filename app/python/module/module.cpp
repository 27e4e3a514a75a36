#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <tbb/info.h>

#include "python/module/bindings.hpp"
#include "scene/settings.hpp"

namespace inkvis::python {
namespace {

/// On the worker's device. It is freed by a call that waits for the whole device, so any stream may be using it.
nb::ndarray<nb::array_api> allocate(Lease& lease, const std::vector<size_t>& shape, const std::string& type_name) {
  const SampleType type = sample_type_named(type_name).value();
  size_t bytes = size_of(type);
  for (const size_t side : shape) bytes *= side;
  const Device& device = lease.worker().device();
  Memory memory = device.memory();
  memory.budget = nullptr;
  auto buffer = std::make_unique<Buffer>(std::max<size_t>(bytes, 1), memory);
  void* data = buffer->data();
  const nb::capsule owner(buffer.release(), [](void* held) noexcept { delete static_cast<Buffer*>(held); });
  return {data,
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          dtype_of(type),
          device.on_gpu() ? nb::device::cuda::value : nb::device::cpu::value,
          std::max(device.info().ordinal, 0)};
}

nb::dict setting_groups() {
  nb::dict groups;
  for (const Setting& setting : settings()) {
    groups[to_python(setting.name)] = setting.scope == Setting::Scope::view   ? "view"
                                      : setting.group == Setting::Group::data ? "data"
                                                                              : "layer";
  }
  return groups;
}

void bind(nb::module_& module) {
  translate_errors();
  nb::set_leak_warnings(false);  // A program's last objects are often never freed.
  nb::class_<Lease> lease(module, "Lease");
  lease.def(nb::init<int, int>())
      .def_prop_ro("stream", [](const Lease& self) { return self.worker().stream(); })
      .def("allocate", allocate)
      .def("end", [](Lease& self) {
        self.end();
        nb::list notes;
        for (const std::string& note : self.notes) notes.append(to_python(note));
        return notes;
      });
  for (const auto part : {bind_volumes, bind_meshes, bind_contours, bind_labels, bind_pictures}) part(module, lease);
  module.def("setting_groups", setting_groups);
  module.def("cores", [] { return tbb::info::default_concurrency(); });
  module.def("release_idle", release_idle);
  module.def("prepare_to_fork", prepare_to_fork);
  module.def("note_fork_in_child", [] {
    note_fork_in_child();
    Unlocked::forget_other_threads();
  });
  module.def("stop_other_threads", Unlocked::stop_other_threads);
  module.attr("version") = INKVIS_VERSION;
}

}  // namespace
}  // namespace inkvis::python

NB_MODULE(_core, module) { inkvis::python::bind(module); }  // NOLINT(performance-unnecessary-value-param)
