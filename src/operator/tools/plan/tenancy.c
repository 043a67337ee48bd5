/* Whose rights a release would have. A leading operator writes its settings on its Lease. */
#include <string.h>

#include "keelson/kube/lease.h"
#include "keelson/kube/list.h"
#include "planner.h"

void tenancy_clear(Tenancy *tenancy)
{
    text_list_clear(&tenancy->trusted);
    text_list_clear(&tenancy->shared);
    text_list_clear(&tenancy->allowed);
    text_list_clear(&tenancy->clusters);
}

bool plan_read_leases(Planner *planner, Error *err)
{
    AUTO(char) path =
        kube_path("coordination.k8s.io/v1", "leases", planner->request->operator_namespace, NULL);
    planner->leases = kube_list_all(planner->shared.home.kube, path, 0, &planner->no_leases);
    if (!error_may_pass(&planner->no_leases))
        return true;
    error_move(err, &planner->no_leases);
    return error_wrap(err, "reading the operator's settings");
}

static Json *settings_for(const Json *lease, const Json *resource)
{
    const char *text = json_text(lease, "metadata", "annotations", LEASE_SETTINGS);
    AUTO(Json) settings = json_parse(text, strlen(text), NULL);
    SCOPED(Selector) selector = {0};
    bool selects = settings && *json_text(lease, "spec", "holderIdentity") &&
                   selector_parse(&selector, json_text(settings, "selector"), NULL) &&
                   selector_matches(&selector, json_at(resource, "metadata", "labels"));
    return selects ? TAKE(settings) : NULL;
}

/* An operator that has crashed for good leaves its Lease behind, so the last renewed one counts. */
static Json *find_settings(const Json *leases, const Json *resource)
{
    Json *found = NULL;
    const char *renewed = "";
    JSON_EACH (lease, leases) {
        AUTO(Json) settings = settings_for(lease, resource);
        if (!settings || strcmp(json_text(lease, "spec", "renewTime"), renewed) < 0)
            continue;
        renewed = json_text(lease, "spec", "renewTime");
        json_free(found);
        found = TAKE(settings);
    }
    return found;
}

void plan_adopt_tenancy(Planner *planner, const Json *resource, TextList *notes)
{
    Operator *shared = &planner->shared;
    Tenancy *tenancy = &planner->tenancy;
    AUTO(Json) settings = find_settings(planner->leases, resource);
    tenancy_clear(tenancy);
    shared->trusted = &tenancy->trusted;
    shared->shared_namespaces = &tenancy->shared;
    shared->allowed_repositories = &tenancy->allowed;
    shared->allowed_clusters = &tenancy->clusters;
    json_read_texts(&tenancy->trusted, json_at(settings, "trustedNamespaces"));
    json_read_texts(&tenancy->shared, json_at(settings, "sharedNamespaces"));
    json_read_texts(&tenancy->allowed, json_at(settings, "allowedRepositories"));
    json_read_texts(&tenancy->clusters, json_at(settings, "allowedClusters"));
    if (settings)
        return;

    /* A release that names an account acts as that account under any settings. */
    text_list_add(&tenancy->trusted, "*");
    text_list_add(&tenancy->shared, "*");
    text_list_add(&tenancy->allowed, "*");
    text_list_add(&tenancy->clusters, "*");
    AUTO(char) cause =
        planner->no_leases.message
            ? text_copy(planner->no_leases.message)
            : text_format("no operator that selects this release holds a Lease in %s",
                          planner->request->operator_namespace);
    VECTOR_PUSH(notes, text_format("Keelson cannot find out the operator's trusted namespaces and "
                                   "allowed repositories (%s), so it takes this namespace as "
                                   "trusted and every repository as allowed",
                                   cause));
}
