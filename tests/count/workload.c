/* Usage: workload STEP...
 * Does the steps of work.h, for another program to count. */
#include "work.h"

int main(int argc, char **argv)
{
    work_prepare();
    for (int i = 1; i < argc; i++)
        work_do(argv[i]);
    return 0;
}
