// One mesh file that all ranks write, through MPI-IO.
#pragma once

#include "engine/team.hpp"

namespace inkvis {

std::unique_ptr<MeshFile> create_mpi_file(Team& team, const std::filesystem::path& path);

}  // namespace inkvis
