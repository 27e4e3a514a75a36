// The mesh formats.
#pragma once

#include "mesh/mesh_file.hpp"
#include "mesh/world_mesh.hpp"

namespace inkvis {

/// Lower case, such as ".ply".
std::vector<std::string> mesh_extensions();

/// In the format that the extension names. Returns warnings for the user. Throws Error, TooLarge or Cancelled.
std::vector<std::string> write_mesh(const WorldMesh& mesh, const std::filesystem::path& path, Progress& progress);
/// The same into a file that is open already, as the share of a mesh has to be.
std::vector<std::string> write_mesh(const WorldMesh& mesh, const std::filesystem::path& path, MeshFile& file,
                                    Progress& progress);

}  // namespace inkvis
