/* All that `profile` asks of elfutils. */
#ifdef __linux__
#include "profile/symbols.h"

#include <unistd.h>

#ifdef PMK_HAVE_ELFUTILS
#include "common/memory.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

#define FUNCTIONS(X)                \
    X(dwarf_getsrc_die)             \
    X(dwarf_haspc)                  \
    X(dwarf_lineno)                 \
    X(dwarf_linesrc)                \
    X(dwfl_begin)                   \
    X(dwfl_build_id_find_elf)       \
    X(dwfl_end)                     \
    X(dwfl_module_addrdie)          \
    X(dwfl_module_getelf)           \
    X(dwfl_module_getsym_info)      \
    X(dwfl_module_getsymtab)        \
    X(dwfl_module_nextcu)           \
    X(dwfl_offline_section_address) \
    X(dwfl_report_elf)              \
    X(dwfl_report_end)              \
    X(dwfl_standard_find_debuginfo) \
    X(elf_getscn)                   \
    X(gelf_getehdr)                 \
    X(gelf_getphdr)                 \
    X(gelf_getshdr)

#define MEMBER(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(MEMBER)
} lib;

#ifdef PMK_LOADS_LIBRARIES
/* Linking libdw would make every subcommand load five more libraries as it starts. */
static bool find_functions(void)
{
    void *library = dlopen("libdw.so.1", RTLD_LAZY);
    bool found = library;
#define FIND(name) found = found && (*(void **)&lib.name = dlsym(library, #name));
    FUNCTIONS(FIND)
    return found;
}
#else
static bool find_functions(void)
{
#define FIND(name) lib.name = name;
    FUNCTIONS(FIND)
    return true;
}
#endif

const char *profile_lack_of_elfutils(void)
{
    static bool found;
    found = found || find_functions();
    return found ? NULL : "elfutils' libdw.so.1 cannot be loaded";
}

struct profile_elf {
    Dwfl *session;
    Dwfl_Module *module;
};

/* A function of 32-bit Arm has bit 0 set if it is Thumb code. A label with no size ends, at the
 * latest, with its section. */
static void add_function(Dwfl_Module *module, int index, struct profile_symbols *symbols)
{
    GElf_Sym symbol;
    GElf_Addr address;
    GElf_Word section;
    GElf_Ehdr file;
    GElf_Shdr header;
    Elf *elf;
    Dwarf_Addr bias;
    const char *name =
        lib.dwfl_module_getsym_info(module, index, &symbol, &address, &section, &elf, &bias);
    int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !*name || section == SHN_UNDEF)
        return;
    if (lib.gelf_getehdr(elf, &file) && file.e_machine == EM_ARM)
        address &= ~(GElf_Addr)1;
    uint64_t size = symbol.st_size;
    if (!size && lib.gelf_getshdr(lib.elf_getscn(elf, section), &header))
        size = header.sh_addr + bias + header.sh_size - address;
    profile_add_symbol(symbols, address, size, name,
                       2 * (symbol.st_size != 0) + (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL));
}

struct profile_elf *profile_elf_open(const char *path, int fd, struct profile_symbols *symbols)
{
    if (profile_lack_of_elfutils()) {
        close(fd);
        return NULL;
    }
    /* With these, a stripped file's symbols and lines come from its separate debug file. Many
     * systems set the variable, with which libdw would first wait for a server to send that. */
    static Dwfl_Callbacks callbacks;
    callbacks = (Dwfl_Callbacks){.find_elf = lib.dwfl_build_id_find_elf,
                                 .find_debuginfo = lib.dwfl_standard_find_debuginfo,
                                 .section_address = lib.dwfl_offline_section_address};
    unsetenv("DEBUGINFOD_URLS");
    Dwfl *session = lib.dwfl_begin(&callbacks);
    if (!session)
        cli_out_of_memory();
    Dwfl_Module *module = lib.dwfl_report_elf(session, path, path, fd, 0, true);
    if (!module)
        close(fd);
    if (!module || lib.dwfl_report_end(session, NULL, NULL)) {
        lib.dwfl_end(session);
        return NULL;
    }
    for (int i = 1, count = lib.dwfl_module_getsymtab(module); i < count; i++)
        add_function(module, i, symbols);
    struct profile_elf *elf = cli_allocate(1, sizeof *elf);
    *elf = (struct profile_elf){session, module};
    return elf;
}

void profile_elf_close(struct profile_elf *elf)
{
    if (elf)
        lib.dwfl_end(elf->session);
    free(elf);
}

bool profile_elf_address(const struct profile_elf *elf, uint64_t offset, uint64_t *address)
{
    GElf_Addr bias;
    Elf *file = lib.dwfl_module_getelf(elf->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; file && lib.gelf_getphdr(file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr + bias;
            return true;
        }
    }
    return false;
}

/* Clang writes no index of the units' addresses, so they may have to be searched one by one. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = lib.dwfl_module_addrdie(module, address, bias);
    if (unit && lib.dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = lib.dwfl_module_nextcu(module, unit, bias));)
        if (lib.dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

const char *profile_elf_line(const struct profile_elf *elf, uint64_t address, int *line)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = unit_at(elf->module, address, &bias);
    Dwarf_Line *found = unit ? lib.dwarf_getsrc_die(unit, address - bias) : NULL;
    return found && !lib.dwarf_lineno(found, line) ? lib.dwarf_linesrc(found, NULL, NULL) : NULL;
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *profile_lack_of_elfutils(void)
{
    return "this pmukit was built without elfutils";
}

struct profile_elf *profile_elf_open(const char *path, int fd, struct profile_symbols *symbols)
{
    close(fd);
    return NULL;
}

void profile_elf_close(struct profile_elf *elf)
{
}

bool profile_elf_address(const struct profile_elf *elf, uint64_t offset, uint64_t *address)
{
    return false;
}

const char *profile_elf_line(const struct profile_elf *elf, uint64_t address, int *line)
{
    return NULL;
}
#endif
#endif
