// The parts of inkvis._core, which _core.pyi describes. Only the package's own Python calls it, and checks what users
// give first.
#pragma once

#include "python/module/conversions.hpp"

namespace inkvis::python {

void bind_volumes(nb::module_& module, nb::class_<Lease>& lease);
void bind_meshes(nb::module_& module, nb::class_<Lease>& lease);
void bind_contours(nb::module_& module, nb::class_<Lease>& lease);
void bind_labels(nb::module_& module, nb::class_<Lease>& lease);
void bind_pictures(nb::module_& module, nb::class_<Lease>& lease);

/// Whether a pass over so many items, at that place, can take long enough for Ctrl-C to matter.
inline bool is_slow(uint64_t items, int place) { return items > (uint64_t{1} << (place == kHost ? 21 : 30)); }
inline bool is_slow(const Array& array) { return is_slow(sample_count(array.extent), array.device); }

}  // namespace inkvis::python
