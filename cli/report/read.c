/* Finds out which format a file has, and hands its lines to that format's reader. Lines before the
 * first count are passed over: they are a title, a warning or the output of the program. */
#include "report/formats.h"

#include <stdlib.h>

static enum report_verdict (*const readers[])(struct report_state *, const char *) = {
    [REPORT_OWN_JSON] = report_own_json,   [REPORT_OWN_CSV] = report_own_csv,
    [REPORT_PERF_JSON] = report_perf_json, [REPORT_PERF_FIELDS] = report_perf_fields,
    [REPORT_PERF_TEXT] = report_perf_text,
};

/* Such as #REF! or #N/A in a count's place, which must not pass for a comment. */
static bool is_spreadsheet_error(const char *text)
{
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    return length >= 3 && text[1 + length] && strchr(",;\t\"", text[1 + length]);
}

static enum report_verdict try_formats(struct report_state *state, const char *line)
{
    if (strncmp(line, "Counts for ", 11) == 0)
        return report_verdict_of(report_refuse(&state->reader, state->reader.line,
                                               "save the counts with --json or --csv",
                                               "this is the table that pmukit prints for people"));
    enum report_verdict verdict = REPORT_FOREIGN;
    for (int format = REPORT_OWN_JSON; format <= REPORT_PERF_TEXT && verdict == REPORT_FOREIGN;
         format++)
        verdict = readers[format](state, line);
    return verdict;
}

static int take_verdict(struct report_state *state, enum report_verdict verdict)
{
    struct report_reader *reader = &state->reader;
    if (verdict == REPORT_FOREIGN && state->format && !reader->foreign_lines++)
        reader->first_foreign_line = reader->line;
    return verdict == REPORT_REFUSED ? CLI_FAILED : CLI_OK;
}

static int read_line(struct report_state *state, const char *line)
{
    struct report_reader *reader = &state->reader;
    const char *start = line + strspn(line, " \t\",;");
    if (state->format == REPORT_OWN_JSON)
        return take_verdict(state, report_own_json(state, line));
    if (strncmp(start, "# started on", 12) == 0 && state->format != REPORT_UNKNOWN) {
        state->perf_text.has_heading = state->perf_text.has_ended = false;
        return report_end_run(reader, false);
    }
    if (!*start ||
        (*start == '#' && !is_spreadsheet_error(start) && state->format != REPORT_PERF_TEXT))
        return CLI_OK;
    enum report_verdict verdict =
        state->format ? readers[state->format](state, line) : try_formats(state, line);
    /* A run of perf with other options may have been added to the file. */
    if (verdict == REPORT_FOREIGN && state->format && state->format != REPORT_PERF_TEXT &&
        strstr(line, "Performance counter stats for"))
        verdict = report_perf_text(state, line);
    return take_verdict(state, verdict);
}

static int finish(struct report_state *state)
{
    struct report_reader *reader = &state->reader;
    if (report_end_run(reader, true) != CLI_OK)
        return CLI_FAILED;
    return reader->reports ? CLI_OK
                           : report_refuse(reader, 0,
                                           "it must be the output of `pmukit stat` with --json or "
                                           "--csv, or of `perf stat`, which writes to stderr",
                                           "it holds no counts");
}

int report_read(const struct report_source *source)
{
    const char *name = strcmp(source->path, "-") == 0 ? "standard input" : source->path;
    struct cli_text_file *file = cli_open_text(source->path, name, true);
    if (!file)
        return CLI_FAILED;
    struct report_state *state = cli_allocate(1, sizeof *state);
    state->file = file;
    state->reader = (struct report_reader){
        .source = source, .name = name, .is_perf = true, .results.scope = PMK_SCOPE_UNKNOWN};
    int status = CLI_OK;
    for (const char *line; status == CLI_OK && (line = report_next_line(state));)
        status = read_line(state, line);
    if (cli_close_text(file) != CLI_OK)
        status = CLI_FAILED;
    if (status == CLI_OK)
        status = finish(state);
    report_reader_free(&state->reader);
    free(state->fields.copy.bytes);
    free(state->text.bytes);
    report_json_free(&state->json.scan);
    free(state);
    return status;
}
