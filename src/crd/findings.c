#include "keelson/crd/findings.h"

enum {
    MESSAGE_LIMIT = 1000,
    PATH_LIMIT = 300,
};

static Finding *find(const Findings *findings, const char *crd, const char *version,
                     const char *path, Check check)
{
    VECTOR_EACH (finding, findings)
        if (finding->check == check && text_equal(finding->path, path) &&
            text_equal(finding->version, version) && text_equal(finding->crd, crd))
            return finding;
    return NULL;
}

Finding *findings_get(Findings *findings, const char *crd, const char *version, const char *path,
                      Check check)
{
    Finding *known = find(findings, crd, version, path, check);
    if (!known && *path && findings->count >= FINDINGS_LIMIT) {
        path = "*";
        known = find(findings, crd, version, path, check);
    }
    if (known)
        return known;
    VECTOR_PUSH(findings,
                (Finding){text_copy(crd), text_copy(version), text_copy(path), .check = check});
    return &findings->items[findings->count - 1];
}

void finding_count_object(Finding *finding, const Json *object)
{
    const char *namespace = json_text(object, "metadata", "namespace");
    if (finding->object_count++ < FINDING_EXAMPLES)
        VECTOR_PUSH(&finding->objects, text_format("%s%s%s", namespace, *namespace ? "/" : "",
                                                   json_text(object, "metadata", "name")));
}

bool findings_name_crd(const Findings *findings, const char *crd)
{
    VECTOR_EACH (finding, findings)
        if (text_equal(finding->crd, crd))
            return true;
    return false;
}

bool finding_is_approvable(const Finding *finding)
{
    /* A snapshot could not be put back under another scope or kind. */
    if (finding->check == CHECK_SCOPE || finding->check == CHECK_KIND)
        return finding->object_count == 0;
    return finding->check != CHECK_UNVERIFIABLE && finding->check != CHECK_CONFLICT;
}

char *finding_message(const Finding *finding)
{
    SCOPED(Buffer) message = {0};
    AUTO(char) path = text_printable(*finding->path ? finding->path : "the top level", PATH_LIMIT);
    if (finding->detail)
        buffer_printf(&message, "%s%s", finding->detail, finding->object_count ? "; it has" : "");
    else
        buffer_printf(&message, "%s %s", path, check_effect(finding->check));
    if (finding->object_count) {
        AUTO(char) names = text_list_join(&finding->objects, ", ");
        buffer_printf(&message, " %zu object%s (%s%s)", finding->object_count,
                      PLURAL(finding->object_count), names,
                      finding->object_count > finding->objects.count ? ", ..." : "");
    }
    return text_printable(buffer_text(&message), MESSAGE_LIMIT);
}

Json *findings_to_json(const Findings *findings, size_t limit)
{
    Json *array = json_array();
    for (size_t i = 0; i < findings->count && i < limit; i++) {
        const Finding *finding = &findings->items[i];
        AUTO(char) message = finding_message(finding);
        AUTO(char) path = text_printable(finding->path, PATH_LIMIT);
        Json *item = json_build("{'crd': %s, 'version': %s, 'path': %s, 'check': %s, 'message': "
                                "%s, 'objectCount': %d, 'objects': []}",
                                finding->crd, finding->version, path, check_name(finding->check),
                                message, (int)finding->object_count);
        VECTOR_EACH (name, &finding->objects)
            json_append(json_at(item, "objects"), json_string(*name));
        json_append(array, item);
    }
    return array;
}

void findings_clear(Findings *findings)
{
    VECTOR_EACH (finding, findings) {
        free(finding->crd);
        free(finding->version);
        free(finding->path);
        free(finding->detail);
        text_list_clear(&finding->objects);
    }
    free(findings->items);
    *findings = (Findings){0};
}
