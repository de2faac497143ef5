/* An MPI program whose rank r stores 10 (r + 1) times to the address of work.h in "step/solve". */
#include "work.h"

#include <mpi.h>
#include <pmukit/region.h>

int main(int argc, char **argv)
{
    int rank;
    work_prepare();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work_do("faults=1");
    work_do("hits=1");
    pmk_region_begin("step");
    for (int i = 0; i <= rank; i++) {
        pmk_region_begin("solve");
        work_do("hits=10");
        work_do("faults=100");
        pmk_region_end("solve");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    pmk_region_end("step");
    MPI_Finalize();
    return 0;
}
