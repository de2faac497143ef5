/* Reading the files and folders of a machine, live or recorded. */
#include "base/text.h"
#include "host/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define READ_FLAGS (O_RDONLY | O_BINARY | O_NOINHERIT)
#else
/* Not blocking, so that a pipe in a recording cannot hang the reader. */
#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
#endif

enum { LINE_SIZE = 4096, MAX_SCANNED_BYTES = 64 << 20 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

bool pmk_host_locate(const struct pmk_host *host, const char *path, char located[PMK_PATH_SIZE])
{
    struct pmk_text text = pmk_text_start(located, PMK_PATH_SIZE);
    if (host->cpuinfo && strcmp(path, "/proc/cpuinfo") == 0) {
        pmk_text_add(&text, host->cpuinfo);
    } else {
        pmk_text_add(&text, host->root ? host->root : "");
        pmk_text_add(&text, path);
    }
    return pmk_text_fits(&text);
}

int pmk_host_open_file(const struct pmk_host *host, const char *path)
{
    char located[PMK_PATH_SIZE];
    errno = ENAMETOOLONG;
    int file = pmk_host_locate(host, path, located) ? open(located, READ_FLAGS) : -1;
    if (file < 0)
        pmk_note_failure(host, errno);
    return file;
}

static ssize_t read_some(int file, char *buffer, size_t size)
{
    ssize_t count;
    do
        count = read(file, buffer, size);
    while (count < 0 && errno == EINTR);
    return count;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Ends the text after its last visible character, and returns its first. */
static char *trim(char *start, char *end)
{
    if (end - start >= 3 && memcmp(start, byte_order_mark, 3) == 0)
        start += 3;
    while (start < end && is_space(*start))
        start++;
    while (end > start && is_space(end[-1]))
        end--;
    *end = '\0';
    return start;
}

int pmk_host_read(const struct pmk_host *host, const char *path, char *buffer, size_t size)
{
    buffer[0] = '\0';
    int file = pmk_host_open_file(host, path);
    if (file < 0)
        return errno;
    /* sysfs and regular files give all that they have at once, so one call will do. */
    ssize_t count = read_some(file, buffer, size);
    int failure = count < 0 ? errno : (size_t)count == size ? EFBIG : 0;
    close(file);
    const char *start = trim(buffer, buffer + (failure || count < 0 ? 0 : count));
    memmove(buffer, start, strlen(start) + 1);
    return pmk_note_failure(host, failure);
}

int pmk_host_read_pmu(const struct pmk_host *host, const char *pmu, const char *file, char *buffer,
                      size_t size)
{
    char path[512];
    struct pmk_text text = pmk_text_start(path, sizeof path);
    pmk_text_add(&text, PMK_PMU_FOLDER "/");
    pmk_text_add(&text, pmu);
    pmk_text_add(&text, "/");
    pmk_text_add(&text, file);
    buffer[0] = '\0';
    return pmk_text_fits(&text) ? pmk_host_read(host, path, buffer, size) : ENAMETOOLONG;
}

int64_t pmk_host_pmu_type(const struct pmk_host *host, const char *pmu)
{
    char text[32];
    uint64_t type;
    if (pmk_host_read_pmu(host, pmu, "type", text, sizeof text) ||
        !pmk_parse_number(text, strlen(text), 10, &type) || type > UINT32_MAX)
        return -1;
    return (int64_t)type;
}

bool pmk_host_read_number(const struct pmk_host *host, const char *path, int64_t *value)
{
    char text[32];
    uint64_t size;
    if (pmk_host_read(host, path, text, sizeof text))
        return false;
    const char *digits = text + (text[0] == '-');
    if (!pmk_parse_number(digits, strlen(digits), 10, &size) || size > INT64_MAX)
        return false;
    *value = digits == text ? (int64_t)size : -(int64_t)size;
    return true;
}

int pmk_host_probe(const struct pmk_host *host, const char *path)
{
    char located[PMK_PATH_SIZE];
    if (!pmk_host_locate(host, path, located))
        return ENAMETOOLONG;
    struct stat status;
    return stat(located, &status) ? pmk_note_failure(host, errno) : 0;
}

int pmk_host_list(const struct pmk_host *host, const char *path, pmk_name_visitor *visit,
                  void *state)
{
    char located[PMK_PATH_SIZE];
    if (!pmk_host_locate(host, path, located))
        return ENAMETOOLONG;
    DIR *folder = opendir(located);
    if (!folder)
        return pmk_note_failure(host, errno);
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(folder);
    } while (entry && (entry->d_name[0] == '.' || visit(state, entry->d_name)));
    int failure = entry ? 0 : pmk_note_failure(host, errno);
    closedir(folder);
    return failure;
}

static bool visit_line(char *line, size_t length, pmk_line_visitor *visit, void *state)
{
    char *colon = memchr(line, ':', length);
    return !colon || visit(state, trim(line, colon), trim(colon + 1, line + length));
}

static int scan_file(int file, pmk_line_visitor *visit, void *state)
{
    char block[4096], line[LINE_SIZE] = {0};
    size_t length = 0, total = 0;
    ssize_t count;
    while ((count = read_some(file, block, sizeof block)) > 0) {
        total += (size_t)count;
        if (total > MAX_SCANNED_BYTES)
            return EFBIG;
        for (ssize_t i = 0; i < count; i++) {
            if (block[i] == '\n') {
                if (!visit_line(line, length, visit, state))
                    return 0;
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = block[i];
            }
        }
    }
    if (count < 0)
        return errno;
    visit_line(line, length, visit, state);
    return 0;
}

int pmk_host_scan(const struct pmk_host *host, const char *path, pmk_line_visitor *visit,
                  void *state)
{
    int file = pmk_host_open_file(host, path);
    if (file < 0)
        return errno;
    int failure = pmk_note_failure(host, scan_file(file, visit, state));
    close(file);
    return failure;
}
