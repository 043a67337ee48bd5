/* Finds what hangs on the objects that may be deleted.
 *
 * Only that is kept, so a crowded namespace costs time and no memory. An object may be listed
 * before its owner is known to matter; a filter of fixed size remembers the owners of all that was
 * passed over, and the walk is repeated while one of them may have come to matter. */
#include <limits.h>

#include "keelson/cluster/look.h"
#include "keelson/kube/failure.h"
#include "listing.h"

#define OWN_CRD "chartreleases.keelson.dev"

enum {
    FILTER_BITS = 1 << 20,
    DEPENDENT_SIZE = 768,
};

typedef struct {
    const Target *target;
    Observed *observed;
    TextList roots;  /* UIDs */
    TextSet kinds;   /* "GROUP/KIND" of the CRDs among them */
    TextSet reached; /* the UIDs of the roots, and of all below them */
    TextSet kept;    /* the UIDs in observed->dependents */
    TextList crds;
    TextList namespaces;
    bool cluster_wide;
    TextSet owned_resources;
    unsigned char *passed_over; /* the filter */
    bool may_have_missed;
} Search;

static void search_clear(Search *search)
{
    text_list_clear(&search->roots);
    text_set_clear(&search->kinds);
    text_set_clear(&search->reached);
    text_set_clear(&search->kept);
    text_list_clear(&search->crds);
    text_list_clear(&search->namespaces);
    text_set_clear(&search->owned_resources);
    free(search->passed_over);
}
DEFINE_SCOPED(Search, search_clear)

static unsigned bit_of(const char *uid)
{
    unsigned hash = 0;
    HASH_VALUE(uid, strlen(uid), hash);
    return hash % FILTER_BITS;
}

static bool is_of_kind(const TextSet *kinds, const char *api_version, const char *kind)
{
    AUTO(char) group = api_group_of(api_version);
    AUTO(char) key = text_format("%s/%s", group, kind);
    return text_set_has(kinds, key);
}

/* An object of a CRD that may be deleted needs no owner to go. */
static bool matters(const Search *search, const KubeResource *kind, const Json *references)
{
    bool by_kind =
        search->kinds.entries && !is_of_kind(&search->kinds, kind->api_version, kind->kind);
    JSON_EACH (owner, references) {
        if (text_set_has(&search->reached, json_text(owner, "uid")))
            return true;
        if (by_kind &&
            is_of_kind(&search->kinds, json_text(owner, "apiVersion"), json_text(owner, "kind")))
            return true;
    }
    return false;
}

/* A pod's own claim is an ephemeral volume, and is meant to go with it. */
static Bystander read_dependent(const Target *target, const KubeResource *kind, const Json *object)
{
    Bystander dependent = listing_read(target, kind, object);
    SCOPED(Object) volume = listing_read_object(target, kind, object);
    bool is_ephemeral = dependent.is_claim && dependent.owners.count == 1 &&
                        text_equal(dependent.owners.items->kind, "/Pod");
    if (object_may_be_volume(&volume.ref) && !is_ephemeral) {
        dependent.volume = NEW(Object);
        *dependent.volume = TAKE(volume);
    }
    return dependent;
}

static bool visit(const KubeResource *kind, const Json *object, void *argument, Error *err)
{
    Search *search = argument;
    const char *uid = json_text(object, "metadata", "uid");
    const Json *references = json_at(object, "metadata", "ownerReferences");
    AUTO(char) resource = kube_resource_name(kind);
    text_set_add(&search->owned_resources, resource);
    if (!matters(search, kind, references)) {
        JSON_EACH (owner, references) {
            unsigned bit = bit_of(json_text(owner, "uid"));
            search->passed_over[bit / CHAR_BIT] |= 1U << bit % CHAR_BIT;
        }
        return true;
    }
    unsigned bit = bit_of(uid);
    if (text_set_add(&search->reached, uid))
        search->may_have_missed |= search->passed_over[bit / CHAR_BIT] >> bit % CHAR_BIT & 1;
    if (!text_set_add(&search->kept, uid))
        return true;
    Bystanders *dependents = &search->observed->dependents;
    VECTOR_PUSH(dependents, read_dependent(search->target, kind, object));
    return memory_budget_cover(search->target->budget, dependents->count * DEPENDENT_SIZE, err);
}

