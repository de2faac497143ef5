/* What to do in place of those options of `perf stat` that we lack. */
#include "base/bits.h"
#include "stat/stat.h"

static const struct {
    const char *words, *advice;
} options[] = {
    {"-j --json-output", "use --json, whose keys differ from perf's"},
    {"--interval-print", "use -I"},
    {"--interval-count --timeout", "give a command that takes as long, as in `-- sleep 5`"},
    {"--all-user", "use --plm u"},
    {"--all-kernel", "use --plm k"},
    {"-g --group", "put the events in braces, as in -e '{cycles,instructions}'"},
    {"-A --no-aggr --per-core --per-die --per-node --per-socket", "count each part with -C"},
    {"--per-thread", "count each thread with -t"},
    {"--for-each-cgroup", "count each cgroup with -G"},
    {"-D --delay", "start the program first, and count it with -p"},
    {"-i --no-inherit", "children are always counted"},
    {"-B --big-num", "the table always has thousands separators"},
    {"--no-big-num", "--csv and -x give plain numbers"},
    {"--no-scale", "--json and --csv give the raw counts too, and --exact needs no scaling"},
    {"--log-fd", "use -o /dev/fd/N"},
    {"-v -vv --verbose", "`pmukit encode` and `pmukit plan` show what is counted"},
    {"-M --metrics --topdown", "name the metric's events with -e"},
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
