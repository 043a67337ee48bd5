/* Holds ChartReleases to their CRD with the checker of CRD changes: to it, that CRD replaces one
 * that admits everything. */
#include "keelson/base/built_in.h"
#include "keelson/crd/findings.h"
#include "keelson/loop/confined.h"
#include "keelson/renderer/renderer.h"
#include "review.h"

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

static bool check_one(Child *child, Proposal *proposal, Error *err)
{
    SCOPED(Buffer) line = {0};
    json_write(&line, proposal->resource);
    buffer_append_byte(&line, '\n');
    confined_send(child, FRAME_PART, line.data, line.length);
    AUTO(Json) answer = renderer_receive_answer(child, ANSWER_LIMIT, err);
    if (!answer)
        return error_wrap(err, "checking ChartRelease %s", proposal->key);
    SCOPED(Findings) findings = {0};
    SCOPED(TextList) faults = {0};
    findings_unpack(&findings, "", json_at(answer, "findings"));
    VECTOR_EACH (finding, &findings)
        VECTOR_PUSH(&faults, describe(finding));
    AUTO(char) joined = text_list_join(&faults, "; ");
    if (faults.count)
        error_set_kind(&proposal->failure, ERROR_INVALID, "the API server would refuse it: %s",
                       joined);
    return true;
}

bool validity_check(const Proposals *proposals, Error *err)
{
    AUTO(Child) child = NULL;
    VECTOR_EACH (proposal, proposals) {
        if ((*proposal)->is_flux || (*proposal)->failure.message)
            continue;
        if (!child)
            child = start_checker(err);
        if (!child || !check_one(child, *proposal, err))
            return false;
    }
    return true;
}
