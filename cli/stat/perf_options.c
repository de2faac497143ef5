/* What to do in place of those options of `perf stat` that we lack. */
#include "base/bits.h"
#include "stat/stat.h"

static const struct {
    const char *words, *advice;
} options[] = {
    {"--all-user", "use --plm u"},
    {"--all-kernel", "use --plm k"},
    {"-g --group", "put the events in braces, as in -e '{cycles,instructions}'"},
    {"-B --big-num", "the table always has thousands separators"},
    {"--no-big-num", "--csv and -x give plain numbers"},
    {"--no-scale", "--json and --csv give the raw counts too, and --exact needs no scaling"},
    {"--td-level", "use -M TopdownL1,TopdownL2 and so on, or `pmukit topdown -l LEVEL`"},
    {"--summary", "`pmukit report --merge` gives the mean, least and most of saved intervals"},
    {"--scale", "counts are always scaled"},
    {"-S --sync", "use --pre sync"},
    {"--quiet", "use -o /dev/null"},
    {"--log-fd", "use -o /dev/fd/N"},
    {"-v -vv --verbose", "`pmukit encode` and `pmukit plan` show what is counted"},
};

const char *stat_instead_of(const char *word)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < PMK_COUNT_OF(options); i++) {
        const char *at = options[i].words;
        for (size_t size; (size = strcspn(at, " ")); at += size + (at[size] == ' '))
            if (size == length && memcmp(at, word, length) == 0)
                return options[i].advice;
    }
    return NULL;
}
