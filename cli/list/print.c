/* Prints the names that a listing has picked: as lines, alone, or as JSON. */
#include "list/list.h"

enum { TEXT_COLUMN = 42 };

/* Why a name does not encode by itself: as a word for programs, and for people. */
struct need {
    const char *word, *note;
};

static struct need need_of(const struct list_name *name)
{
    switch (name->status) {
    case PMK_OK:
        return (struct need){NULL, ""};
    case PMK_ERR_NEEDS_MODIFIER:
        return (struct need){"modifier", " [needs a modifier]"};
    case PMK_ERR_UNSUPPORTED:
        return (struct need){"support", " [cannot be encoded]"};
    default:
        return (struct need){"umask", " [needs another unit mask]"};
    }
}

static void print_json(struct listing *it, const struct list_name *name, const char *spelled)
{
    char listed[PMK_MAX_NAME];
    if (name->listed)
        list_spell(listed, &it->pmu, name->listed);
    cli_json_array_add(
        &it->array,
        json_pack("{so so so so so so so so}", "name", cli_json_text(spelled), "pmu",
                  cli_json_text(it->pmu.name), "event", cli_json_text(name->event), "umask",
                  cli_json_text(name->umask), "description", cli_json_text(name->description),
                  "flags", cli_json_flags(name->flags), "needs", cli_json_text(need_of(name).word),
                  "synonym_of", cli_json_text(name->listed ? listed : NULL)));
}

static void print_heading(const struct listing *it)
{
    if (it->printed)
        putchar('\n');
    cli_put(stdout, CLI_BOLD, it->pmu.name);
    fputs(": ", stdout);
    cli_put(stdout, CLI_PLAIN, it->pmu.title);
    if (it->boxes > 1)
        printf(" (%lu boxes)", (unsigned long)it->boxes);
    putchar('\n');
}

static void print_line(const struct listing *it, const struct list_name *name, const char *spelled)
{
    const uint32_t told = PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL;
    char line[4 * PMK_MAX_NAME], listed[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(line, sizeof line);
    if (name->listed) {
        list_spell(listed, &it->pmu, name->listed);
        pmk_text_addf(&text, "= %s", listed);
    } else {
        pmk_text_add(&text, name->description);
    }
    if (name->flags & told) {
        pmk_text_add(&text, " [");
        cli_add_flags(&text, name->flags & told);
        pmk_text_add(&text, "]");
    }
    pmk_text_add(&text, need_of(name).note);
    size_t column = cli_pad(stdout, 0, 2, 0) + cli_put(stdout, CLI_CYAN, spelled);
    if (text.length)
        column = cli_pad(stdout, column, TEXT_COLUMN, 2);
    cli_put_wrapped(line, column, TEXT_COLUMN);
}

/* With its PMU where the bare name would not be found, so that `encode` takes it as it is. */
static void print_name(const struct listing *it, const char *spelled)
{
    if (!(it->pmu.flags & PMK_PMU_PRESENT)) {
        cli_put(stdout, CLI_PLAIN, it->pmu.name);
        fputs("::", stdout);
    }
    cli_put(stdout, CLI_PLAIN, spelled);
    putchar('\n');
}

void list_print_wanted(struct listing *it)
{
    size_t before = it->printed;
    for (size_t i = 0; i < it->names.count && !ferror(stdout); i++) {
        const struct list_name *name = &it->names.items[i];
        if (!name->wanted || name->flags & it->hidden_flags) {
            it->hidden += name->wanted;
            continue;
        }
        char spelled[PMK_MAX_NAME];
        list_spell(spelled, &it->pmu, name);
        if (it->cli->json) {
            print_json(it, name, spelled);
        } else if (it->names_only) {
            print_name(it, spelled);
        } else {
            if (it->printed == before)
                print_heading(it);
            print_line(it, name, spelled);
        }
        it->printed++;
    }
}
