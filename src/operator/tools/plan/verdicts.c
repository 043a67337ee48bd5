#include "keelson/kube/discovery.h"
#include "review.h"

#define HOW_TO_APPROVE ". To let it go ahead as it is"

static const char no_cluster_note[] =
    "No cluster was asked, so this plan knows nothing of admission, quotas, drift, or objects "
    "that are not in the files";

static void add_text(Json *result, const char *key, char *text)
{
    AUTO(char) added = text;
    json_append(json_ensure_array(result, key), json_string(added));
}

bool verdicts_need_all_objects(const Json *result)
{
    JSON_EACH (item, json_at(result, "crds", "items")) {
        if (json_at(item, "objects"))
            return true;
        JSON_EACH (change, json_at(item, "changes"))
            if (plan_change_may_harm(change))
                return true;
    }
    return false;
}

static void warn_of_harm(Json *result, const Json *item)
{
    const Json *first = NULL;
    size_t count = 0;
    JSON_EACH (change, json_at(item, "changes")) {
        first = first || !plan_change_may_harm(change) ? first : change;
        count += plan_change_may_harm(change);
    }
    if (first)
        add_text(result, "warnings",
                 text_format("CRD %s has %zu change%s that could harm objects which are not in the "
                             "files, such as %s of %s%s%s",
                             json_text(item, "name"), count, PLURAL(count),
                             json_text(first, "change"), json_text(first, "version"),
                             *json_text(first, "path") ? " " : "", json_text(first, "path")));
}

/* A cluster would convert such an object. A file would fail at each apply. */
static void refuse_unserved(const Review *review, Kube *kube, Json *result, const Json *item)
{
    SCOPED(KubeResource) kind = {0};
    const char *crd = json_text(item, "name");
    if (!json_first(json_at(item, "changes")) || !discovery_find_crd(kube, crd, &kind, NULL))
        return;
    AUTO(char) group = api_group_of(kind.api_version);
    VECTOR_EACH (object, &review->request->files->objects) {
        const Json *body = (*object)->body;
        SCOPED(KubeResource) served = {0};
        if (json_at(result, "message") || !object_is(body, group, kind.kind) ||
            discovery_find(kube, json_text(body, "apiVersion"), kind.kind, &served, NULL))
            continue;
        AUTO(char) title = object_title(body);
        AUTO(char) message =
            text_format("CRD %s would no longer serve %s, in which %s has %s. Write it in %s", crd,
                        json_text(body, "apiVersion"), (*object)->file, title, kind.api_version);
        json_set_text(result, "result", "refused");
        json_set_text(result, "reason", reason_name(REASON_CRD_CHANGE_UNSAFE));
        json_set_text(result, "message", message);
    }
}

static void name_chart(Json *result, const char *key, const Proposal *proposal)
{
    const Json *repository = proposal ? proposal_repository(proposal) : NULL;
    if (repository && !json_at(result, key))
        json_set(result, key,
                 json_build("{'name': %s, 'version': %s}", json_text(repository, "name"),
                            json_text(repository, "version")));
}

/* The digest that approves an upgrade covers the number of the deployed revision. */
static void reword(Json *result, const Proposal *planned)
{
    const char *message = json_text(result, "message");
    const char *approval = strstr(message, HOW_TO_APPROVE);
    bool is_remote = proposal_repository(planned) || planned->unfetchable;
    AUTO(char) reworded = NULL;
    if (json_text_is(result, reason_name(REASON_CHART_NOT_FOUND), "reason") && is_remote) {
        json_set(result, "fetched", json_boolean(false));
        reworded = text_format("not fetched: %s", message);
    } else if (approval) {
        reworded = text_format("%.*s" HOW_TO_APPROVE ", set " ANNOTATION_APPROVE " to the digest "
                               "that `keelson plan` prints against the cluster",
                               (int)(approval - message), message);
    } else if (strstr(message, "the cluster does not serve")) {
        reworded = text_format("%s. The plan goes by --kube-version and --api-versions", message);
    }
    if (reworded)
        json_set_text(result, "message", reworded);
    json_remove(result, "digest");
    json_remove(result, "revision");
}

static bool has_namespace(const Checkout *files, const char *name)
{
    VECTOR_EACH (object, &files->objects)
        if (json_text_is((*object)->body, name, "metadata", "name") &&
            object_is((*object)->body, "", "Namespace") && (*object)->is_pruned)
            return true;
    return false;
}

static void warn_of_deletion(const Review *review, const Pair *pair, Json *result)
{
    if (!pair->head && !pair->base->written->is_pruned)
        add_text(
            result, "notes",
            text_copy("Flux does not prune this release, so it stays until somebody deletes it"));
    JSON_EACH (object, json_at(result, "objects")) {
        const char *namespace = json_text(object, "namespace");
        if (!json_text_is(object, "Retain", "action") ||
            !has_namespace(review->base_side.files, namespace) ||
            has_namespace(review->head_side.files, namespace))
            continue;
        add_text(result, "warnings",
                 text_format("Namespace %s leaves the files too. When it is deleted, what is "
                             "retained in it goes with it",
                             namespace));
        return;
    }
}

void verdicts_complete(const Review *review, Kube *kube, const Pair *pair, Proposal *planned)
{
    Json *result = planned->result;
    JSON_EACH (item, json_at(result, "crds", "items")) {
        warn_of_harm(result, item);
        refuse_unserved(review, kube, result, item);
    }
    if (planned == pair->head)
        name_chart(result, "chart", pair->head);
    else if (!json_at(result, "deletion"))
        json_set_text(result, "deletion", "Uninstall");
    if (json_text_is(result, "error", "result"))
        name_chart(result, "previous", pair->base);
    reword(result, planned);
    warn_of_deletion(review, pair, result);
    add_text(result, "notes", text_copy(no_cluster_note));
}