static void add_root(Search *search, const Object *object)
{
    const char *uid = sighting_uid(observed_find(search->observed, object->key));
    const char *namespace = object->ref.namespace;
    text_list_add(&search->roots, uid);
    text_set_add(&search->reached, uid);
    search->cluster_wide |= !*namespace;
    text_list_add_once(&search->namespaces,
                       *namespace ? namespace : search->target->release.namespace);
    if (object_is_crd(object->body)) {
        AUTO(char) kind = retiree_kind(object);
        text_set_add(&search->kinds, kind);
    }
}

static void begin(Search *search, const Questions *questions)
{
    bool any_custom = false;
    VECTOR_EACH (question, questions) {
        if (question->kind != ASK_DEPENDENTS)
            continue;
        add_root(search, question->object);
        any_custom |= question->object->is_custom || object_is_crd(question->object->body);
    }
    VECTOR_EACH (dependent, &search->observed->dependents)
        text_set_add(&search->kept, dependent->uid);
    /* Or each of many releases in a namespace would list all the others. */
    VECTOR_EACH (crd, &search->target->cluster->crds)
        if (search->roots.count && (any_custom || !text_equal(crd->name, OWN_CRD)))
            text_list_add(&search->crds, crd->name);
}

/* The garbage collector may not yet have dropped the reference to an owner that has gone. One that
 * the release may not read cannot be relied on to stay. */
static bool check_owner(Search *search, const Owner *owner, Error *err)
{
    AUTO(Json) live = NULL;
    SCOPED(Error) failure = {0};
    if (!owner->path || !text_set_add(&search->reached, owner->uid))
        return true;
    if (!kube_find(search->target->kube, owner->path, KUBE_METADATA, &live, &failure) &&
        !kube_lacks_right(&failure))
        return error_move(err, &failure);
    if (!json_text_is(live, owner->uid, "metadata", "uid") ||
        json_at(live, "metadata", "deletionTimestamp"))
        text_list_add(&search->observed->gone, owner->uid);
    return true;
}

static bool look_closer(size_t index, void *argument, Error *err)
{
    Search *search = argument;
    Bystander *dependent = &search->observed->dependents.items[index];
    VECTOR_EACH (owner, &dependent->owners)
        if (dependent->owners.count > 1 && !check_owner(search, owner, err))
            return false;
    AUTO(Json) live = NULL;
    Question question = {.kind = ASK_OBJECT, .object = dependent->volume};
    return !dependent->volume ||
           look_at_object(search->target, &question, false, search->observed, &live, err);
}

bool look_for_dependents(const Target *target, const Questions *questions, Observed *observed,
                         Error *err)
{
    SCOPED(Search) search = {.target = target, .observed = observed};
    begin(&search, questions);
    OwnedScope scope = {.crds = &search.crds,
                        .namespaces = &search.namespaces,
                        .cluster_wide = search.cluster_wide,
                        .visit = visit,
                        .argument = &search};
    for (bool walks = search.roots.count > 0; walks; walks = TAKE(search.may_have_missed)) {
        free(search.passed_over);
        search.passed_over = memory_new(FILTER_BITS / CHAR_BIT);
        if (!owned_walk(target, &scope, err))
            return error_wrap(err, "looking for what the garbage collector would delete");
        scope.only = &search.owned_resources;
    }
    if (search.roots.count &&
        !task_each(observed->dependents.count, target_width(target), look_closer, &search, err))
        return error_wrap(err, "looking at what the garbage collector would delete");
    text_set_add_all(&observed->searched, &search.roots);
    return true;
}
