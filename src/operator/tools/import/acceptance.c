#include "acceptance.h"

#include <string.h>

#include "conversion.h"
#include "keelson/crd/keywords.h"

enum {
    NAME_LIMIT = 63,
    NAME_DIGITS = 12,
};

char *acceptance_name(const char *name)
{
    if (strlen(name) <= NAME_LIMIT || holds_variable(name))
        return text_copy(name);
    int kept = NAME_LIMIT - NAME_DIGITS - 1;
    kept -= name[kept - 1] == '.';
    Digest digest = digest_of_text(name);
    return text_format("%.*s-%.*s", kept, name, NAME_DIGITS, digest.text + strlen("sha256:"));
}

/* Tells whether the name has changed. */
static bool fit_name(Json *named)
{
    AUTO(char) name = acceptance_name(json_text(named, "name"));
    if (json_text_is(named, name, "name"))
        return false;
    json_set_text(named, "name", name);
    return true;
}

/* Only the value that takes a variable's place can be judged. */
static void find_variables(const Json *json, Buffer *path, TextList *paths)
{
    if (holds_variable(json_as_text(json)))
        text_list_add_once(paths, buffer_text(path));
    JSON_EACH (item, json) {
        const char *key = json_type(json) == JSON_OBJECT ? json_key(item) : NULL;
        size_t length = schema_path_push(path, key);
        find_variables(item, path, paths);
        buffer_truncate(path, length);
    }
}

bool acceptance_fit(ReleaseSchema *schema, Json *result, char **refusal, Error *err)
{
    Json *release = conversion_release_of(result);
    if (fit_name(json_at(release, "metadata")))
        conversion_add_note(result,
                            "metadata.name is shortened to %s, since a ChartRelease's name has at "
                            "most %d characters. The Helm release keeps its name",
                            json_text(release, "metadata", "name"), NAME_LIMIT);
    JSON_EACH (dependency, json_at(release, "spec", "dependsOn"))
        fit_name(dependency);

    SCOPED(Buffer) path = {0};
    SCOPED(TextList) variables = {0};
    find_variables(release, &path, &variables);
    return release_schema_check(schema, release, &variables, refusal, err) ||
           error_wrap(err, "checking the ChartRelease for %s", json_text(result, "from"));
}
