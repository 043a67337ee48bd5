#include "keelson/object/local_merge.h"

#include "keelson/object/field_managers.h"
#include "keelson/object/field_path.h"
#include "keelson/object/field_set.h"

enum {
    PAIR_LIMIT = 16 << 20
};

/* The same part of the release's set of fields, and of all other managers'. */
typedef struct {
    const Json *ours;
    const Json *theirs;
} Owners;

static Json *merge_value(LocalMerge *merge, const Json *wanted, const Json *live, Owners owners);

static Owners owners_of_member(Owners owners, const char *name)
{
    return (Owners){field_set_member(owners.ours, name), field_set_member(owners.theirs, name)};
}

static Owners owners_of_entry(Owners owners, const ListKeys *keys, const Json *live)
{
    AUTO(char) name = list_keys_name(keys, live);
    return (Owners){json_at(owners.ours, name), json_at(owners.theirs, name)};
}

static Json *carry(LocalMerge *merge, const Json *parent, const Json *live, Owners owners)
{
    Json *copy = json_copy(live);
    VECTOR_PUSH(&merge->carried,
                (Carried){.node = copy, .parent = parent, .is_owned = owners.theirs != NULL});
    return copy;
}

/* What is left of a member that the chart does not set, or sets to null; NULL if nothing is. */
static Json *leave_member(LocalMerge *merge, const Json *parent, const Json *live, Owners owners)
{
    if (!owners.ours || field_set_is_leaf(owners.theirs))
        return carry(merge, parent, live, owners);
    if (!owners.theirs)
        return NULL;
    AUTO(Json) nothing = json_type(live) == JSON_ARRAY ? json_array() : json_object();
    Json *rest = merge_value(merge, nothing, live, owners);
    VECTOR_PUSH(&merge->carried, (Carried){.node = rest, .parent = parent, .is_owned = true});
    return rest;
}

static Json *merge_map(LocalMerge *merge, const Json *wanted, const Json *live, Owners owners)
{
    Json *merged = json_object();
    JSON_EACH (member, wanted) {
        const char *name = json_key(member);
        const Json *present = json_at(live, name);
        Owners part = owners_of_member(owners, name);
        Json *value = json_type(member) == JSON_NULL && present
                          ? leave_member(merge, merged, present, part)
                          : merge_value(merge, member, present, part);
        json_set(merged, name, value ? value : json_copy(member));
    }
    JSON_EACH (member, live) {
        const char *name = json_key(member);
        if (!json_at(wanted, name))
            json_set(merged, name,
                     leave_member(merge, merged, member, owners_of_member(owners, name)));
    }
    return merged;
}

typedef struct {
    LocalMerge *merge;
    const Json *wanted;
    Owners owners;
    ListKeys keys;
    Json *merged;
} ListMerge;

static bool is_wanted(const ListMerge *list, const Json *live)
{
    JSON_EACH (entry, list->wanted)
        if (list_keys_match(&list->keys, entry, live))
            return true;
    return false;
}

/* Others' entries keep their places, as an injected init container has to. */
static void carry_entries_from(const ListMerge *list, const Json *live)
{
    for (; live && !is_wanted(list, live); live = json_next(live)) {
        Owners owners = owners_of_entry(list->owners, &list->keys, live);
        if (!owners.ours || field_set_is_leaf(owners.theirs) || json_at(owners.theirs, "."))
            json_append(list->merged, carry(list->merge, list->merged, live, owners));
    }
}

/* Entries that repeat a key are paired in their order. */
static const Json *find_twin(const ListMerge *list, const Json *entry, const Json *live)
{
    const Json *earlier = json_first(list->wanted);
    JSON_EACH (twin, live) {
        if (!list_keys_match(&list->keys, entry, twin))
            continue;
        while (earlier != entry && !list_keys_match(&list->keys, earlier, twin))
            earlier = json_next(earlier);
        if (earlier == entry)
            return twin;
        earlier = json_next(earlier);
    }
    return NULL;
}

static Json *merge_list(LocalMerge *merge, const Json *wanted, const Json *live, Owners owners)
{
    SCOPED(ListKeys) ours = list_keys_read(owners.ours);
    SCOPED(ListKeys) theirs = list_keys_read(owners.theirs);
    if (!list_keys_exist(&ours) && !list_keys_exist(&theirs))
        return json_copy(wanted);
    ListMerge list = {
        .merge = merge,
        .wanted = wanted,
        .owners = owners,
        .keys = list_keys_exist(&ours) ? ours : theirs,
        .merged = json_array(),
    };
    carry_entries_from(&list, json_first(live));
    JSON_EACH (entry, wanted) {
        const Json *twin = find_twin(&list, entry, live);
        Owners part = twin ? owners_of_entry(owners, &list.keys, twin) : (Owners){0};
        json_append(list.merged, merge_value(merge, entry, twin, part));
        carry_entries_from(&list, json_next(twin));
    }
    return list.merged;
}

