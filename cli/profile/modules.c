#ifdef __linux__
#include "profile/modules.h"

#include "base/bits.h"
#include "results/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_identity(const void *first, const void *second)
{
    const struct profile_module *a = first, *b = second;
    int order = PROFILE_ORDER(a->inode, b->inode);
    order = order ? order : PROFILE_ORDER(a->device, b->device);
    order = order ? order : PROFILE_ORDER(a->modified_ns, b->modified_ns);
    return order ? order : strcmp(a->path, b->path);
}

struct profile_set profile_new_modules(void)
{
    return (struct profile_set){.size = sizeof(struct profile_module), .compare = by_identity};
}

static void release(void *item)
{
    struct profile_module *module = item;
    if (module->fd >= 0)
        close(module->fd);
    profile_elf_close(module->elf);
    profile_free_symbols(&module->symbols);
    free(module->path);
}

void profile_free_modules(struct profile_set *modules)
{
    profile_set_free(modules, release);
}

/* A process in a container has a root folder of its own, which can be reached while it runs. Sets
 * `found` to the path to open, and gives 0 or an errno. */
static int find_file(int pid, struct profile_module *key, struct buffer *found)
{
    struct stat file;
    buffer_addf(found, "/proc/%d/root", pid);
    if (stat(buffer_text(found), &file))
        found->length = 0;
    size_t root = found->length;
    buffer_add(found, key->path);
    if (stat(buffer_text(found), &file)) {
        if (!root || stat(key->path, &file))
            return errno;
        found->length = 0;
        buffer_add(found, key->path);
    }
    key->device = file.st_dev;
    key->inode = file.st_ino;
    key->modified_ns = (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec;
    return S_ISREG(file.st_mode) ? 0 : ENOEXEC;
}

/* The process may have exited since `found` was looked at. */
static int open_file(struct profile_module *module, const char *found)
{
    const char *const paths[] = {found, module->path};
    for (size_t i = 0; i < PMK_COUNT_OF(paths); i++) {
        struct stat file;
        int fd = open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0 && !fstat(fd, &file) && file.st_ino == module->inode) {
            module->fd = fd;
            return 0;
        }
        if (fd >= 0) {
            close(fd);
            errno = ESTALE;
        }
    }
    return errno;
}

struct profile_module *profile_module_of(struct profile_set *modules, int pid, const char *path)
{
    struct profile_module key = {.path = (char *)path, .fd = -1};
    if (!*path || !strcmp(path, "//anon"))
        key.path = "[anonymous]";
    bool is_file = key.path[0] == '/';
    struct buffer found = {0};
    key.failure = is_file ? find_file(pid, &key, &found) : 0;
    struct profile_module *module = profile_set_get(modules, &key);
    if (!module->name) {
        module->path = cli_copy(key.path, strlen(key.path));
        module->name = is_file ? strrchr(module->path, '/') + 1 : module->path;
        if (is_file && !key.failure)
            module->failure = open_file(module, buffer_text(&found));
    }
    free(found.bytes);
    return module;
}

static bool is_kernel(const struct profile_module *module)
{
    return !strcmp(module->path, PROFILE_KERNEL);
}

static void read_symbols(struct profile_module *module)
{
    if (module->is_read)
        return;
    if (is_kernel(module))
        profile_read_kernel_symbols(&module->symbols);
    else if (module->fd >= 0)
        module->elf = profile_elf_open(module->path, module->fd, &module->symbols);
    profile_sort_symbols(&module->symbols);
    module->fd = -1;
    module->is_read = true;
}

const char *profile_function_at(struct profile_module *module, uint64_t offset)
{
    read_symbols(module);
    uint64_t address = offset;
    bool known =
        module->elf ? profile_elf_address(module->elf, offset, &address) : is_kernel(module);
    return known ? profile_symbol_at(&module->symbols, address) : NULL;
}

const char *profile_line_at(struct profile_module *module, uint64_t offset, int *line)
{
    read_symbols(module);
    uint64_t address;
    return module->elf && profile_elf_address(module->elf, offset, &address)
               ? profile_elf_line(module->elf, address, line)
               : NULL;
}
#endif
