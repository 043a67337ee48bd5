#include "invocation.h"

bool invocation_begin(Invocation *call, const Syntax *syntax, Error *err)
{
    if (flags_parse(syntax, call->argc, call->argv, &call->operands, err) != FLAGS_PARSED)
        return false;
    if (call->output && !invocation_wants_json(call) && !text_equal(call->output, "text"))
        return error_set(err, "--output takes text or json, not \"%s\"", call->output);
    call->kube = kube_open(call->kubeconfig, call->context, err);
    if (call->kube && !call->namespace)
        call->namespace = *kube_namespace(call->kube) ? kube_namespace(call->kube) : "default";
    return call->kube != NULL;
}

bool invocation_wants_json(const Invocation *call)
{
    return text_equal(call->output, "json");
}
