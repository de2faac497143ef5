/* What a counter gains in a tick, and the record of the last tick. */

static struct rule {
    char unit[12];
    u64 select, extra, rate;
} rules[4096];
static int rule_count;

static u64 rate(const char *unit, u64 select, u64 extra)
{
    for (const struct rule *rule = rules + rule_count; rule-- > rules;)
        if (rule->select == select && rule->extra == extra && !strcmp(rule->unit, unit))
            return rule->rate;
    char text[64];
    u32 hash = 2166136261;
    snprintf(text, sizeof text, "%s %llx %llx", unit, select, extra);
    for (const char *c = text; *c; c++)
        hash = (hash ^ *c) * 16777619;
    return 1 + hash % 1000000;
}

static struct advance {
    const char *unit;
    int place, box, counter; /* The place is a CPU, or for the uncore a package */
    u32 select_at, extra_at;
    u64 select, extra, added;
} advances[512];
static int advance_count;
static DEFINE_RAW_SPINLOCK(sim_lock);

/* Returns whether the counter overflowed. */
static bool advance(u64 *count, struct advance what)
{
    u64 sum = (*count & COUNT_MASK) + what.added;
    *count = sum & COUNT_MASK;
    if (advance_count < ARRAY_SIZE(advances))
        advances[advance_count++] = what;
    return sum > COUNT_MASK;
}
