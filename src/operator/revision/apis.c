#include "apis.h"

#include "keelson/kube/discovery.h"
#include "pass/report.h"

enum {
    ASKED_LIMIT = 500
};

#define PENDING_DELAY SECONDS(2)

void apis_list_coming(const Spec *spec, const CrdBundle *bundle, TextList *apis)
{
    VECTOR_EACH (entry, bundle)
        if (spec->crds.policy != CRD_POLICY_SKIP)
            crd_list_apis(entry->crd, apis);
}

static void list_crds_of_group(const CrdIndex *index, const char *api, TextList *names)
{
    AUTO(char) group = api_group_of(api);
    VECTOR_EACH (crd, index) {
        const char *dot = strchr(crd->name, '.');
        if (dot && text_equal(dot + 1, group))
            text_list_add(names, crd->name);
    }
}

/* What CRDs serve is no secret, since everybody may read discovery. */
static bool is_defined(const Cluster *cluster, const TextList *crds, const char *api, bool *defined,
                       Error *err)
{
    for (size_t i = 0; i < crds->count && !*defined; i++) {
        AUTO(char) path = crd_path(crds->items[i]);
        AUTO(Json) crd = NULL;
        SCOPED(TextList) apis = {0};
        if (!kube_find(cluster->kube, path, 0, &crd, err))
            return error_wrap(err, "reading CRD %s", crds->items[i]);
        if (crd_is_established(crd))
            crd_list_apis(crd, &apis);
        *defined = text_list_has(&apis, api);
    }
    return true;
}

/* For an API that was served. */
static bool is_still_there(const Cluster *cluster, const Target *target, Reporter *reporter,
                           const char *api, bool *there, Error *err)
{
    ApiState state = discovery_state_of(target->kube, api);
    SCOPED(TextList) crds = {0};
    list_crds_of_group(&cluster->crds, api, &crds);
    *there = state == API_SERVED || state == API_SILENT || (state == API_PENDING && !crds.count);
    if (state == API_PENDING)
        report_come_back(reporter, PENDING_DELAY);
    return is_defined(cluster, &crds, api, there, err);
}

bool apis_list(const Cluster *cluster, const Target *target, Reporter *reporter, TextList *apis,
               Error *err)
{
    discovery_list_apis(target->kube, apis);
    VECTOR_EACH (entry, &reporter->status.history) {
        JSON_EACH (answer, entry->apis) {
            bool there = false;
            if (!json_as_boolean(answer) || text_list_has(apis, json_key(answer)))
                continue;
            if (!is_still_there(cluster, target, reporter, json_key(answer), &there, err))
                return false;
            if (there)
                text_list_add(apis, json_key(answer));
        }
    }
    return true;
}

bool apis_note_answers(const Target *target, const Json *asked, const TextList *apis,
                       HistoryEntry *entry, Error *err)
{
    AUTO(Json) answers = json_object();
    JSON_EACH (question, asked) {
        AUTO(char) api = text_printable(json_as_text(question), 256);
        bool served = text_list_has(apis, api);
        if (!served && discovery_state_of(target->kube, api) == API_PENDING)
            return error_set_kind(err, ERROR_UNAVAILABLE,
                                  "the chart asks about %s, which the API server does not list yet",
                                  api);
        if (json_count(answers) < ASKED_LIMIT)
            json_set(answers, api, json_boolean(served));
    }
    entry->apis = json_first(answers) ? TAKE(answers) : NULL;
    return true;
}

bool apis_have_changed(const Cluster *cluster, const Target *target, Reporter *reporter,
                       const HistoryEntry *entry, const CrdBundle *bundle, bool *changed,
                       Error *err)
{
    SCOPED(TextList) coming = {0};
    apis_list_coming(reporter->spec, bundle, &coming);
    *changed = false;
    JSON_EACH (answer, entry->apis) {
        const char *api = json_key(answer);
        bool served = text_list_has(&coming, api) || discovery_has_api(target->kube, api);
        if (json_as_boolean(answer) && !served &&
            !is_still_there(cluster, target, reporter, api, &served, err))
            return false;
        *changed = *changed || served != json_as_boolean(answer);
    }
    return true;
}
