#include <utlist.h>

#include "kind_watch.h"

/* 0 for an aggregated API whose versions are no numbers. */
static uint64_t version_of(const Json *object)
{
    char *end = NULL;
    uint64_t version = strtoull(json_text(object, "metadata", "resourceVersion"), &end, 10);
    return *end ? 0 : version;
}

static void raise_change(Subscribed *subscribed, ObjectChange change)
{
    if (change <= subscribed->change)
        return;
    subscribed->change = change;
    if (!subscribed->expected)
        subscribed->subscription->notify(change, subscribed->subscription->argument);
}

void subscribed_see(Subscribed *subscribed, const Json *object, bool deleted)
{
    uint64_t version = version_of(object);
    if (version && version + deleted <= subscribed->version)
        return;
    Fingerprint before = subscribed->fingerprint;
    subscribed->fingerprint = fingerprint_of(deleted ? NULL : object);
    subscribed->version = version;
    subscribed->heard = true;
    subscribed->was_cut_short = deleted && !metadata_shows_completion(object);
    if (subscribed->expected)
        return;
    ObjectChange change = fingerprint_compare(before, subscribed->fingerprint);
    if (change == CHANGE_NONE && !deleted)
        change = fingerprint_shows_all_but_status(object) ? CHANGE_STATUS : CHANGE_OTHER;
    /* A look may have found it gone before the watch told how it went. */
    if (change == CHANGE_NONE && subscribed->was_cut_short)
        change = CHANGE_OTHER;
    raise_change(subscribed, change);
}

/* After a restore of etcd the versions start lower. */
void subscribed_miss(Subscribed *subscribed)
{
    subscribed->version = 0;
    subscribed->heard = false;
    raise_change(subscribed, CHANGE_OTHER);
}

static Subscribed *find(const Subscription *subscription, const char *path)
{
    for (Subscribed *subscribed = multimap_first(&subscription->watches->objects, path); subscribed;
         subscribed = multimap_next(&subscribed->entry))
        if (subscribed->subscription == subscription)
            return subscribed;
    return NULL;
}

static Subscribed *find_or_add(Subscription *subscription, KindWatch *kind, const char *path)
{
    Subscribed *subscribed = find(subscription, path);
    if (subscribed)
        return subscribed;
    subscribed = NEW(Subscribed);
    *subscribed =
        (Subscribed){.subscription = subscription, .sibling = subscription->objects, .kind = kind};
    subscription->objects = subscribed;
    DL_APPEND(kind->objects, subscribed);
    multimap_add(&subscription->watches->objects, path, &subscribed->entry);
    return subscribed;
}

void subscription_expect(Subscription *subscription, const char *path)
{
    KindWatch *kind = kind_watch_for(subscription->watches, path);
    kind_watch_await(kind);
    Subscribed *subscribed = find_or_add(subscription, kind, path);
    subscribed->change = CHANGE_NONE;
    subscribed->expected = true;
    subscribed->heard = false;
}

/* The watch may have overtaken the answer. */
static ObjectChange take_answer(Subscribed *subscribed, const Json *live)
{
    Fingerprint answer = fingerprint_of(live);
    uint64_t version = version_of(live);
    if (subscribed->heard && (!version || version < subscribed->version)) {
        ObjectChange change = fingerprint_compare(answer, subscribed->fingerprint);
        return change == CHANGE_NONE && live ? CHANGE_STATUS : change;
    }
    subscribed->fingerprint = answer;
    subscribed->version = version;
    return CHANGE_NONE;
}

void subscription_note(Subscription *subscription, const char *path, const Json *live)
{
    Subscribed *subscribed = find(subscription, path);
    if (!subscribed)
        subscribed = find_or_add(subscription, kind_watch_for(subscription->watches, path), path);
    raise_change(subscribed, take_answer(subscribed, live));
    if (TAKE(subscribed->expected) && subscribed->change != CHANGE_NONE)
        subscription->notify(subscribed->change, subscription->argument);
}

static bool is_covered(const Subscribed *subscribed)
{
    return subscribed && !subscribed->expected && subscribed->kind->is_open;
}

bool subscription_covers(const Subscription *subscription, const char *path)
{
    return is_covered(find(subscription, path));
}

ObjectChange subscription_change(const Subscription *subscription, const char *path)
{
    const Subscribed *subscribed = find(subscription, path);
    return subscribed ? subscribed->change : CHANGE_NONE;
}

bool subscription_saw_cut_short(const Subscription *subscription, const char *path)
{
    const Subscribed *subscribed = find(subscription, path);
    return subscribed && subscribed->was_cut_short;
}

bool subscription_is_quiet(const Subscription *subscription)
{
    for (const Subscribed *each = subscription->objects; each; each = each->sibling)
        if (!is_covered(each) || each->change > CHANGE_STATUS)
            return false;
    return true;
}

void subscription_clear(Subscription *subscription)
{
    while (subscription->objects) {
        Subscribed *subscribed = subscription->objects;
        subscription->objects = subscribed->sibling;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is known to be in the list
        DL_DELETE(subscribed->kind->objects, subscribed);
        multimap_remove(&subscription->watches->objects, &subscribed->entry);
        free(subscribed);
    }
}
