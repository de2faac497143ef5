/* The headings under which a bare `list` shows a core's events. */
#include "list/list.h"
#include "list/vocabulary.h"

#include <stdlib.h>

/* These two follow the topics of the vocabulary. */
enum { OTHER = 1000, UNPUBLISHED = 1001 };

static int number_of(const struct list_line *topic)
{
    return (int)strtol(topic->left[0], NULL, 10);
}

static int topic_by_words(const char *text)
{
    for (const struct list_line *topic = list_lines(LIST_TOPIC); text && topic->left; topic++)
        for (const char *const *word = topic->right; *word; word++)
            if (list_has_word(text, list_word_of(*word)))
                return number_of(topic);
    return OTHER;
}

void list_find_topics(struct list_names *names)
{
    size_t published = 0;
    for (size_t i = 0; i < names->count; i++)
        published += !!(names->items[i].flags & PMK_EVENT_VENDOR);
    int of_event = OTHER;
    for (size_t i = 0; i < names->count; i++) {
        struct list_name *name = &names->items[i];
        if (i == 0 || name->event != name[-1].event)
            of_event = topic_by_words(name->event);
        name->topic = of_event == OTHER ? topic_by_words(name->umask) : of_event;
        if (published && !(name->flags & PMK_EVENT_VENDOR) && !name->listed)
            name->topic = UNPUBLISHED;
    }
}

void list_name_topic(struct pmk_text *text, int number)
{
    for (const struct list_line *topic = list_lines(LIST_TOPIC); topic->left; topic++)
        for (const char *const *word = topic->left + 1; number_of(topic) == number && *word; word++)
            pmk_text_addf(text, "%s%s", word == topic->left + 1 ? "" : " ", *word);
    if (number >= OTHER)
        pmk_text_add(text, number == OTHER ? "Other events" : "Names not in the vendor's list");
}
