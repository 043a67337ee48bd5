#include "keelson/store/edits.h"

#include "keelson/object/field_managers.h"

#define UNKNOWN_MANAGER "unknown"

/* A key of a field set is "f:NAME", "k:KEYS" or "v:VALUE". */
static bool names_member(const char *key)
{
    return text_starts_with(key, "f:");
}

static Json *parse_entry(const char *key)
{
    if (!text_starts_with(key, "k:") && !text_starts_with(key, "v:"))
        return NULL;
    return json_parse(key + 2, strlen(key + 2), NULL);
}

static bool has_keys(const Json *entry, const Json *keys)
{
    JSON_EACH (field, keys)
        if (!json_equal(json_at(entry, json_key(field)), field))
            return false;
    return true;
}

static Json *find_child(const Json *parent, const char *key)
{
    if (names_member(key))
        return json_at(parent, key + 2);
    AUTO(Json) wanted = parse_entry(key);
    bool is_keyed = *key == 'k' && json_type(wanted) == JSON_OBJECT;
    JSON_EACH (entry, wanted && json_type(parent) == JSON_ARRAY ? parent : NULL)
        if (is_keyed ? has_keys(entry, wanted) : json_equal(entry, wanted))
            return entry;
    return NULL;
}

static void set_child(Json *parent, const char *key, Json *value)
{
    Json *present = find_child(parent, key);
    if (names_member(key))
        json_set(parent, key + 2, value);
    else if (present)
        json_replace_item(parent, present, value);
    else
        json_append(parent, value);
}

static void put(const Edit *edit, Json *object)
{
    char **last = &edit->path->items[edit->path->count - 1];
    for (char **key = edit->path->items; key < last; key++) {
        JsonType type = names_member(key[1]) ? JSON_OBJECT : JSON_ARRAY;
        if (json_type(find_child(object, *key)) != type) {
            Json *entry = parse_entry(*key);
            set_child(object, *key, entry ? entry : json_build(type == JSON_OBJECT ? "{}" : "[]"));
        }
        object = find_child(object, *key);
        if (json_type(object) != type)
            return;
    }
    set_child(object, *last, json_copy(edit->value));
}

static char *author_of(const char *manager)
{
    if (text_starts_with(manager, "kubectl"))
        return text_copy("kubectl");
    int length = (int)strcspn(manager, "0123456789");
    return length ? text_format("%.*s", length, manager) : text_copy(manager);
}

char *edit_author(const Edit *edit)
{
    return author_of(edit->manager);
}

typedef struct {
    void (*visit)(const Edit *edit, void *argument);
    void *argument;
    const char *manager;
    TextList path;
} Walk;

static bool is_data(const char *key)
{
    return !text_equal(key, "f:metadata") && !text_equal(key, "f:status") &&
           !text_equal(key, "f:apiVersion") && !text_equal(key, "f:kind");
}

/* A field that the release has too is the chart's, and so is a map that holds such a field. */
static void walk_fields(Walk *walk, const Json *fields, const Json *releases, const Json *value)
{
    bool has_members = false;
    JSON_EACH (member, json_type(fields) == JSON_OBJECT ? fields : NULL) {
        const char *key = json_key(member);
        has_members |= !text_equal(key, ".");
        const Json *child = find_child(value, key);
        if (!child || (!walk->path.count && !is_data(key)))
            continue;
        text_list_add(&walk->path, key);
        walk_fields(walk, member, json_at(releases, key), child);
        free(walk->path.items[--walk->path.count]);
    }
    if (!has_members && !releases && walk->path.count)
        walk->visit(&(Edit){walk->manager, &walk->path, value}, walk->argument);
}

static Json *all_fields_of(const Json *value)
{
    Json *fields = json_object();
    JSON_EACH (member, json_type(value) == JSON_OBJECT ? value : NULL) {
        AUTO(char) key = text_format("f:%s", json_key(member));
        json_set(fields, key, all_fields_of(member));
    }
    return fields;
}

