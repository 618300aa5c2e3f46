// Stands in for mpi.c in a build without MPI.
#include "comm/transport.h"

const hs_transport *const hs_mpi_transport = NULL;
