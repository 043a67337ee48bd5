#include "release_plan.h"

#include "keelson/operator/tools.h"
#include "output.h"
#include "plan_text.h"

Json *release_plan_make(const Invocation *call, const Json *resource, bool ignores_inputs,
                        Error *err)
{
    AUTO(Kube) kube = kube_open(call->kubeconfig, call->context, err);
    AUTO(char) cache = invocation_cache_folder(NULL);
    SCOPED(Builder) builder = {0};
    SCOPED(Checkout) files = {0};
    PlanRequest request = {.builder = &builder,
                           .files = &files,
                           .namespace = json_text(resource, "metadata", "namespace"),
                           .cache_folder = cache,
                           .resource = resource,
                           .ignores_inputs = ignores_inputs,
                           .operator_namespace = invocation_operator_namespace(call)};
    AUTO(Json) plans = kube ? plan_against_cluster(kube, &request, err) : NULL;
    AUTO(Json) plan = plans ? json_shift(plans) : NULL;
    if (!json_text_is(plan, "error", "result"))
        return TAKE(plan);
    error_set(err, "%s", json_text(plan, "message"));
    return NULL;
}

void release_plan_print(const Invocation *call, const Json *plan)
{
    AUTO(Json) plans = json_build("[%j]", plan);
    if (invocation_wants_json(call))
        output_json(plan);
    else
        plan_print_text(plans);
}
