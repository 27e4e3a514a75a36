// Values at a mesh's vertices, made in the device's memory.
#pragma once

#include "inkvis/analysis/foreign_values.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/volume_view.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Writes the rescaled value of `volume` at each vertex, less `centre`, for colouring. Its indices are `shift` from the
/// mesh's. On a GPU it only enqueues that.
void sample_at_vertices(Device& device, const MeshSpan& mesh, const VolumeView& volume, Float3 shift, double centre,
                        float* values);
/// The same for a volume on any grid.
void sample_at_vertices(Device& device, const MeshSpan& mesh, const ForeignValues& volume, float* values);

}  // namespace inkvis
