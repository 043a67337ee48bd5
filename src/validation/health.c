#include "keelson/validation/health.h"

#include "keelson/cel/cel.h"

/* The first that is true decides. */
static const char *const states[] = {"inProgress", "failed", "current"};

typedef struct {
    CelProgram *programs[LENGTH(states)];
} Expressions;

static void expressions_clear(Expressions *expressions)
{
    for (size_t i = 0; i < LENGTH(states); i++)
        cel_program_free(expressions->programs[i]);
}
DEFINE_SCOPED(Expressions, expressions_clear)

static bool compile(Expressions *expressions, const Json *check, Error *err)
{
    for (size_t i = 0; i < LENGTH(states); i++) {
        const char *source = json_text(check, states[i]);
        if (!*source)
            continue;
        expressions->programs[i] = cel_compile(span_of(source), CEL_STANDARD, err);
        if (!expressions->programs[i] || !cel_check_calls(expressions->programs[i], err))
            return error_wrap(err, "the expression `%s` for %s", states[i],
                              json_text(check, json_at(check, "kind") ? "kind" : "apiVersion"));
    }
    return true;
}

static bool is_behind(const Json *object)
{
    const Json *observed = json_at(object, "status", "observedGeneration");
    return json_type(observed) == JSON_NUMBER &&
           json_as_integer(observed) != json_integer(object, "metadata", "generation");
}

static Json *answer(const char *state, const char *expression, const char *outcome,
                    const char *detail)
{
    AUTO(char) cause =
        text_format("its health check's expression `%s` %s%s", expression, outcome, detail);
    return json_build("{'state': %s, 'cause': %s}", state, cause);
}

static Json *judge(const Expressions *expressions, const Json *object)
{
    if (is_behind(object))
        return json_build(
            "{'state': 'inProgress', 'cause': 'its controller has not seen this generation'}");
    SCOPED(Arena) arena = {0};
    CelValue variables = cel_from_json(&arena, object, NULL);
    for (size_t i = 0; i < LENGTH(states); i++) {
        SCOPED(Error) failure = {0};
        CelValue result;
        if (!expressions->programs[i])
            continue;
        if (!cel_evaluate(expressions->programs[i], variables, &arena, &result, &failure))
            return answer("failed", states[i], "cannot be evaluated: ", failure.message);
        /* Most often a field that its controller has yet to write. */
        if (result.kind == CEL_ERROR)
            return answer("inProgress", states[i], "has no value yet: ", result.error);
        if (result.kind != CEL_BOOL)
            return answer("failed", states[i], "gives neither true nor false", "");
        if (result.boolean)
            return answer(states[i], states[i], "is true", "");
    }
    return answer("inProgress", "current", "is false", "");
}

Json *health_evaluate(const Json *job, Error *err)
{
    const Json *object = json_at(job, "object");
    JSON_EACH (check, json_at(job, "checks")) {
        SCOPED(Expressions) expressions = {0};
        if (!compile(&expressions, check, err))
            return NULL;
        if (object)
            return judge(&expressions, object);
    }
    return json_object();
}