static Json *merge_value(LocalMerge *merge, const Json *wanted, const Json *live, Owners owners)
{
    bool is_atomic =
        (owners.ours || owners.theirs) && !json_first(owners.ours) && !json_first(owners.theirs);
    if (is_atomic || json_type(wanted) != json_type(live))
        return json_copy(wanted);
    if (json_type(wanted) == JSON_OBJECT)
        return merge_map(merge, wanted, live, owners);
    if (json_type(wanted) == JSON_ARRAY)
        return merge_list(merge, wanted, live, owners);
    return json_copy(wanted);
}

static size_t count_pairs(const Json *json)
{
    size_t count = 0;
    size_t below = 0;
    JSON_EACH (item, json) {
        count++;
        below += count_pairs(item);
    }
    return count * count + below;
}

bool local_merge_is_affordable(const Json *body, const Json *live)
{
    return count_pairs(body) + count_pairs(live) <= PAIR_LIMIT;
}

LocalMerge local_merge_make(const Json *body, const Json *live, const Json *entries)
{
    AUTO(Json) ours = json_object();
    AUTO(Json) theirs = json_object();
    JSON_EACH (entry, entries)
        field_set_add(field_manager_is_releases(entry) ? ours : theirs, json_at(entry, "fieldsV1"));
    AUTO(Json) present = json_copy(live);
    json_set(json_at(present, "metadata"), "managedFields", json_copy(entries));
    LocalMerge merge = {0};
    merge.merged = merge_map(&merge, body, present, (Owners){ours, theirs});
    return merge;
}

static bool is_on_trail(const Trail *trail, const Json *node)
{
    VECTOR_EACH (step, &trail->nodes)
        if (*step == node)
            return true;
    return false;
}

void local_merge_suspect(LocalMerge *merge, const char *path)
{
    SCOPED(Trail) trail = trail_follow(merge->merged, path);
    if (is_on_trail(&trail, json_at(merge->merged, "metadata")))
        return;
    bool is_inside = false;
    VECTOR_EACH (part, &merge->carried)
        if (is_on_trail(&trail, part->node))
            is_inside = part->is_suspect = true;
    const Json *holder = trail_back(&trail, trail.is_complete);
    const Json *list = trail_back(&trail, (size_t)trail.is_complete + 1);
    VECTOR_EACH (part, &merge->carried) {
        bool is_near = part->parent == trail_back(&trail, 0) || part->parent == holder ||
                       (part->parent == list && json_type(list) == JSON_ARRAY);
        part->is_suspect |= !is_inside && is_near && part->node != json_at(merge->merged, "status");
    }
}

bool local_merge_keep_live(LocalMerge *merge, const Json *live, const char *path)
{
    SCOPED(Trail) wanted = trail_follow(merge->merged, path);
    SCOPED(Trail) present = trail_follow(live, path);
    size_t depth =
        wanted.nodes.count < present.nodes.count ? wanted.nodes.count : present.nodes.count;
    if (depth < 2 || json_equal(wanted.nodes.items[depth - 1], present.nodes.items[depth - 1]))
        return false;
    merge->carried.count = 0;
    json_replace_item((Json *)wanted.nodes.items[depth - 2], (Json *)wanted.nodes.items[depth - 1],
                      json_copy(present.nodes.items[depth - 1]));
    return true;
}

static bool is_dropped(const LocalMerge *merge, const Json *node)
{
    VECTOR_EACH (part, &merge->carried)
        if (part->node == node)
            return part->is_dropped;
    return false;
}

static void remove_dropped(const LocalMerge *merge, Json *copy, const Json *original)
{
    Json *next = json_first(copy);
    JSON_EACH (item, original) {
        Json *twin = next;
        next = json_next(next);
        if (is_dropped(merge, item))
            json_remove_item(copy, twin);
        else
            remove_dropped(merge, twin, item);
    }
}

Json *local_merge_result(const LocalMerge *merge)
{
    Json *copy = json_copy(merge->merged);
    remove_dropped(merge, copy, merge->merged);
    return copy;
}

void local_merge_clear(LocalMerge *merge)
{
    json_free(TAKE(merge->merged));
    free(TAKE(merge->carried).items);
}
