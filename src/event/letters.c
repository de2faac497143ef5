/* What perf's modifier letters, as in cycles:upp, mean for an event. */
#include "event/spelled.h"

/* `letters` are sets, each after a colon. */
static bool has_lone_capital(const struct pmk_request *request, struct pmk_input letters)
{
    struct pmk_token set;
    for (struct pmk_tokens sets = pmk_tokens_after(letters); pmk_next_token(&sets, &set);)
        if (set.text.length == 1 && strchr("HI", *set.text.bytes) &&
            !pmk_has_umask(request, set.text))
            return true;
    return false;
}

/* The ordinary grammar ignores letter case, so to it H is the hypervisor level and I is `i`. A name
 * with nothing but letters after it is written as perf's users do if it or its PMU has the
 * kernel's name, or if it is in lower case. */
bool pmk_letters_come_first(const struct pmk_request *request, struct pmk_input letters)
{
    if (!(request->rules & PMK_READ_PERFS_LETTERS) || !letters.length)
        return false;
    const char *start = request->input.bytes + request->span.start;
    bool after_name = true, lower_case = false;
    for (const char *at = start; at < letters.bytes; at++) {
        after_name &= *at != ':' || at < start + request->span.length;
        lower_case |= *at != pmk_upper(*at);
    }
    if (request->model->kind == PMK_KIND_OS || request->syntax->pmu.bytes)
        return after_name || (lower_case && has_lone_capital(request, letters));
    return after_name && lower_case && has_lone_capital(request, letters);
}

/* On a hardware event, a stray e, S or W is more likely an edge or a unit mask that it lacks. */
bool pmk_letters_suit(const struct pmk_request *request, const struct pmk_letters *letters)
{
    const struct pmk_model *model = request->model;
    if (pmk_has_letter(letters, "pP") && !pmk_gives_perf_attr(request->dialect))
        return false;
    if (model->kind == PMK_KIND_OS)
        return true;
    if (pmk_has_letter(letters, model->levels ? "eSWb" : "eSWbukhpPGHI"))
        return false;
    return !pmk_has_letter(letters, "ukh") ||
           (model->levels & PMK_LEVEL_USER && pmk_has_letter(letters, "u")) ||
           (model->levels & PMK_LEVEL_KERNEL && pmk_has_letter(letters, "k")) ||
           (model->levels & PMK_LEVEL_HYPERVISOR && pmk_has_letter(letters, "h"));
}

/* A model may have a modifier of its own for a level, which then stands for perf's. */
static int own_modifier(const struct pmk_request *request, int id)
{
    uint8_t level = pmk_modifier(request->model, id)->level;
    for (uint32_t rest = level ? request->accepted : 0; rest; rest &= rest - 1)
        if (pmk_modifier(request->model, pmk_lowest_bit(rest))->level == level)
            return pmk_lowest_bit(rest);
    return id;
}

static bool asks_for_guests(const struct pmk_request *request)
{
    for (uint32_t rest = request->given; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        if (pmk_modifier(request->model, id)->flags & PMK_MOD_GUEST && request->values[id])
            return true;
    }
    return false;
}

/* G and H name both sides. What the other letters imply is only a default. */
static void merge_sides(struct pmk_request *request, struct pmk_span span)
{
    const struct pmk_letters *letters = &request->extras.letters;
    if (pmk_has_letter(letters, "GH")) {
        if (asks_for_guests(request))
            pmk_merge_modifier(request, PMK_MOD_MG, 1, span);
        pmk_merge_typed(request, PMK_MOD_MG, pmk_has_letter(letters, "G"), span);
        pmk_merge_typed(request, PMK_MOD_MH, pmk_has_letter(letters, "H"), span);
    } else if (!(request->given & (1U << PMK_MOD_MG | 1U << PMK_MOD_MH)) &&
               !asks_for_guests(request)) {
        bool in_guests =
            !pmk_implied_sides(true, pmk_value_or_0(request, own_modifier(request, PMK_MOD_U)),
                               letters->precise || pmk_value_or_0(request, PMK_MOD_PRECISE));
        pmk_merge_modifier(request, PMK_MOD_MG, in_guests, span);
        pmk_merge_modifier(request, PMK_MOD_MH, 1, span);
        request->typed |= in_guests ? 1U << PMK_MOD_MG | 1U << PMK_MOD_MH : 0;
    }
}

void pmk_merge_letters(struct pmk_request *request)
{
    static const struct {
        char letter[2];
        uint8_t id;
    } switches[] = {{"u", PMK_MOD_U},
                    {"k", PMK_MOD_K},
                    {"h", PMK_MOD_H},
                    {"D", PMK_MOD_PINNED},
                    {"e", PMK_MOD_EXCL}};
    const struct pmk_letters *letters = &request->extras.letters;
    if (!letters->set)
        return;
    struct pmk_span span = pmk_span_in(request->syntax, letters->text);
    for (size_t i = 0; i < PMK_COUNT_OF(switches); i++)
        if (pmk_has_letter(letters, switches[i].letter))
            pmk_merge_typed(request, own_modifier(request, switches[i].id), 1, span);
    if (letters->precise && !pmk_has_letter(letters, "P"))
        pmk_merge_typed(request, PMK_MOD_PRECISE, letters->precise, span);
    merge_sides(request, span);
}
