/* The URL paths of objects and collections. */
#include <string.h>

#include "keelson/kube/client.h"
#include "keelson/loop/http.h"
#include "keelson/object/ref.h"

/* The server splits a path after decoding it, so a name with a slash, or one that is only dots,
 * could reach another resource. Escaped twice, it is just a name that no object can have. */
static void append_segment(Buffer *path, const char *segment)
{
    bool leaves_segment = strchr(segment, '/') || !segment[strspn(segment, ".")];
    AUTO(char) escaped = http_escape(segment);
    AUTO(char) twice = leaves_segment ? http_escape(escaped) : NULL;
    buffer_printf(path, "/%s%s", twice ? "%25" : "", twice ? twice : escaped);
}

char *kube_path(const char *api_version, const char *plural, const char *namespace,
                const char *name)
{
    Buffer path = {0};
    AUTO(char) group = api_group_of(api_version);
    buffer_append_text(&path, *group ? "/apis" : "/api");
    if (*group)
        append_segment(&path, group);
    append_segment(&path, api_version + (*group ? strlen(group) + 1 : 0));
    if (!text_is_empty(namespace)) {
        append_segment(&path, "namespaces");
        append_segment(&path, namespace);
    }
    append_segment(&path, plural);
    if (!text_is_empty(name))
        append_segment(&path, name);
    return buffer_take(&path);
}

void kube_path_add(char **path, const char *key, const char *value)
{
    AUTO(char) before = *path;
    AUTO(char) escaped = http_escape(value);
    *path = text_format("%s%c%s=%s", before, strchr(before, '?') ? '&' : '?', key, escaped);
}

/* No segment holds a slash, so they can be counted. */
char *kube_path_of_kind(const char *object_path)
{
    SCOPED(TextList) parts = {0};
    text_list_split(&parts, object_path, '/');
    size_t prefix = text_equal(parts.items[0], "api") ? 2 : 3;
    Buffer path = {0};
    for (size_t i = 0; i < prefix; i++)
        buffer_printf(&path, "/%s", parts.items[i]);
    buffer_printf(&path, "/%s", parts.items[parts.count - 2]);
    return buffer_take(&path);
}

char *kube_path_in(const char *collection, const char *namespace, const char *name)
{
    const char *plural = strrchr(collection, '/');
    Buffer path = {0};
    buffer_append(&path, collection, (size_t)(plural - collection));
    if (*namespace) {
        append_segment(&path, "namespaces");
        append_segment(&path, namespace);
    }
    buffer_append_text(&path, plural);
    append_segment(&path, name);
    return buffer_take(&path);
}
