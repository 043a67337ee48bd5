/* Turns a document's hook annotations into the entry that a Helm record has for it. */
#include <ctype.h>
#include <stdlib.h>

#include "keelson/base/labels.h"
#include "keelson/renderer/hooks.h"

static const char *const events[] = {
    "pre-install",   "post-install", "pre-upgrade", "post-upgrade", "pre-rollback",
    "post-rollback", "pre-delete",   "post-delete", "test",
};

/* Helm goes by the annotations of a List itself, and not by those of its items. */
static const Json *head_of(const Document *document)
{
    return document->list ? document->list : json_first(document->objects);
}

static const Json *annotations_of(const Document *document)
{
    return json_at(head_of(document), "metadata", "annotations");
}

bool document_is_hook(const Document *document)
{
    return document->text && json_at(annotations_of(document), HELM_HOOK);
}

/* NULL if there are none. */
static Json *split_words(const char *text)
{
    SCOPED(Buffer) squeezed = {0};
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            buffer_append_byte(&squeezed, (char)tolower((unsigned char)*text));
    SCOPED(TextList) words = {0};
    text_list_split(&words, squeezed.data, ',');
    Json *array = words.count ? json_array() : NULL;
    VECTOR_EACH (word, &words)
        json_append(array, json_string(text_equal(*word, "test-success") ? "test" : *word));
    return array;
}

static bool is_event(const char *name)
{
    for (size_t i = 0; i < LENGTH(events); i++)
        if (text_equal(name, events[i]))
            return true;
    return false;
}

Json *hook_from_document(const Document *document)
{
    const Json *object = head_of(document);
    const Json *annotations = annotations_of(document);
    AUTO(Json) names = split_words(json_text(annotations, HELM_HOOK));
    JSON_EACH (name, names)
        if (!is_event(json_as_text(name)))
            return NULL;
    if (!names)
        return NULL;

    char *end = NULL;
    long weight = strtol(json_text(annotations, HELM_HOOK "-weight"), &end, 10);
    Json *hook = json_build("{'name': %s, 'kind': %s, 'path': %s, 'manifest': %s, 'events': %j, "
                            "'weight': %d, 'last_run': {'phase': ''}}",
                            json_text(object, "metadata", "name"), json_text(object, "kind"),
                            document->source, document->text, names, *end ? 0 : (int)weight);
    json_set(hook, "delete_policies",
             split_words(json_text(annotations, HELM_HOOK "-delete-policy")));
    return hook;
}
