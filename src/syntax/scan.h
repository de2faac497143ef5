/* The scanner of event strings. It knows no event, and copies nothing: each token is a stretch of
 * the string as it was typed, so an error can always point at its cause.
 *
 *     skx::L2_RQSTS.MISS:u      cpu/event=0xc0,name='a,b'/upp      UNC_P_CLOCKTICKS[0]
 *     pmu  name                 name, rest                 letters name            box
 *
 * A reading (see src/perf) decides what the tokens mean. */
#ifndef PMK_SYNTAX_SCAN_H
#define PMK_SYNTAX_SCAN_H

#include "base/error.h"
#include "base/input.h"

/* perf's modifiers, as in cycles:upp. Letter case counts. */
struct pmk_letters {
    struct pmk_input text; /* of no length if there are none */
    uint32_t set;          /* for pmk_has_letter() */
    uint32_t precise;      /* how many are `p` */
};

/* Adds one set of letters, in which `p` may come three times and any other once. Gives false, and
 * adds nothing, if `text` is no such set. */
bool pmk_add_letters(struct pmk_letters *letters, struct pmk_input text);
/* Whether it has any of the letters in `any`. */
bool pmk_has_letter(const struct pmk_letters *letters, const char *any);
/* The longest end of `text` that is sets of letters, each after a colon: ":pp:u" of cycles:pp:u. */
struct pmk_input pmk_trailing_letters(struct pmk_input text);

enum pmk_form {
    PMK_FORM_NAME,      /* [PMU::]NAME[[BOX]][:PART]... */
    PMK_FORM_SLASHES,   /* NAME/TERM,.../LETTERS, where NAME may be a PMU's or an event's */
    PMK_FORM_BREAKPOINT /* mem:ADDRESS[/LENGTH][:PART]... */
};

struct pmk_syntax {
    struct pmk_input text; /* the whole string */
    enum pmk_form form;
    struct pmk_input pmu;       /* before "::". Its `bytes` are NULL if the string has no prefix */
    struct pmk_input name;      /* with the parts that dots and colons join to it */
    struct pmk_input box;       /* "[0]", or of no length */
    uint64_t box_number;        /* the number in it */
    struct pmk_input rest;      /* what follows those two, without the closing slash */
    struct pmk_letters letters; /* after the closing slash */
};

pmk_status pmk_scan(const char *string, struct pmk_syntax *syntax, pmk_error *error);

/* Refuses what no name can be: too long, empty, or with a byte that is no visible ASCII. */
__attribute__((cold)) pmk_status pmk_check_text(struct pmk_input name, pmk_error *error);

static inline struct pmk_span pmk_span_in(const struct pmk_syntax *syntax, struct pmk_input part)
{
    return (struct pmk_span){(uint32_t)(part.bytes - syntax->text.bytes), (uint32_t)part.length};
}

/* For "%.*s" in a message. */
#define PMK_QUOTE(part) ((part).length < 80 ? (int)(part).length : 80), (part).bytes

/* KEY or KEY=VALUE, without the spaces around each and the quotes around the value. */
struct pmk_token {
    char separator; /* before it: ':', '/' or ','; 0 for the first */
    bool has_value;
    struct pmk_input text, key, value;
};

struct pmk_tokens {
    const char *at, *end; /* `at` is NULL after the last */
    char separator;
};

/* The tokens of a stretch of a string, or of a list of terms in sysfs. */
static inline struct pmk_tokens pmk_tokens_of(struct pmk_input text)
{
    return (struct pmk_tokens){text.length ? text.bytes : NULL, pmk_end_of(text), 0};
}

/* Those of a stretch that starts with a separator, such as a syntax's `rest`. */
struct pmk_tokens pmk_tokens_after(struct pmk_input text);
bool pmk_next_token(struct pmk_tokens *tokens, struct pmk_token *token);

static inline bool pmk_is_key(const struct pmk_token *token, const char *name)
{
    return pmk_spells(token->key.bytes, token->key.length, name);
}

/* Whether it is a term that concerns only a report, such as name=LABEL. */
bool pmk_is_report_term(const struct pmk_token *token);
/* The LABEL, or no bytes. */
struct pmk_input pmk_label_of(const struct pmk_syntax *syntax);

/* As in perf, and unlike in C, 010 is ten. */
bool pmk_read_perf_number(struct pmk_input text, uint64_t *value);

/* The SUBSYSTEM:NAME at the start of a syntax's name. A dot may stand for the colon. */
struct pmk_tracepoint_name {
    struct pmk_input subsystem, name;
};
struct pmk_tracepoint_name pmk_tracepoint_name(const struct pmk_syntax *syntax);

/* For list.c, which must agree on where a string ends. The first gives what follows the quoted
 * text that starts at `at`, or the next byte if none does. */
const char *pmk_skip_quoted(const char *at, const char *end);
bool pmk_starts_breakpoint(const char *string);

#endif
