#include "selection.h"

#include <limits.h>

#include "keelson/kube/list.h"

char *selection_path(const Invocation *call, const Selection *selection)
{
    char *path = invocation_releases_path(selection->everywhere ? NULL : call->namespace);
    AUTO(char) field = selection->name ? text_format("metadata.name=%s", selection->name) : NULL;
    if (field)
        kube_path_add(&path, "fieldSelector", field);
    if (selection->labels)
        kube_path_add(&path, "labelSelector", selection->labels);
    return path;
}

Json *selection_list(const Invocation *call, const Selection *selection,
                     Json *(*reduce)(const Json *resource), Error *err)
{
    AUTO(char) path = selection_path(call, selection);
    AUTO(Json) found = json_array();
    SCOPED(KubeList) list = {.kube = call->kube, .path = path};
    for (Json *resource; (resource = kube_list_next(&list));)
        json_append(found, (reduce ? reduce : json_copy)(resource));
    if (kube_list_finish(&list, err))
        return TAKE(found);
    if (err->kind == ERROR_NOT_FOUND)
        error_set(err, "the cluster has no ChartRelease CRD, so Keelson is not installed there");
    return NULL;
}

bool selection_fail_for_none(const Invocation *call, const Selection *selection, Error *err)
{
    return error_set(err, "there is no ChartRelease %s%s%sin %s%s", text_or_empty(selection->name),
                     selection->name ? " " : "", selection->labels ? "with those labels " : "",
                     selection->everywhere ? "any namespace" : "namespace ",
                     selection->everywhere ? "" : call->namespace);
}

Json *selection_find_some(const Invocation *call, Selection *selection, Error *err)
{
    selection->name = call->operands.count ? call->operands.items[0] : NULL;
    if (text_is_empty(selection->name) && text_is_empty(selection->labels) && !selection->all) {
        error_set(err, "name a ChartRelease, or choose with -l; see `keelson %s --help`",
                  call->argv[0]);
        return NULL;
    }
    AUTO(Json) found = selection_list(call, selection, NULL, err);
    if (found && !json_first(found))
        selection_fail_for_none(call, selection, err);
    return json_first(found) ? TAKE(found) : NULL;
}

Json *selection_find_one(const Invocation *call, Selection *selection, Error *err)
{
    AUTO(Json) found = selection_find_some(call, selection, err);
    if (json_count(found) <= 1)
        return found ? json_shift(found) : NULL;
    error_set(err, "that is %zu ChartReleases, and `keelson %s` takes one", json_count(found),
              call->argv[0]);
    return NULL;
}

Json *selection_begin_one(Invocation *call, const Syntax *syntax, Selection *selection, Error *err)
{
    return invocation_begin(call, syntax, err) ? selection_find_one(call, selection, err) : NULL;
}

bool selection_read_revision(const Invocation *call, size_t index, int *revision, Error *err)
{
    if (index >= call->operands.count)
        return true;
    char *end = NULL;
    long number = strtol(call->operands.items[index], &end, 10);
    if (*end || number < 1 || number >= INT_MAX)
        return error_set(err, "\"%s\" is no revision; `keelson history` lists them",
                         call->operands.items[index]);
    *revision = (int)number;
    return true;
}
