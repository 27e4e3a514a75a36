// A label map's surfaces, kept on the host, from which Python takes one at a time.
#pragma once

#include "python/meshes.hpp"

namespace inkvis::python {

/// Of the scene's main layer of labels. `source` is null to read its own file. Its box is in the array's axes.
LabelSet label_surfaces(Worker& worker, const Source* source, const Scene& scene, Notes& notes, Progress& progress);

/// Of the label with that number, from 1.
HeldMesh mesh_of_label(const LabelSet& set, uint32_t number);

/// As `write_labels` does.
void save_labels(Worker& worker, const LabelSet& set, const std::string& path, Notes& notes, Progress& progress);

}  // namespace inkvis::python
