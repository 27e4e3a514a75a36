// inkvis-mpi: the command line of inkvis, run by all ranks of an MPI job.
#include <mpi.h>

#include "cli/commands.hpp"
#include "mpi/mpi_team.hpp"

int main(int argc, char** argv) {
  // Only one thread calls MPI at a time, but it may be the one that reads slabs, or any in the writers' pipeline.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  inkvis::MpiTeam team;
  const int status = inkvis::run_command_line(argc, argv, &team);
  MPI_Finalize();
  return status;
}
