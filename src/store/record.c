#include "keelson/store/record.h"

#include <string.h>
#include <time.h>

#include "keelson/base/base64.h"
#include "keelson/kube/write.h"
#include "keelson/store/chunked_secret.h"
#include "record_secret.h"

/* A cluster of files is not worth the encoding, so a Secret there has the record as this member. */
#define PLAIN_CONTENT "content"

enum {
    /* A Secret's limit, less room for the descriptions and times that are added later. */
    SIZE_LIMIT = (1 << 20) - (8 << 10),
    DESCRIPTION_LIMIT = 1000,
    EXPANDED_LIMIT = 64 << 20,
};

char *record_secret_name(const Target *target, int revision)
{
    return text_format("sh.helm.release.v1.%s.v%d", target->release.name, revision);
}

char *record_secret_path(const Target *target, int revision)
{
    AUTO(char) name = record_secret_name(target, revision);
    return kube_path("v1", "secrets", target->release.storage_namespace, name);
}

/* The chart's templates and files are left out: no Helm command needs them, and they are what
 * usually pushes a record past the size of a Secret. */
Record *record_new(const Target *target, int revision, const Json *report, const char *manifest,
                   Json *hooks)
{
    Record *record = NEW(Record);
    Timestamp now = clock_timestamp();
    record->content =
        json_build("{'name': %s, 'namespace': %s, 'version': %d, 'apply_method': 'ssa',"
                   " 'info': {'first_deployed': %s, 'last_deployed': %s, 'notes': %s}, 'chart': "
                   "{'templates': []}}",
                   target->release.name, target->release.namespace, revision, now.text, now.text,
                   json_text(report, "notes"));
    json_set(json_at(record->content, "chart"), "metadata", json_copy(json_at(report, "metadata")));
    json_set(json_at(record->content, "chart"), "values", json_copy(json_at(report, "defaults")));
    json_set(record->content, "config", json_copy(json_at(report, "config")));
    json_set_text(record->content, "manifest", manifest);
    json_set(record->content, "hooks", hooks);
    return record;
}

/* Leaves `*content` NULL if the data is no record. Fails only for want of memory. */
static bool decode(const char *data, MemoryBudget *budget, Json **content, Error *err)
{
    SCOPED(Buffer) once = {0};
    SCOPED(Buffer) packed = {0};
    SCOPED(Buffer) text = {0};
    SCOPED(Error) failure = {0};
    if (!base64_decode(&once, data, strlen(data)) ||
        !base64_decode(&packed, buffer_text(&once), once.length))
        return true;
    if (!memory_budget_expand(budget, &text, &packed, EXPANDED_LIMIT, &failure) ||
        !memory_budget_cover(budget, json_footprint(&text), &failure))
        return failure.kind == ERROR_INVALID || error_move(err, &failure);
    *content = json_parse_untrusted(&text, &(size_t){0}, NULL);
    return true;
}

/* Helm writes its default policy into each hook that it runs, as in `helm test`. */
static void forget_default_policies(Record *record)
{
    JSON_EACH (hook, record_is_helms(record) ? NULL : json_at(record->content, "hooks")) {
        const Json *policies = json_at(hook, "delete_policies");
        if (json_count(policies) == 1 && json_has_text(policies, "before-hook-creation") &&
            !strcasestr(json_text(hook, "manifest"), "before-hook-creation"))
            json_remove(hook, "delete_policies");
    }
}

Record *record_load(const Target *target, int revision, Error *err)
{
    AUTO(char) path = record_secret_path(target, revision);
    AUTO(Json) secret = kube_get(target->kube, path, 0, err);
    if (!secret)
        return NULL;
    AUTO(Record) record = NEW(Record);
    record->metadata = json_detach(secret, "metadata");
    const char *name = json_text(record->metadata, "name");
    bool is_read = false;
    record->content = kube_is_files(target->kube) ? json_detach(secret, PLAIN_CONTENT) : NULL;
    if (!record->content &&
        !decode(json_text(secret, "data", "release"), target->budget, &record->content, err))
        error_wrap(err, "Secret %s", name);
    else if (record_revision(record) != revision)
        error_set_kind(err, ERROR_INVALID, "Secret %s is not a readable Helm record", name);
    else
        is_read = true;
    forget_default_policies(record);
    return is_read ? TAKE(record) : NULL;
}

bool record_find(const Target *target, int revision, Record **record, Error *err)
{
    SCOPED(Error) failure = {0};
    *record = record_load(target, revision, &failure);
    return *record || failure.kind == ERROR_INVALID || failure.kind == ERROR_NOT_FOUND ||
           error_move(err, &failure);
}

void record_free(Record *record)
{
    if (!record)
        return;
    json_free(record->content);
    json_free(record->metadata);
    free(record);
}

int record_revision(const Record *record)
{
    return (int)json_integer(record->content, "version");
}

bool record_is_helms(const Record *record)
{
    return json_first(json_at(record->content, "chart", "templates")) != NULL;
}

bool record_is_rollback(const Record *record)
{
    return text_starts_with(json_text(record->content, "info", "description"), "Rollback ");
}

