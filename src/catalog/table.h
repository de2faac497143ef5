/* The compiled tables: one block of offsets with no pointers, so it needs no relocation.
 *
 * First come the models with their layouts, then the entries of all models, then what the entries
 * point to, and last the descriptions, away from all that encoding reads. Models repeat one
 * another, so equal names, bits, rules and lists of unit masks are stored once.
 *
 * Offsets in the header, the boxes and the CPUs count from the table; those in an entry from the
 * entry; all others from the model. 0 means none. A new member also goes in compile/shapes.c. */
#ifndef PMK_CATALOG_TABLE_H
#define PMK_CATALOG_TABLE_H

#include "base/cpu_id.h"

#include <stdint.h>

/* A pack is recompiled if these headers have changed. Raise this if only a meaning does. */
enum { PMK_TABLE_VERSION = 1 };

enum {
    PMK_WORDS = 3, /* register values in an encoding */
    PMK_LEVEL_COUNT = 5,
    PMK_MAX_REGISTERS = 8,
    PMK_MAX_CHOICES = 3,
    PMK_MAX_FIELDS = 64,
    PMK_MAX_GROUPS = 8,
    PMK_MAX_BOXES = 16384,
    PMK_MAX_ENTRIES = 1048574, /* in a model */
    PMK_MAX_NAME_LENGTH = 255
};

struct pmk_table {
    uint32_t version, size;
    uint32_t box_count, boxes;
    uint32_t cpu_count, cpus;
    uint32_t slot_mask, slots;                /* the index of box and model names */
    uint32_t metric_list_count, metric_lists; /* see metrics.h */
};

/* One PMU. The boxes of a model are adjacent. */
struct pmk_box {
    uint32_t name;
    uint32_t kernel; /* its names in sysfs, separated by commas */
    uint32_t model;
    uint32_t pfm4_id;
};

struct pmk_cpu {
    uint64_t low[PMK_ID_PARTS], high[PMK_ID_PARTS];
    uint32_t vendor;
    uint32_t models; /* a list of model offsets, ended by 0 */
    uint16_t fallback;
    uint16_t traits; /* PMK_CPU_* */
    uint32_t names;  /* what --cpuid may call the lowest of these CPUs, separated by commas */
};

enum {
    PMK_CPU_DEVICE = 1 << 0,       /* the identity is that of an attached device, with no core */
    PMK_CPU_PMU_BY_CPUS = 1 << 1,  /* a core's kernel PMU is known by the CPUs that it covers */
    PMK_CPU_MIXED_CORES = 1 << 2,  /* several core models of one identity are types of core */
    PMK_CPU_NO_CORE_MODEL = 1 << 3 /* not even the model of an `else` line fits its cores */
};

/* What Linux's driver does with the bits of perf_event_attr: see context/dropped_bits.c. */
struct pmk_driver_rule {
    uint64_t kind;        /* PMK_DRIVER_*; 0 ends a list */
    uint64_t mask, value; /* it applies where (config & mask) == value */
    uint64_t bits;
};

enum {
    PMK_TRAIT_RAW_UMASK = 1 << 0,
    PMK_TRAIT_EDGE_NEEDS_CMASK = 1 << 1,
    PMK_TRAIT_GENERIC = 1 << 2,
    PMK_TRAIT_ARCHITECTURAL = 1 << 3,
    PMK_TRAIT_DEPRECATED = 1 << 4,
    PMK_TRAIT_RAW_CODES = 1 << 5, /* takes rNNN for an event's name */
    PMK_TRAIT_HW_SAMPLING = 1 << 6,
    PMK_TRAIT_IF_EXPORTED = 1 << 7,    /* a core PMU that is present only if the kernel has it */
    PMK_TRAIT_CPUID_EVENTS = 1 << 8,   /* it starts with the events of CPUID leaf 0xA */
    PMK_TRAIT_LISTED_EVENTS = 1 << 10, /* it has its optional events only if sysfs lists them */
    PMK_TRAIT_OTHER_NAMES = 1 << 14,   /* it is searched for names, but is no PMU of the machine */
    PMK_TRAIT_PFM4_KEEPS_KERNEL = 1 << 9 /* libpfm4 never excludes the kernel */
};

