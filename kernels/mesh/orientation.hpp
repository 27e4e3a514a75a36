// Which way a mesh faces.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

/// Whether it faces inward on the whole, as the wall of a cavity does. An open mesh is judged as it is seen from
/// `middle`, which is in index space. It waits for the answer.
bool faces_inward(Device& device, const MeshSpan& mesh, Float3 middle);

}  // namespace inkvis