void record_renumber(Record *record, int revision)
{
    json_free(TAKE(record->metadata));
    json_set(record->content, "version", json_number(revision));
    json_set_text(json_ensure(record->content, "info"), "last_deployed", clock_timestamp().text);
}

const char *record_status(const Record *record)
{
    return json_text(record->content, "info", "status");
}

void record_set_status(Record *record, const char *status, const char *description)
{
    Json *info = json_ensure(record->content, "info");
    json_set_text(info, "status", status);
    if (description) {
        AUTO(char) text = text_printable(description, DESCRIPTION_LIMIT);
        json_set_text(info, "description", text);
    }
}

/* Helm rewrites a record when it supersedes it or runs its tests, and leaves out what is empty. */
Digest record_digest(const Record *record)
{
    static const char *const hook_keys[] = {"name", "manifest", "events", "delete_policies"};
    AUTO(Json) content =
        json_build("[%s]", digest_of_text(json_text(record->content, "manifest")).text);
    JSON_EACH (hook, json_at(record->content, "hooks")) {
        json_append(content, json_number(json_integer(hook, "weight")));
        for (size_t i = 0; i < LENGTH(hook_keys); i++)
            json_append(content, json_copy(json_at(hook, hook_keys[i])));
    }
    return json_digest(content);
}

static void encode(Buffer *out, const Record *record)
{
    SCOPED(Buffer) text = {0};
    SCOPED(Buffer) packed = {0};
    json_write(&text, record->content);
    chunked_secret_compress(&packed, &text);
    base64_encode(out, packed.data, packed.length);
}

static size_t stored_size(const Record *record)
{
    SCOPED(Buffer) text = {0};
    json_write(&text, record->content);
    if (text.length < SIZE_LIMIT * 2 / 3)
        return text.length;
    SCOPED(Buffer) encoded = {0};
    encode(&encoded, record);
    return encoded.length;
}

bool record_make_fit(Record *record, Error *err)
{
    if (stored_size(record) <= SIZE_LIMIT)
        return true;
    json_remove(json_at(record->content, "chart"), "values");
    if (stored_size(record) > SIZE_LIMIT)
        json_remove(record->content, RECORD_SECRECY);
    size_t size = stored_size(record);
    return size <= SIZE_LIMIT ||
           error_set_kind(
               err, ERROR_LIMIT,
               "the manifest and values take %zu bytes compressed, and Helm's release record "
               "is a Secret, whose limit is 1 MiB. Split the chart, or render less",
               size);
}

void record_stamp_clear(RecordStamp *stamp)
{
    free(stamp->owner);
    free(stamp->status);
    free(stamp->signature);
    *stamp = (RecordStamp){0};
}

static void put_content(const Target *target, const Record *record, Json *secret)
{
    if (kube_is_files(target->kube)) {
        json_set(secret, PLAIN_CONTENT, json_copy(record->content));
        return;
    }
    SCOPED(Buffer) once = {0};
    SCOPED(Buffer) twice = {0};
    encode(&once, record);
    base64_encode(&twice, once.data, once.length);
    json_set_text(json_ensure(secret, "data"), "release", twice.data);
}

static Json *make_secret(const Target *target, const Record *record, const RecordStamp *stamp)
{
    AUTO(char) name = record_secret_name(target, record_revision(record));
    AUTO(char) version = text_format("%d", record_revision(record));
    AUTO(char) now = text_format("%lld", (long long)time(NULL));
    Json *secret = json_build(
        "{'apiVersion': 'v1', 'kind': 'Secret', 'type': 'helm.sh/release.v1', 'metadata': %j}",
        record->metadata);
    AUTO(Json) metadata =
        json_build("{'name': %s, 'labels': {'owner': 'helm', 'name': %s, "
                   "'status': %s, 'version': %s, 'modifiedAt': %s}}",
                   name, target->release.name, record_status(record), version, now);
    json_merge(json_ensure(secret, "metadata"), metadata);
    Json *annotations = json_ensure(secret, "metadata", "annotations");
    json_set_text(annotations, ANNOTATION_OWNER, stamp->owner);
    json_set_text(annotations, ANNOTATION_SIGNED_STATUS, stamp->status);
    json_set_text(annotations, ANNOTATION_SIGNATURE, stamp->signature);
    put_content(target, record, secret);
    return secret;
}

bool record_save(const Target *target, Record *record, const RecordStamp *stamp, Error *err)
{
    AUTO(Json) secret = make_secret(target, record, stamp);
    AUTO(char) path = record->metadata
                          ? record_secret_path(target, record_revision(record))
                          : kube_path("v1", "secrets", target->release.storage_namespace, NULL);
    AUTO(Json) saved = (record->metadata ? kube_replace : kube_create)(target->kube, path, secret,
                                                                       KUBE_METADATA, err);
    if (!saved)
        return error_wrap(err, "writing the Helm record of revision %d", record_revision(record));
    json_free(record->metadata);
    record->metadata = json_detach(saved, "metadata");
    return true;
}
