#include "common/report.h"

#include "common/json.h"
#include "common/terminal.h"

#include <stdarg.h>

/* A long input is shown as this many bytes around its fault. */
enum { SHOWN_BYTES = 160, SHOWN_BEFORE = 60, MESSAGE_SIZE = 2048 };

static bool as_json;
static const char *command_name;

void cli_report_setup(bool json, const char *command)
{
    as_json = json;
    command_name = command;
}

static void print_heading(enum cli_style style, const char *label, struct cli_place place,
                          const char *message)
{
    fflush(stdout);
    cli_put(stderr, style, label);
    fputc(' ', stderr);
    if (place.file) {
        cli_put(stderr, CLI_PLAIN, place.file);
        if (place.line)
            fprintf(stderr, ":%lu", (unsigned long)place.line);
        fputs(": ", stderr);
    }
    cli_put(stderr, CLI_PLAIN, message);
    fputc('\n', stderr);
}

/* In ASCII, as the library's messages are, so that the carets line up on any terminal. */
static size_t print_bytes(const char *input, size_t from, size_t to)
{
    int columns = 0;
    for (size_t i = from; i < to; i++) {
        unsigned char byte = (unsigned char)input[i];
        columns += byte >= ' ' && byte <= '~' ? fprintf(stderr, "%c", byte)
                                              : fprintf(stderr, "\\x%02x", byte);
    }
    return columns > 0 ? (size_t)columns : 0;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Prints the input, and starts the next line with carets if a part of it is to blame. */
static bool print_input(const pmk_error *error, const char *input)
{
    size_t length = strlen(input), start = least(error->start, length);
    size_t first = length > SHOWN_BYTES && start > SHOWN_BEFORE ? start - SHOWN_BEFORE : 0;
    size_t last = least(first + SHOWN_BYTES, length);
    size_t end = start + least(error->length, last - start);

    size_t column = cli_put(stderr, CLI_PLAIN, first ? "  ..." : "  ");
    column += print_bytes(input, first, start);
    size_t carets = print_bytes(input, start, end);
    print_bytes(input, end, last);
    fputs(last < length ? "...\n" : "\n", stderr);
    if (!error->length)
        return false;
    cli_pad(stderr, 0, column, 0);
    fputs(cli_style(stderr, CLI_RED), stderr);
    for (size_t i = 0; i < carets || i == 0; i++)
        fputc('^', stderr);
    fputs(cli_style(stderr, CLI_PLAIN), stderr);
    return true;
}

static void print_hint(const char *hint, bool after_carets)
{
    if (*hint) {
        fputs(after_carets ? " " : "  ", stderr);
        cli_put(stderr, CLI_GREEN, hint);
    }
    if (*hint || after_carets)
        fputc('\n', stderr);
}

static void print_json(const char *code, const char *message, const pmk_error *error,
                       const char *input, struct cli_place place)
{
    char shown[PMK_MAX_STRING + 1];
    snprintf(shown, sizeof shown, "%s", input ? input : "");
    json_t *details =
        json_pack("{ss so so so sI sI so so}", "code", code, "message", cli_json_text(message),
                  "hint", cli_json_text(*error->hint ? error->hint : NULL), "input",
                  cli_json_text(input ? shown : NULL), "start", (json_int_t)error->start, "length",
                  (json_int_t)error->length, "file", cli_json_text(place.file), "line",
                  place.line ? json_integer((json_int_t)place.line) : json_null());
    cli_json_print_line(stderr, json_pack("{so}", "error", details));
}

void cli_show_error(const pmk_error *error, const char *input, struct cli_place place)
{
    if (as_json) {
        print_json(pmk_status_name(error->code), error->message, error, input, place);
        return;
    }
    print_heading(CLI_RED, "error:", place, error->message);
    print_hint(error->hint, input && *input && print_input(error, input));
}

PMK_PRINTF(2, 0)
static void format_message(char message[MESSAGE_SIZE], const char *format, va_list arguments)
{
    if (vsnprintf(message, MESSAGE_SIZE, format, arguments) >= MESSAGE_SIZE)
        memcpy(message + MESSAGE_SIZE - sizeof "...", "...", sizeof "...");
}

void cli_show_message(int status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);

    pmk_error error = {0};
    struct cli_place nowhere = {0};
    if (status == CLI_USAGE)
        pmk_hint(&error, "see `pmukit %s%s--help`", command_name ? command_name : "",
                 command_name ? " " : "");
    if (as_json) {
        print_json(status == CLI_USAGE ? "usage" : "failed", message, &error, NULL, nowhere);
        return;
    }
    print_heading(CLI_RED, "error:", nowhere, message);
    print_hint(error.hint, false);
}

void cli_warn(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);
    if (as_json)
        cli_json_print_line(stderr,
                            json_pack("{s{so}}", "warning", "message", cli_json_text(message)));
    else
        print_heading(CLI_YELLOW, "warning:", (struct cli_place){0}, message);
}
