/* What stands in for the ConfigMaps and Secrets that only a cluster has. */
#include "keelson/object/encryption.h"
#include "review.h"

/* The scheme and the authority, to the letter, so that no two parsers can read them differently. */
static char *host_of(const Json *repository)
{
    const char *url = json_text(repository, "url");
    const char *start = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
    return text_format("%.*s %d", (int)(start + strcspn(start, "/") - url), url,
                       json_is_true(repository, "plainHTTP") ||
                           json_is_true(repository, "insecure"));
}

static char *with_login(const char *host, const Json *repository)
{
    return text_format("%s %s", host, json_text(repository, "secretRef", "name"));
}

static void learn(Review *review, const Json *repository)
{
    AUTO(char) host = host_of(repository);
    AUTO(char) login = with_login(host, repository);
    text_set_add(&review->known_hosts, host);
    text_set_add(&review->known_hosts, login);
}

void stand_ins_learn_hosts(Review *review)
{
    VECTOR_EACH (proposal, &review->base)
        if (proposal_repository(*proposal))
            learn(review, proposal_repository(*proposal));
    VECTOR_EACH (object, &review->base_side.files->objects)
        if (is_flux_source((*object)->body))
            learn(review, json_at((*object)->body, "spec"));
}

static const Json *find_assumed(const Review *review, const char *namespace, const char *name)
{
    VECTOR_EACH (object, &review->request->assumed->objects) {
        const Json *body = (*object)->body;
        const char *own = json_text(body, "metadata", "namespace");
        if (object_is(body, "", "Secret") && json_text_is(body, name, "metadata", "name") &&
            (!*own || text_equal(own, namespace)))
            return body;
    }
    return NULL;
}

/* It gets a name that the release's valuesFrom does not have, so that no chart gets to see it. */
static void give_privately(Proposal *proposal, Json *reference, const Json *secret)
{
    AUTO(Json) copy = json_copy(secret);
    AUTO(char) name = text_format("%s (%s)", json_text(reference, "name"),
                                  json_digest(json_at(proposal->resource, "spec")).text);
    json_set_text(json_at(copy, "metadata"), "name", name);
    json_set_text(reference, "name", name);
    proposal_give(proposal, copy);
}

/* A Secret from outside the files goes only where the base sends it. */
static void settle_login(const Review *review, const Side *side, Proposal *proposal)
{
    Json *repository = proposal_repository(proposal);
    const char *namespace = proposal_login_namespace(proposal);
    AUTO(char) name = text_copy(json_text(repository, "secretRef", "name"));
    if (!*name)
        return;
    const Json *assumed = find_assumed(review, namespace, name);
    const FileObject *written = side_find(side, "Secret", namespace, name);
    AUTO(char) host = host_of(repository);
    AUTO(char) login = with_login(host, repository);
    const char *cause = NULL;
    if (!assumed && (!written || object_is_encrypted(written->body)))
        cause = "is absent or encrypted; --assume can give it";
    else if (!text_set_has(&review->known_hosts, assumed ? login : host))
        cause = "is not sent to a host that the base does not name for it";
    else if (assumed)
        give_privately(proposal, json_at(repository, "secretRef"), assumed);
    if (!cause)
        return;
    VECTOR_PUSH(&proposal->notes,
                text_format("The chart is fetched without a login: Secret %s %s", name, cause));
    json_remove(repository, "secretRef");
}

static void settle_keys(const Side *side, Proposal *proposal)
{
    Json *repository = proposal_repository(proposal);
    const char *name = json_text(repository, "verify", "secretRef", "name");
    const FileObject *written = side_find(side, "Secret", proposal_login_namespace(proposal), name);
    if (!*name || (written && !object_is_encrypted(written->body)))
        return;
    VECTOR_PUSH(
        &proposal->notes,
        text_format("The chart's signature is not checked: Secret %s is absent or encrypted",
                    name));
    json_remove(repository, "verify");
}

static const Json *values_sources(const Proposal *proposal)
{
    return proposal ? json_at(proposal->resource, "spec", "valuesFrom") : NULL;
}