/* NULL if the release is none of its managers. */
static Json *fields_of_release(const Json *object)
{
    Json *fields = NULL;
    JSON_EACH (entry, json_at(object, "metadata", "managedFields")) {
        if (!field_manager_is_releases(entry))
            continue;
        if (!fields)
            fields = json_object();
        json_merge(fields, json_at(entry, "fieldsV1"));
    }
    return fields;
}

void edits_visit(const Json *object, void (*visit)(const Edit *edit, void *argument),
                 void *argument)
{
    const Json *entries = json_at(object, "metadata", "managedFields");
    AUTO(Json) releases = fields_of_release(object);
    Walk walk = {.visit = visit, .argument = argument, .manager = UNKNOWN_MANAGER};
    if (!json_first(entries)) {
        AUTO(Json) all = all_fields_of(object);
        walk_fields(&walk, all, NULL, object);
    }
    JSON_EACH (entry, entries) {
        walk.manager = json_text(entry, "manager");
        if (!field_manager_is_releases(entry))
            walk_fields(&walk, json_at(entry, "fieldsV1"), releases, object);
    }
    text_list_clear(&walk.path);
}

typedef struct {
    bool (*keeps)(const Edit *edit, void *argument);
    void *argument;
    Json *fields;  /* the picked values, each in its place */
    Json *entries; /* their managedFields */
    bool dropped;
} Selection;

static void select_edit(const Edit *edit, void *argument)
{
    Selection *selection = argument;
    if (!selection->keeps(edit, selection->argument)) {
        selection->dropped = true;
        return;
    }
    if (!json_find(selection->entries, "manager", edit->manager))
        json_append(selection->entries, json_build("{'manager': %s}", edit->manager));
    Json *set = json_ensure(json_find(selection->entries, "manager", edit->manager), "fieldsV1");
    VECTOR_EACH (key, edit->path)
        set = json_ensure(set, *key);
    put(edit, selection->fields);
}

Json *edits_select(const Json *object, bool (*keeps)(const Edit *edit, void *argument),
                   void *argument, bool *dropped)
{
    AUTO(Json) entries = json_array();
    AUTO(Json) fields = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s}}",
                                   json_text(object, "apiVersion"), json_text(object, "kind"),
                                   json_text(object, "metadata", "name"));
    json_set(json_at(fields, "metadata"), "namespace",
             json_copy(json_at(object, "metadata", "namespace")));
    Selection selection = {
        .keeps = keeps, .argument = argument, .fields = fields, .entries = entries};
    edits_visit(object, select_edit, &selection);
    *dropped |= selection.dropped;
    if (!json_first(entries))
        return NULL;
    AUTO(Json) releases = fields_of_release(object);
    Json *selected = releases ? TAKE(fields) : json_copy(object);
    json_set(json_ensure(selected, "metadata"), "managedFields", TAKE(entries));
    return selected;
}

static bool is_set_by_author(const Edit *edit, const Json *entry)
{
    const Json *set = json_at(entry, "fieldsV1");
    VECTOR_EACH (key, edit->path)
        set = json_at(set, *key);
    AUTO(char) author = edit_author(edit);
    AUTO(char) other = author_of(json_text(entry, "manager"));
    return set && text_equal(author, other);
}

bool edit_is_superseded(const Edit *edit, const Json *later)
{
    const Json *value = later;
    VECTOR_EACH (key, edit->path)
        value = find_child(value, *key);
    JSON_EACH (entry, value ? json_at(later, "metadata", "managedFields") : NULL)
        if (is_set_by_author(edit, entry))
            return true;
    return value && json_equal(value, edit->value);
}

typedef struct {
    const Json *live;
    Json *result;
} PutBack;

static void put_back_edit(const Edit *edit, void *argument)
{
    PutBack *job = argument;
    if (!edit_is_superseded(edit, job->live))
        put(edit, job->result);
}

Json *edits_put_back(const Json *saved, const Json *live)
{
    PutBack job = {.live = live, .result = json_copy(live)};
    edits_visit(saved, put_back_edit, &job);
    return job.result;
}
