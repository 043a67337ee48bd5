#include "invocation.h"

bool invocation_begin(Invocation *call, const Syntax *syntax, Error *err)
{
    return invocation_parse(call, syntax, err) && invocation_connect(call, err);
}

bool invocation_parse(Invocation *call, const Syntax *syntax, Error *err)
{
    if (flags_parse(syntax, call->argc, call->argv, &call->operands, err) != FLAGS_PARSED)
        return false;
    if (call->output && !invocation_wants_json(call) && !text_equal(call->output, "text"))
        return error_set(err, "--output takes text or json, not \"%s\"", call->output);
    return true;
}

bool invocation_connect(Invocation *call, Error *err)
{
    call->kube = kube_open(call->kubeconfig, call->context, err);
    if (call->kube && !call->namespace)
        call->namespace = *kube_namespace(call->kube) ? kube_namespace(call->kube) : "default";
    return call->kube != NULL;
}

bool invocation_wants_json(const Invocation *call)
{
    return text_equal(call->output, "json");
}

const char *invocation_operator_namespace(const Invocation *call)
{
    return call->operator_namespace ? call->operator_namespace : DEFAULT_OPERATOR_NAMESPACE;
}

char *invocation_releases_path(const char *namespace)
{
    return kube_path("keelson.dev/v1alpha1", "chartreleases", namespace, NULL);
}

char *invocation_cache_folder(const char *given)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (given)
        return *given ? text_copy(given) : NULL;
    if (!text_is_empty(caches))
        return text_format("%s/keelson/charts", caches);
    return text_is_empty(home) ? NULL : text_format("%s/.cache/keelson/charts", home);
}