static bool is_same_source(const Json *a, const Json *b)
{
    return json_equal(json_at(a, "kind"), json_at(b, "kind")) &&
           json_equal(json_at(a, "name"), json_at(b, "name"));
}

static bool reads(const Proposal *proposal, const Json *source)
{
    JSON_EACH (other, values_sources(proposal))
        if (is_same_source(source, other))
            return true;
    return false;
}

static void give_placeholder(Proposal *proposal, const Json *source)
{
    bool is_secret = json_text_is(source, "Secret", "kind");
    AUTO(Json) object = json_build("{'apiVersion': 'v1', 'kind': %s, 'metadata': {'name': %s}}",
                                   json_text(source, "kind"), json_text(source, "name"));
    JSON_EACH (other, values_sources(proposal)) {
        const char *key = *json_text(other, "key") ? json_text(other, "key") : "values.yaml";
        if (is_same_source(source, other))
            json_set_text(json_ensure(object, is_secret ? "stringData" : "data"), key,
                          *json_text(other, "targetPath") ? PLACEHOLDER : "{}");
    }
    if (reads(proposal, source))
        proposal_give(proposal, object);
}

/* What the two sides have of one entry of valuesFrom. */
typedef struct {
    const FileObject *before;
    const FileObject *after;
    bool is_removed; /* and nothing takes its place */
    bool is_unknown;
} Knowledge;

static Knowledge look_at(const Review *review, const Pair *pair, const Json *source)
{
    const char *kind = json_text(source, "kind"), *name = json_text(source, "name");
    const char *namespace =
        json_text((pair->head ? pair->head : pair->base)->original, "metadata", "namespace");
    const FileObject *before = side_find(&review->base_side, kind, namespace, name);
    const FileObject *after = side_find(&review->head_side, kind, namespace, name);
    bool is_secret = text_equal(kind, "Secret"), is_optional = json_is_true(source, "optional");
    bool is_removed = before && !after && !side_may_make(&review->head_side, namespace, name);
    bool was_absent =
        is_optional && (after || !is_secret) && !side_may_make(&review->base_side, namespace, name);
    bool base_lacks = before ? object_is_encrypted(before->body) : !was_absent;
    /* A ConfigMap that only the change names, and that it lacks, is more likely a slip. */
    bool head_lacks = after ? object_is_encrypted(after->body) : is_secret && !is_removed;
    return (Knowledge){.before = before,
                       .after = after,
                       .is_removed = is_removed,
                       .is_unknown = (base_lacks && reads(pair->base, source)) ||
                                     (head_lacks && reads(pair->head, source))};
}

static void settle_values(const Review *review, const Pair *pair, const Json *source)
{
    Knowledge known = look_at(review, pair, source);
    if (!known.is_unknown)
        return;
    give_placeholder(pair->base, source);
    if (!known.is_removed)
        give_placeholder(pair->head, source);
    Proposal *shown = pair->head ? pair->head : pair->base;
    AUTO(char) title = text_format("%s %s", json_text(source, "kind"), json_text(source, "name"));
    AUTO(char) note =
        text_format("%s is absent or encrypted, so both sides have a placeholder for it", title);
    AUTO(char) warning = text_format("%s %s, and the plan cannot show what that does", title,
                                     known.is_removed ? "leaves the files" : "changes");
    text_list_add_once(&shown->notes, note);
    bool has_changed = !json_equal(known.before ? known.before->body : NULL,
                                   known.after ? known.after->body : NULL) ||
                       reads(pair->base, source) != reads(pair->head, source);
    if (has_changed && pair->base && pair->head)
        text_list_add_once(&shown->warnings, warning);
}

void stand_ins_give(const Review *review, const Pair *pair)
{
    Proposal *sides[] = {pair->base, pair->head};
    for (size_t i = 0; i < LENGTH(sides); i++) {
        const Side *side = i ? &review->head_side : &review->base_side;
        if (!sides[i])
            continue;
        JSON_EACH (source, values_sources(sides[i]))
            settle_values(review, pair, source);
        settle_login(review, side, sides[i]);
        settle_keys(side, sides[i]);
    }
}
