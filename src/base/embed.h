/* Puts a file's bytes in read-only data, aligned and followed by a zero byte. The assembler does
 * this at once, where a C array of megabytes takes the compiler seconds. */
#ifndef PMK_BASE_EMBED_H
#define PMK_BASE_EMBED_H

#define PMK_QUOTE_(text) #text
#define PMK_QUOTE(text) PMK_QUOTE_(text)

#if defined(__APPLE__)
#define PMK_EMBED_ENTER ".const_data\n"
#define PMK_EMBED_LEAVE ".text\n"
#define PMK_EMBED_LINKAGE __attribute__((visibility("hidden")))
#elif defined(_WIN32)
#define PMK_EMBED_ENTER ".section .rdata,\"dr\"\n"
#define PMK_EMBED_LEAVE ".text\n"
#define PMK_EMBED_LINKAGE
#else
/* A section of its own, which the linker places after the library's other constants. */
#define PMK_EMBED_ENTER ".pushsection .pmukit_data,\"a\"\n"
#define PMK_EMBED_LEAVE ".popsection\n"
#define PMK_EMBED_LINKAGE __attribute__((visibility("hidden")))
#endif

/* Declares `const char symbol[]`, for this source file alone. `path` is a string literal. The file
 * needs -fno-lto, or its functions may be moved away from the bytes. */
#define PMK_EMBED(symbol, path)                                                     \
    __asm__(PMK_EMBED_ENTER ".balign 64\n" PMK_QUOTE(__USER_LABEL_PREFIX__) #symbol \
            ":\n.incbin \"" path "\"\n.byte 0\n" PMK_EMBED_LEAVE);                  \
    extern PMK_EMBED_LINKAGE const char(symbol)[]

#endif
