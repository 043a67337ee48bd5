#include "status.h"

#include "keelson/base/semver.h"
#include "keelson/cluster/cluster.h"

static const char *name_action(int value)
{
    return value <= CRD_CONFLICT ? crd_action_name(value) : NULL;
}

const Shape condition_shape =
    SHAPE(Condition, MEMBER(Condition, type, "type", MEMBER_TEXT),
          MEMBER(Condition, status, "status", MEMBER_TEXT),
          MEMBER(Condition, reason, "reason", MEMBER_TEXT),
          MEMBER(Condition, message, "message", MEMBER_TEXT),
          MEMBER(Condition, generation, "observedGeneration", MEMBER_INTEGER),
          MEMBER(Condition, since, "lastTransitionTime", MEMBER_TEXT));

const Shape crd_item_shape =
    SHAPE(CrdItem, MEMBER(CrdItem, name, "name", MEMBER_TEXT),
          MEMBER(CrdItem, action, "action", MEMBER_ENUM, .name_of = name_action),
          MEMBER(CrdItem, bundle_version, "bundleVersion", MEMBER_TEXT),
          MEMBER(CrdItem, owner, "owner", MEMBER_TEXT), MEMBER(CrdItem, uid, "uid", MEMBER_TEXT));

const Shape approval_shape = SHAPE(Approval, MEMBER(Approval, plan, "plan", MEMBER_TEXT),
                                   MEMBER(Approval, goal, "goal", MEMBER_TEXT),
                                   MEMBER(Approval, snapshot, "snapshot", MEMBER_TEXT),
                                   MEMBER(Approval, crds, "crds", MEMBER_TEXTS));

const Shape migration_shape =
    SHAPE(MigrationStatus, MEMBER(MigrationStatus, crd, "crd", MEMBER_TEXT),
          MEMBER(MigrationStatus, version, "version", MEMBER_TEXT),
          MEMBER(MigrationStatus, migrated, "migrated", MEMBER_COUNT),
          MEMBER(MigrationStatus, total, "total", MEMBER_COUNT),
          MEMBER(MigrationStatus, message, "message", MEMBER_TEXT));

static const Shape crds_shape =
    SHAPE(CrdStatus, MEMBER(CrdStatus, items, "items", MEMBER_LIST, .shape = &crd_item_shape),
          MEMBER(CrdStatus, plan, "plan", MEMBER_TEXT),
          MEMBER(CrdStatus, findings, "findings", MEMBER_JSON),
          MEMBER(CrdStatus, wanted_version, "wantedVersion", MEMBER_TEXT),
          MEMBER(CrdStatus, approved, "approved", MEMBER_STRUCT, .shape = &approval_shape),
          MEMBER(CrdStatus, migration, "migration", MEMBER_STRUCT, .shape = &migration_shape));

const Shape retained_shape =
    SHAPE(RetainedObject, MEMBER(RetainedObject, api_version, "apiVersion", MEMBER_TEXT),
          MEMBER(RetainedObject, kind, "kind", MEMBER_TEXT),
          MEMBER(RetainedObject, namespace, "namespace", MEMBER_TEXT),
          MEMBER(RetainedObject, name, "name", MEMBER_TEXT),
          MEMBER(RetainedObject, reason, "reason", MEMBER_TEXT));

const Shape source_answer_shape =
    SHAPE(SourceAnswer, MEMBER(SourceAnswer, question, "question", MEMBER_TEXT),
          MEMBER(SourceAnswer, digest, "digest", MEMBER_TEXT),
          MEMBER(SourceAnswer, build, "build", MEMBER_TEXT),
          MEMBER(SourceAnswer, newer_major, "newerMajor", MEMBER_TEXT),
          MEMBER(SourceAnswer, newest, "newest", MEMBER_TEXT),
          MEMBER(SourceAnswer, missing, "missing", MEMBER_TEXT));

static const Shape route_shape = SHAPE(Route, MEMBER(Route, passed, "passed", MEMBER_TEXTS),
                                       MEMBER(Route, next, "next", MEMBER_TEXTS),
                                       MEMBER(Route, checked, "checked", MEMBER_TEXT));

const Shape pending_shape = SHAPE(Pending, MEMBER(Pending, digest, "digest", MEMBER_TEXT),
                                  MEMBER(Pending, summary, "summary", MEMBER_TEXT),
                                  MEMBER(Pending, not_before, "notBefore", MEMBER_TEXT));

static const Shape command_shape =
    SHAPE(CommandAnswer, MEMBER(CommandAnswer, handled, "handled", MEMBER_TEXT),
          MEMBER(CommandAnswer, failure, "failure", MEMBER_TEXT));

