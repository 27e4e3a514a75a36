// Binary glTF 2.0.
#pragma once

#include "mesh/encoder.hpp"

namespace inkvis {

/// Throws TooLarge beyond the format's 4 GiB.
void write_glb(const WorldMesh& mesh, Encoder& encoder);

}  // namespace inkvis