struct pmk_model {
    uint64_t always[PMK_WORDS];
    uint64_t level_bits[PMK_LEVEL_COUNT]; /* in code 0, for each PMK_LEVEL_* */
    uint64_t pfm4_level_bits[PMK_LEVEL_COUNT];
    uint64_t inverted[2]; /* level bits that exclude: natively, and for libpfm4 */
    uint64_t select_mask; /* the `event` field, in code 0 */
    uint64_t scale;       /* the bits of a double */
    uint32_t name, title, arch, known_as, unit;
    uint32_t traits, levels;
    uint32_t first_box, box_count;
    uint32_t event_count, entry_count; /* the entries are the events and their unit masks */
    uint32_t entries;      /* entry number 0. The events come first; unit masks lie further on */
    uint32_t descriptions; /* one offset for each event */
    uint32_t slot_mask, slots;
    uint32_t registers, fields, modifiers;
    uint32_t moves[2];              /* natively, and for libpfm4; each list ends with a zero mask */
    uint32_t offered[4];            /* the modifiers that each pmk_dialect has */
    uint32_t initials[32];          /* the modifiers, by the low five bits of their first letter */
    uint32_t schedule;              /* see schedule.h */
    uint32_t driver_rules;          /* a list of pmk_driver_rule */
    uint32_t box_patterns;          /* the names in sysfs of any box, with % for a number */
    uint32_t loud, quiet, if_given; /* the modifiers that have these PMK_MOD_* flags */
    uint16_t tag_mask;              /* the bits of a slot that hold its tag */
    uint16_t unused[3];
    uint16_t conditional; /* modifiers that apply only with a unit mask that uses them */
    uint16_t edge, cmask; /* the bits of these two modifiers, for the trait */
    uint8_t kind, counters, fixed_counters, max_codes;
    uint8_t register_count, field_count, always_registers;
    uint8_t code_registers[PMK_WORDS]; /* the visible registers that can be each code */
};

struct pmk_register {
    uint64_t choices[PMK_MAX_CHOICES]; /* sets of fields; one with nothing set takes `fallback` */
    uint64_t fallback;
    uint64_t copied; /* the bits that it takes from code 0 */
    uint32_t name;
    uint16_t code, hidden;
};

struct pmk_field {
    uint64_t mask;
    uint32_t name, description;
    uint16_t owner; /* its register */
    uint16_t code, view, unused;
};

enum { PMK_TO_CONFIG, PMK_TO_CONFIG1, PMK_TO_CONFIG2, PMK_TO_TYPE, PMK_TO_COUNT };

/* Carries bits of a register to perf_event_attr, rotated left. */
struct pmk_move {
    uint64_t mask;
    uint16_t registers; /* applies to encodings that have one of these */
    uint16_t code, to, rotation;
};

/* A set of modifiers is a bit mask of ids: first the model's own, then perf_event_attr's. */
enum pmk_modifier_id {
    PMK_MAX_MODIFIERS = 16,
    PMK_MOD_U = PMK_MAX_MODIFIERS,
    PMK_MOD_K,
    PMK_MOD_H,
    PMK_MOD_PERIOD,
    PMK_MOD_FREQ,
    PMK_MOD_PRECISE,
    PMK_MOD_EXCL,
    PMK_MOD_MG,
    PMK_MOD_MH,
    PMK_MOD_CPU,
    PMK_MOD_PINNED,
    PMK_MOD_HW_SMPL,
    PMK_MOD_END
};

enum {
    PMK_MOD_BOOLEAN = 1 << 0,
    PMK_MOD_ENABLES = 1 << 1,    /* `also` is set even by the value 0 */
    PMK_MOD_GUEST = 1 << 2,      /* asks for virtual machines alone */
    PMK_MOD_QUIET = 1 << 3,      /* libpfm4 leaves it out of the qualified string */
    PMK_MOD_LOUD = 1 << 4,       /* libpfm4 shows it even in a layer that does not offer it */
    PMK_MOD_UNSETTABLE = 1 << 5, /* a filter that events require, and that nothing can set */
    PMK_MOD_IF_GIVEN = 1 << 6    /* libpfm4 shows it only if the string has it */
};

