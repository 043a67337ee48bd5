#include "decide/shown.h"
#include "keelson/cluster/locate.h"
#include "keelson/kube/discovery.h"
#include "keelson/object/body.h"
#include "keelson/operator/on_call.h"
#include "keelson/renderer/documents.h"
#include "pass/secrets.h"
#include "reading.h"

typedef struct {
    Record *record;
    Manifest manifest;
} Version;

static void version_clear(Version *version)
{
    record_free(version->record);
    manifest_clear(&version->manifest);
}
DEFINE_SCOPED(Version, version_clear)

static bool load(Reading *reading, int revision, Version *version, Error *err)
{
    version->record = reading_load(reading, revision, err);
    if (!version->record ||
        !manifest_parse(&version->manifest, json_text(version->record->content, "manifest"), NULL,
                        err))
        return false;
    manifest_locate(&version->manifest, &reading->r->target, NULL);
    manifest_drop_overridden(&version->manifest);
    VECTOR_EACH (object, &version->manifest)
        body_normalise(object->body);
    return true;
}

static const Object *find(const Version *version, const char *key)
{
    VECTOR_EACH (object, &version->manifest)
        if (text_equal(object->key, key))
            return object;
    return NULL;
}

static Json *name_object(const char *action, const Object *object)
{
    return json_build("{'action': %s, 'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s}",
                      action, json_text(object->body, "apiVersion"), object->ref.kind,
                      object->ref.namespace, object->ref.name);
}

/* A field that has a secret on one side is hidden on both. */
static Json *compare(const SecretTexts *secrets, const Version *sides, const Object *before,
                     const Object *after)
{
    AUTO(char) key = text_format("%s/%s", after->ref.kind, after->ref.name);
    AUTO(Json) places = json_array();
    Secrecy secrecy = {
        .texts = secrets, .places = places, .is_secret = object_is(after->body, "", "Secret")};
    for (size_t i = 0; i < 2; i++) {
        secrecy.is_unknown |= !secrets_places(sides[i].record);
        JSON_EACH (path, json_at(secrets_places(sides[i].record), key))
            json_append(places, json_copy(path));
    }
    Json *item = name_object("Change", after);
    json_set(item, "fields", shown_fields(&secrecy, before->body, &secrecy, after->body));
    return item;
}

Json *on_call_diff(Kube *kube, const Json *resource, int from, int to, Error *err)
{
    SCOPED(Reading) reading = {0};
    SCOPED(Version) before = {0};
    SCOPED(Version) after = {0};
    if (!reading_open(&reading, kube, resource, err) ||
        !discovery_refresh(reading.r->target.kube, err))
        return NULL;
    const RecordHead *deployed = record_heads_deployed(&reading.r->ledger.records);
    if (!to && !deployed) {
        error_set(err, "no revision of it is deployed, so name two");
        return NULL;
    }
    to = to ? to : deployed->revision;
    if (!load(&reading, from, &before, err) || !load(&reading, to, &after, err))
        return NULL;

    Json *result = json_build("{'from': %d, 'to': %d, 'objects': []}", from, to);
    Json *objects = json_at(result, "objects");
    VECTOR_EACH (object, &after.manifest) {
        const Object *earlier = find(&before, object->key);
        if (!earlier)
            json_append(objects, name_object("Create", object));
        else if (!json_equal(earlier->body, object->body))
            json_append(objects, compare(&reading.r->reporter.secrets, (Version[]){before, after},
                                         earlier, object));
    }
    VECTOR_EACH (object, &before.manifest)
        if (!find(&after, object->key))
            json_append(objects, name_object("Prune", object));
    return reading_hide(&reading, result);
}
