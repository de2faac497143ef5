/* data/sources.txt, which is built into the command. */
#include "import/data.h"
#include "import/import.h"

static struct {
    char *text;
    struct import_rule *items;
    size_t count, capacity;
} rules;

static const char *next_word(char **line)
{
    char *word = *line + strspn(*line, " ");
    if (!*word || *word == '#')
        return NULL;
    bool quoted = *word == '"';
    word += quoted;
    char *end = word + strcspn(word, quoted ? "\"" : " ");
    *line = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static void load(void)
{
    rules.text = import_format("%s", import_rules_text());
    for (char *line = strtok(rules.text, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        struct import_rule rule = {.keyword = next_word(&line)};
        for (size_t i = 0; i < IMPORT_RULE_WORDS; i++)
            rule.word[i] = next_word(&line);
        if (rule.keyword)
            *IMPORT_ADD(&rules) = rule;
    }
}

const struct import_rule *import_next_rule(const struct import_rule *previous, const char *keyword,
                                           size_t count, const char *const *subjects)
{
    if (!rules.text)
        load();
    for (size_t at = previous ? (size_t)(previous - rules.items) + 1 : 0; at < rules.count; at++) {
        const struct import_rule *rule = &rules.items[at];
        bool matches = rule->keyword[0] == keyword[0] && strcmp(rule->keyword, keyword) == 0;
        for (size_t i = 0; matches && i < count; i++)
            matches = rule->word[i] && pmk_matches(rule->word[i], subjects[i]);
        if (matches)
            return rule;
    }
    return NULL;
}
