#include "common/describe.h"

#include "base/bits.h"

pmk_pmu_info cli_pmu_info(const pmk_context *context, int pmu)
{
    pmk_pmu_info info = {.size = sizeof info, .name = "", .model = "", .title = "", .arch = ""};
    pmk_pmu_get(context, pmu, &info);
    return info;
}

int cli_chosen_pmu(const struct cli *cli)
{
    for (int n = 0, pmu; (pmu = pmk_pmu_present(cli->context, n)) >= 0; n++)
        if (cli_pmu_info(cli->context, pmu).kind != PMK_KIND_OS)
            return pmu;
    return pmk_pmu_present(cli->context, 0);
}

const char *cli_kind_name(pmk_pmu_kind kind)
{
    return kind == PMK_KIND_CORE ? "core" : kind == PMK_KIND_UNCORE ? "uncore" : "os";
}

json_t *cli_json_type(int64_t type)
{
    return type == PMK_TYPE_UNKNOWN ? json_null() : json_integer(type);
}

json_t *cli_json_pmu(const pmk_pmu_info *pmu)
{
    return json_pack("{so so so so ss sb so so so si si si sb}", "name", cli_json_text(pmu->name),
                     "model", cli_json_text(pmu->model), "title", cli_json_text(pmu->title), "arch",
                     cli_json_text(pmu->arch), "kind", cli_kind_name(pmu->kind), "present",
                     (pmu->flags & PMK_PMU_PRESENT) != 0, "kernel_pmu",
                     cli_json_text(pmu->kernel_pmu), "type", cli_json_type(pmu->perf_type), "cpus",
                     cli_json_text(pmu->cpus), "events", pmu->event_count, "counters",
                     pmu->counters, "fixed_counters", pmu->fixed_counters, "from_pack",
                     (pmu->flags & PMK_PMU_FROM_PACK) != 0);
}

void cli_add_event_name(struct pmk_text *text, const pmk_pmu_info *pmu, const char *name)
{
    static const char caches[][6] = {"L1-", "LLC-", "dTLB-", "iTLB-"};
    if (pmu->kind != PMK_KIND_OS || pmu->flags & PMK_PMU_FROM_KERNEL || strchr(name, '_')) {
        pmk_text_add(text, name);
        return;
    }
    for (size_t i = 0; i < PMK_COUNT_OF(caches); i++) {
        size_t length = strlen(caches[i]);
        if (strlen(name) > length && pmk_spells(name, length, caches[i])) {
            pmk_text_add(text, caches[i]);
            name += length;
        }
    }
    for (; *name; name++)
        pmk_text_add_bytes(text, &(char){pmk_lower(*name)}, 1);
}

static const struct {
    uint32_t bit;
    const char *word;
} flag_words[] = {
    {PMK_EVENT_DEFAULT, "default"},
    {PMK_EVENT_ALONE, "alone"},
    {PMK_EVENT_OPTIONAL, "optional"},
    {PMK_EVENT_NEEDS_UMASK, "needs-umask"},
    {PMK_EVENT_PRECISE, "precise"},
    {PMK_EVENT_HW_SAMPLING, "hw-sampling"},
    {PMK_EVENT_SPECULATIVE, "speculative"},
    {PMK_EVENT_NOT_SPECULATIVE, "not-speculative"},
    {PMK_EVENT_SOLO, "solo"},
    {PMK_EVENT_DEPRECATED, "deprecated"},
    {PMK_EVENT_EXPERIMENTAL, "experimental"},
    {PMK_EVENT_SYNONYM, "synonym"},
    {PMK_EVENT_VENDOR, "vendor"},
    {PMK_EVENT_TRACEPOINT, "tracepoint"},
    {PMK_EVENT_SPELLED_OUT, "spelled-out"},
};

void cli_add_flags(struct pmk_text *text, uint32_t flags)
{
    size_t start = text->length;
    for (size_t i = 0; i < PMK_COUNT_OF(flag_words); i++)
        if (flags & flag_words[i].bit)
            pmk_text_addf(text, "%s%s", text->length > start ? ", " : "", flag_words[i].word);
}

json_t *cli_json_flags(uint32_t flags)
{
    json_t *words = json_array();
    for (size_t i = 0; i < PMK_COUNT_OF(flag_words); i++)
        if (flags & flag_words[i].bit)
            json_array_append_new(words, json_string(flag_words[i].word));
    return words;
}

void cli_add_counters(struct pmk_text *text, uint64_t counters)
{
    uint64_t general = counters & (PMK_FIXED_COUNTER(0) - 1);
    uint64_t fixed = counters / PMK_FIXED_COUNTER(0);
    pmk_text_add_ranges(text, general);
    if (fixed)
        pmk_text_add(text, general ? ", fixed " : "fixed ");
    pmk_text_add_ranges(text, fixed);
}

void cli_print_row(const char *label, enum cli_style style, const char *value)
{
    size_t column = cli_pad(stdout, 0, 2, 0) + cli_put(stdout, CLI_CYAN, label);
    cli_pad(stdout, column, CLI_VALUE_COLUMN, 2);
    cli_put(stdout, style, value);
    putchar('\n');
}
