#include "state/chart_contents.h"

#include <string.h>

#include "keelson/kube/list.h"

/* After a false alarm, so that a busy annotation costs little. */
#define PAUSE ((Milliseconds)500)

struct ChartContent {
    char *key;
    Json *identity;
    Digest data; /* that every reader has seen or is queued for; zeroed if they may differ */
    bool is_due;
    bool is_checking;
    ChartContents *all;
    UT_hash_handle hh;
};

static char *key_of(const char *namespace, const char *name)
{
    return text_format("%s/%s", namespace, name);
}

static ChartContent *find(const ChartContents *contents, const char *namespace, const char *name)
{
    AUTO(char) key = key_of(namespace, name);
    ChartContent *content = NULL;
    HASH_FIND_STR(contents->known, key, content);
    return content;
}

static Digest digest_data(const Json *configmap)
{
    AUTO(Json) digests = json_build("[%s, %s]", json_digest(json_at(configmap, "data")).text,
                                    json_digest(json_at(configmap, "binaryData")).text);
    return json_digest(digests);
}

static void content_free(ChartContent *content)
{
    HASH_DEL(content->all->known, content);
    free(content->key);
    json_free(content->identity);
    free(content);
}

/* Keelson may list ConfigMaps, and need not have the right to get one. Zeroed if it fails. */
static Digest read_data(const ChartContent *content)
{
    const Json *metadata = json_at(content->identity, "metadata");
    AUTO(char) path = kube_path("v1", "configmaps", json_text(metadata, "namespace"), NULL);
    AUTO(char) selector = text_format("metadata.name=%s", json_text(metadata, "name"));
    kube_path_add(&path, "fieldSelector", selector);
    SCOPED(KubeList) list = {.kube = content->all->kube, .path = path};
    const Json *configmap = kube_list_next(&list);
    return configmap ? digest_data(configmap) : (Digest){0};
}

static void check(void *argument)
{
    ChartContent *content = argument;
    ChartContents *all = content->all;
    while (TAKE(content->is_due) && !loop_is_stopping()) {
        Digest now = read_data(content);
        bool has_changed = !*now.text || !text_equal(now.text, content->data.text);
        content->data = now;
        if (has_changed)
            all->on_change(content->identity, all->argument);
        else
            task_sleep(PAUSE, NULL);
    }
    content->is_checking = false;
    if (!*content->data.text)
        content_free(content);
    all->checking--;
    wait_queue_wake(&all->checked);
}

static void start_check(ChartContent *content)
{
    content->is_due = true;
    if (content->is_checking)
        return;
    content->is_checking = true;
    content->all->checking++;
    task_start(check, content);
}

/* The data may have changed and changed back, with this pass reading it in between. */
static void doubt(ChartContent *content)
{
    content->data = (Digest){0};
    start_check(content);
}

void chart_contents_note(ChartContents *contents, const Json *configmap)
{
    const char *namespace = json_text(configmap, "metadata", "namespace");
    const char *name = json_text(configmap, "metadata", "name");
    if (!contents->kube)
        return;
    ChartContent *content = find(contents, namespace, name);
    Digest data = digest_data(configmap);
    if (content) {
        if (!text_equal(content->data.text, data.text))
            doubt(content);
        return;
    }
    content = NEW(ChartContent);
    *content = (ChartContent){
        .key = key_of(namespace, name),
        .identity = json_build("{'metadata': {'namespace': %s, 'name': %s}}", namespace, name),
        .data = data,
        .all = contents};
    HASH_ADD_KEYPTR(hh, contents->known, content->key, strlen(content->key), content);
}

bool chart_contents_check(ChartContents *contents, const Json *metadata)
{
    ChartContent *content =
        find(contents, json_text(metadata, "namespace"), json_text(metadata, "name"));
    if (content)
        start_check(content);
    return content != NULL;
}

void chart_contents_forget(ChartContents *contents, const char *namespace, const char *name)
{
    ChartContent *content = find(contents, namespace, name);
    if (content && content->is_checking)
        doubt(content);
    else if (content)
        content_free(content);
}

void chart_contents_clear(ChartContents *contents)
{
    while (contents->checking)
        wait_queue_drain(&contents->checked);
    while (contents->known)
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): deleting the first moves the head
        content_free(contents->known);
}
