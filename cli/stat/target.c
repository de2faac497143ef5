#include "stat/target.h"

#include "results/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum { MAX_PIDS = 10000, MAX_CGROUPS = 10000 };

void stat_add_quoted(struct pmk_text *text, const char *word)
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
        stat_add_quoted(&text, *word);
    }
    return text.buffer;
}

static void add_pid(struct stat_target *target, int pid)
{
    for (size_t i = 0; i < target->pid_count; i++)
        if (target->pids[i] == pid)
            return;
    target->pids[target->pid_count++] = pid;
}

/* Takes what `pgrep` and `pidof` print, too. */
static int read_pids(struct stat_target *target, const struct cli *cli, const char *option)
{
    static const char separators[] = ", \t\r\n";
    target->pids = cli_allocate(MAX_PIDS, sizeof *target->pids);
    const char *list;
    for (size_t n = 0; (list = cli_option_at(cli, option, n)); n++) {
        const char *at = list + strspn(list, separators);
        do {
            size_t length = strcspn(at, separators);
            uint64_t pid;
            if (!pmk_parse_number(at, length, 10, &pid) || !pid || pid > INT_MAX)
                return cli_usage_error("--%s takes ids such as 1234,1240, not \"%.80s\"", option,
                                       list);
            if (target->pid_count == MAX_PIDS)
                return cli_usage_error("--%s takes at most %d ids", option, MAX_PIDS);
            add_pid(target, (int)pid);
            at += length + strspn(at + length, separators);
        } while (*at);
    }
    return CLI_OK;
}

static int choose_tasks(struct stat_target *target, const struct cli *cli, const char *option,
                        pmk_target kind)
{
    target->options.target = kind;
    target->options.flags |= PMK_COUNT_CHILDREN;
    target->kind = option;
    int status = read_pids(target, cli, option);
    struct buffer name = {0};
    for (size_t i = 0; i < target->pid_count; i++)
        buffer_addf(&name, "%s%d", i ? "," : "", target->pids[i]);
    target->name = buffer_text(&name);
    return status;
}

/* Reads one name of a list, in which `\,` is a comma of the name itself. */
static char *read_cgroup(const char **at)
{
    struct buffer name = {0};
    for (; **at && **at != ','; ++*at) {
        *at += (*at)[0] == '\\' && (*at)[1] == ',';
        buffer_add_bytes(&name, *at, 1);
    }
    return buffer_text(&name);
}

/* Takes the name over. One that is given twice is kept once. */
static void add_cgroup(struct stat_target *target, char *name, struct buffer *all)
{
    const char **cgroups = (const char **)target->options.cgroups;
    for (size_t i = 0; i < target->options.cgroup_count; i++) {
        if (strcmp(cgroups[i], name) == 0) {
            free(name);
            return;
        }
    }
    buffer_add(all, all->length ? "," : "");
    buffer_add(all, name);
    cgroups[target->options.cgroup_count++] = name;
}

static int read_cgroups(struct stat_target *target, const char *list, struct buffer *all)
{
    for (const char *at = list;; at++) {
        if (!*at || *at == ',')
            return cli_usage_error("a cgroup's name is missing in \"%.80s\": every event is "
                                   "counted in every cgroup, and / is the root",
                                   list);
        if (target->options.cgroup_count == MAX_CGROUPS)
            return cli_usage_error("-G takes at most %d cgroups", MAX_CGROUPS);
        add_cgroup(target, read_cgroup(&at), all);
        if (!*at)
            return CLI_OK;
    }
}

/* `-a --per-thread`. A counter on a CPU cannot tell threads apart, so each process is attached. */
static int choose_every_task(struct stat_target *target)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return cli_fail("cannot list the processes in /proc: %s", strerror(errno));
    size_t capacity = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        uint64_t pid;
        if (!pmk_parse_number(entry->d_name, strlen(entry->d_name), 10, &pid) || pid > INT_MAX)
            continue;
        target->pids = cli_grow(target->pids, &capacity, target->pid_count + 1, sizeof(int));
        target->pids[target->pid_count++] = (int)pid;
    }
    closedir(processes);
    target->options.target = PMK_TARGET_PROCESS;
    target->options.flags |= PMK_COUNT_CHILDREN;
    target->is_every_task = true;
    target->kind = "pid";
    target->name = cli_copy("all", strlen("all"));
    return CLI_OK;
}

static bool names_cgroups(const struct cli_option *option)
{
    return strcmp(option->name, "cgroup") == 0 || strcmp(option->name, "for-each-cgroup") == 0;
}

static int choose_cgroups(struct stat_target *target, const struct cli *cli)
{
    struct buffer all = {0};
    int status = CLI_OK;
    target->options.target = PMK_TARGET_CGROUP;
    target->options.cgroups = cli_allocate(MAX_CGROUPS, sizeof(char *));
    target->kind = "cgroup";
    for (size_t i = 0; i < cli->given_count && status == CLI_OK; i++)
        if (names_cgroups(cli->given[i].option))
            status = read_cgroups(target, cli->given[i].value, &all);
    target->name = buffer_text(&all);
    return status;
}

int stat_choose_target(struct stat_target *target, const struct cli *cli, char **command)
{
    const char *cpus = cli_option(cli, "cpu");
    bool by_pid = cli_option(cli, "pid"), by_tid = cli_option(cli, "tid");
    bool by_cgroup = cli_option(cli, "cgroup") || cli_option(cli, "for-each-cgroup");
    bool by_cpu = cpus || by_cgroup || cli_option(cli, "all-cpus");
    *target = (struct stat_target){.command = command,
                                   .options = {.size = sizeof target->options,
                                               .cpus = cpus,
                                               .levels = cli->levels,
                                               .flags = PMK_COUNT_PARTIAL}};
    if (by_pid + by_tid + by_cpu > 1)
        return cli_usage_error("count processes (-p), threads (-t) or CPUs (-a, -C, -G), not two "
                               "of these");
    if (cli_option_at(cli, "cpu", 1))
        return cli_usage_error("-C takes one list, such as 0-3,8");
    if (by_pid)
        return choose_tasks(target, cli, "pid", PMK_TARGET_PROCESS);
    if (by_tid)
        return choose_tasks(target, cli, "tid", PMK_TARGET_THREAD);
    if (by_cgroup)
        return choose_cgroups(target, cli);
    if (by_cpu && !cpus && cli_option(cli, "per-thread"))
        return choose_every_task(target);
    if (!by_cpu && !command)
        return cli_usage_error("%s needs a command to run, or a target such as -p PID",
                               cli->command->name);
    target->options.target = by_cpu ? PMK_TARGET_CPUS : PMK_TARGET_COMMAND;
    target->kind = by_cpu ? "cpus" : "command";
    cpus = cpus ? cpus : "all";
    target->name = by_cpu ? cli_copy(cpus, strlen(cpus)) : command_line(command);
    return CLI_OK;
}

void stat_free_target(struct stat_target *target)
{
    for (size_t i = 0; i < target->options.cgroup_count; i++)
        free((char *)target->options.cgroups[i]);
    free((void *)target->options.cgroups);
    free(target->pids);
    free(target->name);
    *target = (struct stat_target){0};
}
