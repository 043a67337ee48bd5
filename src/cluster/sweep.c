#include "sweep.h"

#include <utlist.h>

#include "listing.h"

/* A sweep waits for company until nobody has joined for a while, and no longer than the limit. */
#define QUIET_TIME ((Milliseconds)150)
#define GATHERING_LIMIT SECONDS(1)

enum {
    /* Fewer kinds are listed sooner than company could come. */
    SHARED_KINDS = 50
};

typedef struct {
    const OwnedScope *scope;
    const KubeResources *kinds;
    Error failure;
    bool is_done;
} Member;

typedef struct Sweep {
    char *key;
    VECTOR(Member *) members; /* the first runs it */
    Milliseconds last_joined;
    bool has_begun;
    const Target *target;
    VECTOR(const KubeResource *) kinds;
    struct Sweep *prev, *next;
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    free(sweep->key);
    free(sweep->members.items);
    free(sweep->kinds.items);
}
DEFINE_SCOPED(Sweep, sweep_clear)

/* One member's failure, such as its memory limit, is not the others'. */
static bool visit(const KubeResource *kind, const Json *object, void *argument, Error *err)
{
    const Sweep *sweep = argument;
    bool is_wanted = false;
    VECTOR_EACH (each, &sweep->members) {
        Member *member = *each;
        is_wanted |= !member->failure.message &&
                     member->scope->visit(kind, object, member->scope->argument, &member->failure);
    }
    return is_wanted || error_copy(err, &sweep->members.items[0]->failure);
}

static bool list_kind(size_t index, void *argument, Error *err)
{
    Sweep *sweep = argument;
    const OwnedScope *scope = sweep->members.items[0]->scope;
    Listing listing = {.kind = sweep->kinds.items[index], .visit = visit, .argument = sweep};
    if (scope->cluster_wide && !listing_run(&listing, sweep->target, err))
        return false;
    if (!listing.kind->namespaced || (scope->cluster_wide && !listing.is_forbidden))
        return true;
    VECTOR_EACH (namespace, scope->namespaces) {
        listing.namespace = *namespace;
        if (!listing_run(&listing, sweep->target, err))
            return false;
    }
    return true;
}

static void list_all(Sweep *sweep)
{
    SCOPED(TextSet) names = {0};
    SCOPED(Error) failure = {0};
    sweep->has_begun = true;
    VECTOR_EACH (member, &sweep->members) {
        VECTOR_EACH (kind, (*member)->kinds) {
            AUTO(char) name = kube_resource_name(kind);
            if (text_set_add(&names, name))
                VECTOR_PUSH(&sweep->kinds, kind);
        }
    }
    size_t width = target_list_width(sweep->target);
    bool listed = task_each(sweep->kinds.count, width, list_kind, sweep, &failure);
    VECTOR_EACH (member, &sweep->members) {
        if (!listed && !(*member)->failure.message)
            error_copy(&(*member)->failure, &failure);
        (*member)->is_done = true;
    }
}

static Sweep *find(const Cluster *cluster, const char *key, bool has_begun)
{
    for (Sweep *sweep = cluster->sweeps; sweep; sweep = sweep->next)
        if (sweep->has_begun == has_begun && text_equal(sweep->key, key))
            return sweep;
    return NULL;
}

static void gather(Sweep *sweep, Cluster *cluster)
{
    Milliseconds limit = clock_now() + GATHERING_LIMIT;
    for (;;) {
        bool is_behind = find(cluster, sweep->key, true) != NULL;
        Milliseconds quiet = sweep->last_joined + QUIET_TIME;
        Milliseconds until = is_behind || quiet > limit ? limit : quiet;
        if (clock_now() >= until || !wait_queue_wait(&cluster->sweep_ended, until, NULL))
            return;
    }
}

static void lead(Sweep *sweep)
{
    const Target *target = sweep->target;
    Cluster *cluster = target->cluster;
    DL_APPEND(cluster->sweeps, sweep);
    target->host->stall(target->argument);
    gather(sweep, cluster);
    target->host->come_back(target->argument);
    list_all(sweep);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is known to be in the list
    DL_DELETE(cluster->sweeps, sweep);
    wait_queue_wake(&cluster->sweep_ended);
}

static void follow(Sweep *sweep, const Target *target, Member *member)
{
    VECTOR_PUSH(&sweep->members, member);
    sweep->last_joined = clock_now();
    target->host->stall(target->argument);
    while (!member->is_done)
        wait_queue_drain(&target->cluster->sweep_ended);
    target->host->come_back(target->argument);
}

static char *key_of(const Target *target, const OwnedScope *scope)
{
    AUTO(char) namespaces = text_list_join(scope->namespaces, "/");
    return text_format("%s %d %s", kube_user(target->kube), scope->cluster_wide, namespaces);
}

bool sweep_run(const Target *target, const OwnedScope *scope, const KubeResources *kinds,
               Error *err)
{
    Member member = {.scope = scope, .kinds = kinds};
    SCOPED(Sweep) own = {
        .key = key_of(target, scope), .last_joined = clock_now(), .target = target};
    VECTOR_PUSH(&own.members, &member);
    Sweep *open = find(target->cluster, own.key, false);
    /* Only a daemon has company, and a large release would keep others out while it waits. */
    if (kinds->count < SHARED_KINDS || !target->budget || target->budget->is_large)
        list_all(&own);
    else if (open)
        follow(open, target, &member);
    else
        lead(&own);
    return !member.failure.message || error_move(err, &member.failure);
}
