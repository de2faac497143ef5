/* Names that the built-in model has too. An import may correct such a name, but takes nothing away
 * from it. */
#include "import/data.h"
#include "import/import.h"

static bool is_counters(const struct pmk_term *term)
{
    return pmk_term_sets(term, "counters") || pmk_term_sets(term, "precise_counters");
}

/* Both lines are written by terms.c, which puts the fields first and in one order. */
static bool has_same_bits(const struct import_name *name, const struct pmk_line *built_in)
{
    size_t end = 2;
    while (end < built_in->count && built_in->terms[end].value &&
           !is_counters(&built_in->terms[end]))
        end++;
    size_t start = pmk_term_offset(built_in, 2) - 1;
    size_t length = pmk_term_offset(built_in, end) - (end < built_in->count) - start;
    return length == name->bits_length && memcmp(built_in->start + start, name->terms, length) == 0;
}

/* Adds the built-in line's counters and flags where the file has no word on them, or all of them in
 * place of the file's. */
static void keep_details(struct import_name *name, const struct pmk_line *built_in, bool all)
{
    struct import_text terms = {0};
    import_add_bytes(&terms, name->terms, all ? name->bits_length : strlen(name->terms));
    for (const struct pmk_term *term = built_in->terms + 2;
         term < built_in->terms + built_in->count; term++) {
        if (is_counters(term) && (all || !name->event->counters))
            import_add(&terms, " %s=%s", term->key, term->value);
        else if (!term->value && (all || import_flag_of(term->key) & ~name->event->stated_flags))
            import_add(&terms, " %s", term->key);
    }
    free(name->terms);
    name->terms = terms.bytes;
}

/* Linux's copy of a vendor's file is older than the vendor's own, and has lost some of its keys,
 * such as the counters that exist with SMT off. It brings new names, and descriptions. */
static bool settle_copy(const struct import_model *model, struct import_name *name,
                        const struct pmk_line *built_in)
{
    if (built_in && has_same_bits(name, built_in)) {
        keep_details(name, built_in, true);
        return true;
    }
    if (built_in)
        cli_warn("%s: event %s keeps its built-in bits, which are from the vendor's own file",
                 name->input->path, name->event->name);
    return !built_in && !import_built_in_has(model->name, name->event->name);
}

/* False if the name is to be dropped in favour of the built-in one. */
static bool settle(const struct import_model *model, struct import_name *name)
{
    const struct pmk_line *built_in =
        pmk_parsed_name(import_built_in_data(), model->name, name->event->name);
    if (import_is_copy(name->input, model->name))
        return settle_copy(model, name, built_in);
    if (built_in && has_same_bits(name, built_in))
        keep_details(name, built_in, false);
    return true;
}

void import_keep_built_in(struct import_model *model)
{
    size_t kept = 0;
    for (size_t i = 0; i < model->names.count; i++) {
        if (settle(model, &model->names.items[i]))
            model->names.items[kept++] = model->names.items[i];
        else
            free(model->names.items[i].terms);
    }
    model->names.count = kept;
}
