/* Splits a list into events and braces. */
#include "syntax/list.h"

/* Every member of a group gets a copy of its modifiers, so these must stay short. */
enum { MAX_GROUP_MODIFIERS = 128 };

/* Spreadsheets and scripts put quotes around names, and save a row with tabs or semicolons. */
#define PADDING " \"'\r"
#define COMMAS ",;\t"

static pmk_status refuse(const struct pmk_list_scanner *scanner, const char *at,
                         const char *message, pmk_error *error)
{
    struct pmk_span span = {(uint32_t)(at - scanner->text.bytes), 1};
    return pmk_fail_at(error, PMK_ERR_SYNTAX, span, "%s", message);
}

/* Reads up to the next separator, and gives that text without its padding. Between perf's slashes
 * a comma separates terms, not events. The slash of a breakpoint has no partner. */
static struct pmk_input take_string(struct pmk_list_scanner *scanner)
{
    const char *start = scanner->text.bytes + scanner->offset, *end = pmk_end_of(scanner->text);
    const char *at = start;
    bool in_terms = false, may_have_terms = !pmk_starts_breakpoint(start);
    while (at < end && *at != '\n' && *at != '\r' && !(*at == '#' && scanner->has_comments) &&
           (in_terms || !strchr(COMMAS "{}", *at))) {
        in_terms ^= *at == '/' && may_have_terms;
        at = in_terms ? pmk_skip_quoted(at, end) : at + 1;
    }
    scanner->offset = (size_t)(at - scanner->text.bytes);
    while (at > start && strchr(PADDING, at[-1]))
        at--;
    return pmk_between(start, at);
}

static const char *skip_separators(struct pmk_list_scanner *scanner)
{
    const char *at = scanner->text.bytes + scanner->offset;
    while (*at && (strchr(PADDING COMMAS "\n", *at) || (*at == '#' && scanner->has_comments))) {
        scanner->newlines += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    scanner->offset = (size_t)(at - scanner->text.bytes);
    return at;
}

static pmk_status close_group(struct pmk_list_scanner *scanner, const char *brace,
                              struct pmk_list_token *token, pmk_error *error)
{
    if (!scanner->brace)
        return refuse(scanner, brace, "this brace closes no group", error);
    if (scanner->group_is_empty)
        return refuse(scanner, brace, "this group is empty", error);
    scanner->brace = NULL;
    scanner->offset++;
    *token = (struct pmk_list_token){PMK_LIST_CLOSE, take_string(scanner)};
    if (token->text.length && (brace[1] != ':' || token->text.length > MAX_GROUP_MODIFIERS))
        return refuse(scanner, brace + 1,
                      "only a comma, or a few modifiers such as :u, may follow a group", error);
    return PMK_OK;
}

pmk_status pmk_next_in_list(struct pmk_list_scanner *scanner, struct pmk_list_token *token,
                            pmk_error *error)
{
    const char *at = skip_separators(scanner);
    *token = (struct pmk_list_token){PMK_LIST_END, {at, 0}};
    if (!*at)
        return scanner->brace ? refuse(scanner, scanner->brace, "this group is never closed", error)
                              : PMK_OK;
    if (*at == '}')
        return close_group(scanner, at, token, error);
    scanner->group_is_empty = *at == '{';
    if (*at == '{') {
        if (scanner->brace)
            return refuse(scanner, at, "a group cannot hold another group", error);
        scanner->brace = at;
        scanner->offset++;
        token->kind = PMK_LIST_OPEN;
        return PMK_OK;
    }
    *token = (struct pmk_list_token){PMK_LIST_EVENT, take_string(scanner)};
    at = scanner->text.bytes + scanner->offset;
    return *at == '{' ? refuse(scanner, at, "a comma is missing before this group", error) : PMK_OK;
}

/* After slashes perf has no colon, so that is kept only where one set of letters would repeat
 * one. */
struct pmk_input pmk_member_suffix(const char *member, struct pmk_input modifiers)
{
    struct pmk_syntax syntax;
    struct pmk_letters added = {0};
    struct pmk_input letters = {modifiers.bytes + 1, modifiers.length - 1};
    if (pmk_scan(member, &syntax, NULL) || syntax.form != PMK_FORM_SLASHES)
        return modifiers;
    pmk_add_letters(&added, letters);
    return added.set & syntax.letters.set ? modifiers : letters;
}