struct pmk_modifier {
    char name[16]; /* in lower case, padded with zeros */
    uint64_t min, max, fallback;
    uint64_t mask;      /* its field */
    uint64_t also_mask; /* the field that it implies or enables */
    uint32_t description;
    uint8_t code, also_code;
    uint8_t registers;
    uint8_t level; /* the PMK_LEVEL_* that it is, or 0 */
    uint32_t flags;
    uint32_t with_range; /* the description and its range, which libpfm4 has no other place for */
};

/* An entry's flags are the public PMK_EVENT_*, and these. */
enum {
    PMK_PUBLIC_FLAGS = 0xffff,
    PMK_RULE_ALIAS = 1 << 16,
    PMK_RULE_WHOLE = 1 << 17, /* its bits are all of the encoding; it joins no other unit mask */
    PMK_RULE_SETS_SELECT = 1 << 18,
    PMK_RULE_OPTIONAL = 1 << 19,
    PMK_RULE_ENDS_GROUPS = 1 << 20,
    PMK_RULE_ONLY_WITH_GROUP_0 = 1 << 21,
    PMK_RULE_NEEDS_GROUP = 1 << 22,
    PMK_RULE_ONE_GROUP = 1 << 23,
    PMK_RULE_DOTTED = 1 << 24,       /* an event with dots in a unit mask's name */
    PMK_RULE_NOT_BARE = 1 << 25,     /* an event that needs a unit mask, of whichever group */
    PMK_RULE_NEEDS_PREFIX = 1 << 26, /* an event that, by its bare name, is another PMU's */
    PMK_RULE_ONE_LETTER = 1 << 27 /* an event with a unit mask, or a part of one, of one letter */
};

/* Under which name of its event the vendor publishes a unit mask. That alias has the flag too. */
enum { PMK_PUBLISHED_BY_EVENT = 1 << 29, PMK_PUBLISHED_BY_ALIAS = 1 << 30 };

/* An event or a unit mask. An alias has the bits of what it stands for. */
struct pmk_entry {
    uint32_t name; /* eight bytes may be read from any byte of it */
    uint32_t flags;
    uint32_t detail, usage;
    union {
        uint32_t first_umask; /* of an event: an entry number. Of an alias, the event's number */
        uint32_t description; /* of a unit mask */
    };
    uint16_t umask_count;
    uint8_t name_length, registers;
};

/* What an entry puts in the registers. */
struct pmk_detail {
    uint64_t bits[PMK_WORDS];
    uint64_t code; /* as listings show it */
};

/* Where an entry can count, and how it combines with unit masks and modifiers. Its steps follow it
 * in the table: an alias's expansion, or another event's default unit masks. */
struct pmk_usage {
    union {
        uint32_t modifiers; /* that an event takes */
        uint32_t uses;      /* the conditional modifiers that a unit mask allows */
    };
    uint32_t counters, precise_counters; /* 24 general counters, then 8 fixed ones */
    uint32_t fixes;                      /* the modifiers whose values a unit mask sets */
    uint32_t alias_of; /* the string that an alias stands for; it counts from this record */
    uint16_t requires; /* the modifiers that a string must give */
    uint8_t step_count;
    uint8_t group, needs_group;    /* of a unit mask */
    uint8_t groups, needed_groups; /* of an event, as sets */
    uint8_t raw_field;             /* of an event: where a number for a unit mask goes */
};

struct pmk_step {
    uint32_t is_modifier;
    uint32_t id; /* a modifier's id or a unit mask's entry number */
    uint32_t value;
};

enum { PMK_GENERAL_BITS = 24 };

/* An index of names is a hash table of 16-bit slots. An empty slot is 0. Any other holds a number
 * plus 1, and in the bits that numbers do not need, a tag taken from the name's hash.
 *
 * In a model's index, the number is an event's, or a unit mask's among those of its event, modulo
 * PMK_SLOT_PERIOD. In the table's own, it is twice a box's number, plus 1 for its model's name. */
enum { PMK_SLOT_PERIOD = UINT16_MAX };

#endif
