/* Whose events to count, and what reports call them. */
#include "stat/stat.h"

#include <limits.h>

enum { MAX_PIDS = 10000 };

static void add_quoted(struct pmk_text *text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=./,:@%";
    if (*word && !word[strspn(word, plain)]) {
        pmk_text_add(text, word);
        return;
    }
    pmk_text_add(text, "'");
    for (; *word; word++)
        pmk_text_add_bytes(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    pmk_text_add(text, "'");
}

static char *command_line(char **words)
{
    size_t size = 1;
    for (char **word = words; *word; word++)
        size += 4 * strlen(*word) + 3;
    struct pmk_text text = pmk_text_start(cli_allocate(size, 1), size);
    for (char **word = words; *word; word++) {
        pmk_text_add(&text, word == words ? "" : " ");
        add_quoted(&text, *word);
    }
    return text.buffer;
}

static void add_pid(struct stat_job *job, int pid)
{
    for (size_t i = 0; i < job->pid_count; i++)
        if (job->pids[i] == pid)
            return;
    job->pids[job->pid_count++] = pid;
}

/* Takes what `pgrep` and `pidof` print, too. */
static int read_pids(struct stat_job *job, const char *option)
{
    static const char separators[] = ", \t\r\n";
    job->pids = cli_allocate(MAX_PIDS, sizeof *job->pids);
    const char *list;
    for (size_t n = 0; (list = cli_option_at(job->cli, option, n)); n++) {
        const char *at = list + strspn(list, separators);
        do {
            size_t length = strcspn(at, separators);
            uint64_t pid;
            if (!pmk_parse_number(at, length, 10, &pid) || !pid || pid > INT_MAX)
                return cli_usage_error("--%s takes ids such as 1234,1240, not \"%.80s\"", option,
                                       list);
            if (job->pid_count == MAX_PIDS)
                return cli_usage_error("--%s takes at most %d ids", option, MAX_PIDS);
            add_pid(job, (int)pid);
            at += length + strspn(at + length, separators);
        } while (*at);
    }
    return CLI_OK;
}

static int choose_tasks(struct stat_job *job, const char *option, pmk_target target)
{
    job->target.target = target;
    job->target.flags |= PMK_COUNT_CHILDREN;
    job->subject_kind = option;
    int status = read_pids(job, option);
    size_t size = job->pid_count * sizeof "2147483647," + 1;
    struct pmk_text text = pmk_text_start(cli_allocate(size, 1), size);
    for (size_t i = 0; i < job->pid_count; i++)
        pmk_text_addf(&text, "%s%d", i ? "," : "", job->pids[i]);
    job->subject = text.buffer;
    return status;
}

static void choose_cpus(struct stat_job *job, const char *cpus, const char *cgroup)
{
    job->target.target = cgroup ? PMK_TARGET_CGROUP : PMK_TARGET_CPUS;
    job->target.cpus = cpus;
    job->target.cgroup = cgroup;
    job->subject_kind = cgroup ? "cgroup" : "cpus";
    const char *name = cgroup ? cgroup : cpus ? cpus : "all";
    job->subject = cli_copy(name, strlen(name));
}

int stat_choose_target(struct stat_job *job)
{
    const struct cli *cli = job->cli;
    const char *cpus = cli_option(cli, "cpu"), *cgroup = cli_option(cli, "cgroup");
    bool by_pid = cli_option(cli, "pid"), by_tid = cli_option(cli, "tid");
    bool by_cpu = cpus || cgroup || cli_option(cli, "all-cpus");
    job->target = (pmk_count_options){
        .size = sizeof job->target, .levels = cli->levels, .flags = PMK_COUNT_PARTIAL};
    if (by_pid + by_tid + by_cpu > 1)
        return cli_usage_error("count processes (-p), threads (-t) or CPUs (-a, -C, -G), not two "
                               "of these");
    if (cli_option_at(cli, "cgroup", 1) || cli_option_at(cli, "cpu", 1))
        return cli_usage_error("-G takes one cgroup, and -C one list such as 0-3,8");
    if (by_pid)
        return choose_tasks(job, "pid", PMK_TARGET_PROCESS);
    if (by_tid)
        return choose_tasks(job, "tid", PMK_TARGET_THREAD);
    if (by_cpu) {
        choose_cpus(job, cpus, cgroup);
        return CLI_OK;
    }
    if (!job->command)
        return cli_usage_error("stat needs a command to run, or one of -p, -a, -C and -G");
    job->target.target = PMK_TARGET_COMMAND;
    job->subject_kind = "command";
    job->subject = command_line(job->command);
    return CLI_OK;
}