static const Shape cluster_shape =
    SHAPE(ClusterStatus, MEMBER(ClusterStatus, uid, "uid", MEMBER_TEXT),
          MEMBER(ClusterStatus, server, "server", MEMBER_TEXT),
          MEMBER(ClusterStatus, is_home, "home", MEMBER_BOOLEAN));

const Shape status_shape =
    SHAPE(Status, MEMBER(Status, observed_generation, "observedGeneration", MEMBER_INTEGER),
          MEMBER(Status, conditions, "conditions", MEMBER_LIST, .shape = &condition_shape),
          MEMBER(Status, chart, "chart", MEMBER_STRUCT, .shape = &chart_id_shape),
          MEMBER(Status, revision, "revision", MEMBER_INTEGER),
          MEMBER(Status, last_handled_reconcile, "lastHandledReconcile", MEMBER_TEXT),
          MEMBER(Status, attempted_version, "attemptedVersion", MEMBER_TEXT),
          MEMBER(Status, command, "command", MEMBER_STRUCT, .shape = &command_shape),
          MEMBER(Status, source, "source", MEMBER_STRUCT, .shape = &source_answer_shape),
          MEMBER(Status, history, "history", MEMBER_LIST, .shape = &history_entry_shape),
          MEMBER(Status, crds, "crds", MEMBER_STRUCT, .shape = &crds_shape),
          MEMBER(Status, route, "route", MEMBER_STRUCT, .shape = &route_shape),
          MEMBER(Status, pending, "pending", MEMBER_STRUCT, .shape = &pending_shape),
          MEMBER(Status, cluster, "cluster", MEMBER_STRUCT, .shape = &cluster_shape),
          MEMBER(Status, retained, "retained", MEMBER_LIST, .shape = &retained_shape));

Status status_read(const Json *json)
{
    Status status = {0};
    shape_read(&status_shape, &status, json);
    return status;
}

Json *status_to_json(const Status *status)
{
    return shape_write(&status_shape, status);
}

void status_clear(Status *status)
{
    shape_clear(&status_shape, status);
}

const char *status_cluster_id(const Status *status, const Spec *spec)
{
    return !spec->kubeconfig || status->cluster.is_home ? HOME_CLUSTER : status->cluster.uid;
}

Condition *status_condition(const Status *status, const char *type)
{
    VECTOR_EACH (condition, &status->conditions)
        if (text_equal(condition->type, type))
            return condition;
    return NULL;
}

void status_put_condition(Status *status, Condition condition)
{
    Condition *present = status_condition(status, condition.type);
    if (!present) {
        VECTOR_PUSH(&status->conditions, condition);
        return;
    }
    shape_clear(&condition_shape, present);
    *present = condition;
}

void status_remove_condition(Status *status, const char *type)
{
    Condition *condition = status_condition(status, type);
    if (!condition)
        return;
    shape_clear(&condition_shape, condition);
    VECTOR_REMOVE(&status->conditions, condition);
}

bool status_holds(const Status *status, const char *type, int generation)
{
    const Condition *condition = status_condition(status, type);
    return condition && text_equal(condition->status, "True") &&
           condition->generation == generation;
}

bool status_is(const Status *status, const char *type, const char *value)
{
    const Condition *condition = status_condition(status, type);
    return condition && text_equal(condition->status, value);
}

const char *status_message(const Status *status, const char *type)
{
    const Condition *condition = status_condition(status, type);
    return condition ? text_or_empty(condition->message) : "";
}

bool route_goes_on(const Status *status)
{
    const TextList *next = &status->route.next;
    return next->count && !semver_share_minor(next->items[next->count - 1], status->chart.version);
}

void route_list(const Route *route, TextList *versions)
{
    VECTOR_EACH (version, &route->passed)
        text_list_add(versions, *version);
    VECTOR_EACH (version, &route->next)
        text_list_add(versions, *version);
}

CrdItem *crd_items_find(const CrdItems *items, const char *name)
{
    VECTOR_EACH (item, items)
        if (text_equal(item->name, name))
            return item;
    return NULL;
}

void crd_items_remove(CrdItems *items, const char *name)
{
    CrdItem *item = crd_items_find(items, name);
    if (!item)
        return;
    shape_clear(&crd_item_shape, item);
    VECTOR_REMOVE(items, item);
}

void crd_items_clear(CrdItems *items)
{
    VECTOR_EACH (item, items)
        shape_clear(&crd_item_shape, item);
    free(items->items);
    *items = (CrdItems){0};
}

void retained_objects_clear(RetainedObjects *objects)
{
    VECTOR_EACH (object, objects)
        shape_clear(&retained_shape, object);
    free(objects->items);
    *objects = (RetainedObjects){0};
}

void status_note_attempt(Status *status, const char *version)
{
    text_replace(&status->attempted_version,
                 text_equal(version, status->chart.version) ? NULL : version);
}
