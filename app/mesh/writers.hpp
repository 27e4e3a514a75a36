// The mesh formats.
#pragma once

#include "mesh/world_mesh.hpp"

namespace inkvis {

/// Lower case, such as ".ply".
std::vector<std::string> mesh_extensions();

/// In the format that the extension names. Returns warnings for the user. Throws Error, TooLarge or Cancelled.
std::vector<std::string> write_mesh(const WorldMesh& mesh, const std::filesystem::path& path, Progress& progress);

}  // namespace inkvis
