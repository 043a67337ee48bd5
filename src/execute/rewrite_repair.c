/* What an update does when the API server finds its result invalid. */
#include "keelson/kube/failure.h"
#include "keelson/object/field_managers.h"
#include "keelson/object/field_path.h"
#include "rewrite_steps.h"

enum {
    SUSPECT_LIMIT = 64
};

/* Of the parts that are owned, or of the others, takes back each that the object is valid with. */
static bool keep_innocent(Rewrite *rewrite, LocalMerge *merge, bool owned, Error *err)
{
    for (size_t i = merge->carried.count; i-- > 0;) {
        Carried *part = &merge->carried.items[i];
        bool passes = false;
        if (!part->is_dropped || part->is_owned != owned)
            continue;
        part->is_dropped = false;
        if (!rewrite_try(rewrite, merge, &passes, err))
            return false;
        part->is_dropped = !passes;
    }
    return true;
}

/* Drops the fewest carried parts without which the object is valid, or none if there are no such.
 */
static bool drop_conflicts(Rewrite *rewrite, LocalMerge *merge, bool *passes, Error *err)
{
    size_t count = 0;
    VECTOR_EACH (path, &rewrite->remarks.invalid_fields)
        local_merge_suspect(merge, *path);
    VECTOR_EACH (part, &merge->carried) {
        part->is_dropped = part->is_suspect && count < SUSPECT_LIMIT;
        count += part->is_dropped;
    }
    SCOPED(KubeRemarks) first = TAKE(rewrite->remarks);
    if (count && !rewrite_try(rewrite, merge, passes, err))
        return false;
    if (*passes)
        return keep_innocent(rewrite, merge, true, err) &&
               keep_innocent(rewrite, merge, false, err);
    VECTOR_EACH (part, &merge->carried)
        part->is_dropped = false;
    kube_remarks_clear(&rewrite->remarks);
    rewrite->remarks = TAKE(first);
    return true;
}

/* A field that is owned at another API version may have another name there. */
static char *describe_dropped(const LocalMerge *merge)
{
    bool is_unsure = false;
    JSON_EACH (entry, json_at(merge->merged, "metadata", "managedFields"))
        is_unsure |= !field_manager_is_releases(entry) && !json_at(entry, "subresource") &&
                     !json_text_is(entry, json_text(merge->merged, "apiVersion"), "apiVersion");
    SCOPED(TextList) paths = {0};
    VECTOR_EACH (part, &merge->carried)
        if (part->is_dropped && (part->is_owned || is_unsure))
            VECTOR_PUSH(&paths, field_path_of(merge->merged, part->node));
    return paths.count ? text_list_join(&paths, ", ") : NULL;
}

static void announce(const Rewrite *rewrite, const char *reason, const char *what)
{
    AUTO(char) title = object_title(rewrite->body);
    if (!(rewrite->flags & KUBE_DRY_RUN))
        target_event(rewrite->target, EVENT_WARNING, reason, "%s: %s", title, what);
}

static Json *write_around_refused(Rewrite *rewrite, LocalMerge *merge, Error *failure, Error *err)
{
    SCOPED(TextList) kept = {0};
    VECTOR_EACH (path, &rewrite->remarks.invalid_fields)
        if (local_merge_keep_live(merge, rewrite->live, *path))
            text_list_add(&kept, *path);
    if (!kept.count) {
        error_move(err, failure);
        return NULL;
    }
    Json *written = rewrite_send(rewrite, merge, rewrite->flags, err);
    AUTO(char) fields = text_list_join(&kept, ", ");
    AUTO(char) what = text_format("%s cannot go back, and stays as it is", fields);
    if (written)
        announce(rewrite, "NotRolledBack", what);
    return written;
}

Json *rewrite_repair(Rewrite *rewrite, LocalMerge *merge, Error *failure, Error *err)
{
    bool passes = false;
    if (!drop_conflicts(rewrite, merge, &passes, err))
        return NULL;
    if (!passes && rewrite->keeps_what_is_refused)
        return write_around_refused(rewrite, merge, failure, err);
    if (!passes) {
        error_move(err, failure);
        return NULL;
    }
    AUTO(char) fields = describe_dropped(merge);
    if (fields && rewrite->object->is_custom) {
        kube_remarks_clear(&rewrite->remarks);
        kube_fail(err, (KubeFailure){ERROR_INVALID, CAUSE_VALIDATION},
                  "somebody else has set %s, which is not valid beside the chart's fields. Keelson "
                  "removes no such field from a custom resource: remove it, or change the values",
                  fields);
        return NULL;
    }
    Json *written = rewrite_send(rewrite, merge, rewrite->flags, err);
    AUTO(char) what = text_format("removed %s, which somebody else had set, and which is not valid "
                                  "beside the chart's fields",
                                  text_or_empty(fields));
    if (written && fields)
        announce(rewrite, "FieldRemoved", what);
    return written;
}
