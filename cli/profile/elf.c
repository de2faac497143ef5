/* All that `profile` asks of elfutils. */
#ifdef __linux__
#include "profile/symbols.h"

#include <unistd.h>

#ifdef PMK_HAVE_ELFUTILS
#include "common/memory.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>

const bool profile_has_elfutils = true;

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
        dwfl_module_getsym_info(module, index, &symbol, &address, &section, &elf, &bias);
    int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !*name || section == SHN_UNDEF)
        return;
    if (gelf_getehdr(elf, &file) && file.e_machine == EM_ARM)
        address &= ~(GElf_Addr)1;
    uint64_t size = symbol.st_size;
    if (!size && gelf_getshdr(elf_getscn(elf, section), &header))
        size = header.sh_addr + bias + header.sh_size - address;
    profile_add_symbol(symbols, address, size, name,
                       2 * (symbol.st_size != 0) + (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL));
}

struct profile_elf *profile_elf_open(const char *path, int fd, struct profile_symbols *symbols)
{
    /* With these, a stripped file's symbols and lines come from its separate debug file. */
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *session = dwfl_begin(&callbacks);
    if (!session)
        cli_out_of_memory();
    Dwfl_Module *module = dwfl_report_elf(session, path, path, fd, 0, true);
    if (!module)
        close(fd);
    if (!module || dwfl_report_end(session, NULL, NULL)) {
        dwfl_end(session);
        return NULL;
    }
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++)
        add_function(module, i, symbols);
    struct profile_elf *elf = cli_allocate(1, sizeof *elf);
    *elf = (struct profile_elf){session, module};
    return elf;
}

void profile_elf_close(struct profile_elf *elf)
{
    if (elf)
        dwfl_end(elf->session);
    free(elf);
}

bool profile_elf_address(const struct profile_elf *elf, uint64_t offset, uint64_t *address)
{
    GElf_Addr bias;
    Elf *file = dwfl_module_getelf(elf->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr + bias;
            return true;
        }
    }
    return false;
}

/* The units are searched one by one because Clang writes no index of their addresses. */
const char *profile_elf_line(const struct profile_elf *elf, uint64_t address, int *line)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(elf->module, unit, &bias));) {
        if (dwarf_haspc(unit, address - bias) <= 0)
            continue;
        Dwarf_Line *found = dwarf_getsrc_die(unit, address - bias);
        return found && !dwarf_lineno(found, line) ? dwarf_linesrc(found, NULL, NULL) : NULL;
    }
    return NULL;
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"

const bool profile_has_elfutils = false;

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
