/* usage: write_pack TEXT PACK */
#include <pmukit/pack.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static char text[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 2;
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    pmk_error error;
    if (pmk_pack_write(argv[2], text, length, &error) == PMK_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
