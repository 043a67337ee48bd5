/* The checker of CRD changes does the work: to it, the CRD replaces one that admits everything. */
#include "release_schema.h"

#include <string.h>

#include "keelson/base/built_in.h"
#include "keelson/crd/definition.h"
#include "keelson/crd/findings.h"
#include "keelson/loop/confined.h"
#include "keelson/renderer/renderer.h"

enum {
    ANSWER_LIMIT = 4 << 20
};

static Child *start_checker(Error *err)
{
    AUTO(Json) crd = renderer_convert(release_crd_yaml, NULL, err);
    Child *child = crd ? confined_start(0, SECONDS(RENDER_TIME_LIMIT_SECONDS), err) : NULL;
    AUTO(Json) job = json_build(
        "[{'version': '', 'old': {'type': 'object', 'x-kubernetes-preserve-unknown-fields': true},"
        " 'new': %j}]",
        crd_schema(crd, crd_storage_version(crd)));
    AUTO(char) text = json_print(job);
    if (child)
        confined_send(child, FRAME_CHECK, text, strlen(text));
    return child;
}

static char *describe(const Finding *finding)
{
    const char *path = *finding->path ? finding->path : "it";
    if (finding->check == CHECK_FIELD_REMOVED)
        return text_format("%s is not a known field", path);
    if (finding->check == CHECK_REQUIRED)
        return text_format("%s is required", path);
    if (finding->message)
        return text_format("%s: %s", path, finding->message);
    return text_format("%s %s the ChartRelease", path, check_effect(finding->check));
}

bool release_schema_check(ReleaseSchema *schema, const Json *release, const TextList *excused,
                          char **refusal, Error *err)
{
    if (!schema->child)
        schema->child = start_checker(err);
    if (!schema->child)
        return false;
    SCOPED(Buffer) line = {0};
    json_write(&line, release);
    buffer_append_byte(&line, '\n');
    confined_send(schema->child, FRAME_PART, line.data, line.length);
    AUTO(Json) answer = renderer_receive_answer(schema->child, ANSWER_LIMIT, err);
    if (!answer)
        return false;
    SCOPED(Findings) findings = {0};
    SCOPED(TextList) faults = {0};
    findings_unpack(&findings, "", json_at(answer, "findings"));
    VECTOR_EACH (finding, &findings)
        if (!excused || !text_list_has(excused, finding->path))
            VECTOR_PUSH(&faults, describe(finding));
    *refusal = faults.count ? text_list_join(&faults, "; ") : NULL;
    return true;
}

void release_schema_clear(ReleaseSchema *schema)
{
    child_free(TAKE(schema->child));
}
