#include "common/terminal.h"

#include "common/unicode.h"

#include <stdlib.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/ioctl.h>
#endif

bool cli_is_terminal(FILE *stream)
{
    static int known[2] = {-1, -1};
    if (stream != stdout && stream != stderr)
        return false;
    int *answer = &known[stream == stderr];
    if (*answer < 0)
        *answer = isatty(fileno(stream)) != 0;
    return *answer;
}

static size_t ask_width(void)
{
#ifndef _WIN32
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
#endif
    return 80;
}

size_t cli_terminal_width(void)
{
    static size_t width;
    if (!width && cli_is_terminal(stdout))
        width = ask_width();
    return width;
}

static bool wants_colour(FILE *stream)
{
    if (!cli_is_terminal(stream))
        return false;
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
#ifdef _WIN32
    /* The classic console, which sets no TERM, would print the sequences as text. */
    if (!terminal)
        return false;
#endif
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

const char *cli_style(FILE *stream, enum cli_style style)
{
    static const char sequences[][8] = {
        [CLI_PLAIN] = "\033[0m",  [CLI_BOLD] = "\033[1m",      [CLI_DIM] = "\033[2m",
        [CLI_RED] = "\033[1;31m", [CLI_YELLOW] = "\033[1;33m", [CLI_GREEN] = "\033[32m",
        [CLI_CYAN] = "\033[36m",
    };
    return wants_colour(stream) ? sequences[style] : "";
}

/* Controls, and the marks that reverse the direction of text. */
static bool is_control(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

size_t cli_printable(const char *bytes, size_t length, size_t *columns)
{
    size_t at = cli_ascii_span(bytes, length), count = at;
    for (; at < length; count++) {
        uint32_t c = 0;
        size_t size = cli_utf8_read(bytes + at, length - at, &c);
        if (!size || is_control(c))
            break;
        at += size;
    }
    *columns += count;
    return at;
}

size_t cli_write(FILE *stream, const char *bytes, size_t length)
{
    size_t columns = 0;
    for (size_t at = 0; at < length;) {
        size_t size = cli_printable(bytes + at, length - at, &columns);
        fwrite(bytes + at, 1, size, stream);
        at += size;
        if (at < length) {
            fprintf(stream, "\\x%02x", (unsigned char)bytes[at++]);
            columns += 4;
        }
    }
    return columns;
}

size_t cli_put(FILE *stream, enum cli_style style, const char *text)
{
    if (style == CLI_PLAIN || !wants_colour(stream))
        return cli_write(stream, text, strlen(text));
    fputs(cli_style(stream, style), stream);
    size_t columns = cli_write(stream, text, strlen(text));
    fputs(cli_style(stream, CLI_PLAIN), stream);
    return columns;
}

size_t cli_pad(FILE *stream, size_t at, size_t column, size_t least)
{
    size_t count = at + least < column ? column - at : least;
    static const char spaces[] = "                                ";
    for (size_t left = count, size; left; left -= size) {
        size = left < strlen(spaces) ? left : strlen(spaces);
        fwrite(spaces, 1, size, stream);
    }
    return at + count;
}

void cli_put_wrapped(const char *text, size_t at, size_t indent)
{
    enum { NARROWEST = 20 };
    size_t width = cli_terminal_width();
    for (bool first = true; width >= indent + NARROWEST && *text; first = false) {
        size_t word = strcspn(text, " ");
        if (at > indent && at + !first + word >= width) {
            putchar('\n');
            at = cli_pad(stdout, 0, indent, 0);
        } else if (!first) {
            at = cli_pad(stdout, at, 0, 1);
        }
        at += cli_write(stdout, text, word);
        text += word + strspn(text + word, " ");
    }
    cli_put(stdout, CLI_PLAIN, text);
    putchar('\n');
}
