#include "keelson/cluster/health.h"

#include "keelson/renderer/renderer.h"

bool health_checks_compile(const Target *target, Error *err)
{
    if (!json_first(target->health_checks))
        return true;
    AUTO(Json) question = json_build("{'checks': %j}", target->health_checks);
    AUTO(Json) answer = renderer_ask(FRAME_HEALTH, question, target->budget, err);
    return answer || error_wrap(err, "spec.healthChecks");
}

const Json *health_check_for(const Target *target, const Json *object)
{
    const Json *for_group = NULL;
    JSON_EACH (check, target->health_checks) {
        AUTO(char) group = api_group_of(json_text(check, "apiVersion"));
        const char *kind = json_text(check, "kind");
        if (*kind && object_is(object, group, kind))
            return check;
        if (!*kind && !for_group && object_is(object, group, json_text(object, "kind")))
            for_group = check;
    }
    return for_group;
}

bool health_check_judge(const Target *target, const Json *check, const Json *live,
                        Readiness *readiness, Buffer *cause, Error *err)
{
    AUTO(Json) question = json_build("{'checks': [%j]}", check);
    json_set(question, "object", json_copy(live));
    AUTO(Json) answer = renderer_ask(FRAME_HEALTH, question, target->budget, err);
    if (!answer)
        return error_wrap(err, "spec.healthChecks");
    *readiness = READINESS_PROGRESSING;
    if (json_text_is(answer, "current", "state"))
        *readiness = READINESS_READY;
    else if (json_text_is(answer, "failed", "state"))
        *readiness = READINESS_FAILED;
    if (*readiness != READINESS_READY)
        buffer_append_text(cause, json_text(answer, "cause"));
    return true;
}
