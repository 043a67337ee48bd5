#include <stdio.h>

#include "invocation.h"
#include "keelson/operator/tools.h"
#include "output.h"

static const char *const headings[] = {"NAME", "OWNER", "VERSION", "OBJECTS", "USERS", "CLUSTER"};

static void add_row(TextList *cells, const Json *crd, bool has_clusters)
{
    SCOPED(TextList) users = {0};
    json_read_texts(&users, json_at(crd, "users"));
    text_list_add(cells, json_text(crd, "name"));
    text_list_add(cells, json_text(crd, "owner"));
    text_list_add(cells, json_text(crd, "bundleVersion"));
    const Json *objects = json_at(crd, "objects");
    VECTOR_PUSH(cells,
                json_type(objects) == JSON_NUMBER ? json_print(objects) : text_copy("unknown"));
    VECTOR_PUSH(cells, text_list_join(&users, ","));
    if (has_clusters)
        text_list_add(cells, json_text(crd, "cluster"));
}

bool command_crds(Invocation *call, Error *err)
{
    if (call->argc > 1 && text_equal(call->argv[1], "diff"))
        return command_crds_diff(call, err);
    const Flag flags[] = {OUTPUT_FLAG(call), CLUSTER_FLAGS(call)};
    Syntax syntax = {"keelson crds [FLAG...]",
                     "Lists the CRDs that ChartReleases own, use or have left behind.\n`keelson "
                     "crds diff OLD NEW` compares the CRDs of two charts.",
                     flags,
                     LENGTH(flags),
                     0,
                     0};
    SCOPED(TextList) unreached = {0};
    AUTO(Json) crds = invocation_begin(call, &syntax, err)
                          ? inventory_list_crds(call->kube, &unreached, err)
                          : NULL;
    if (!crds)
        return false;
    VECTOR_EACH (message, &unreached) {
        AUTO(char) text = text_printable(*message, SIZE_MAX);
        fprintf(stderr, "Note: %s\n", text);
    }
    if (invocation_wants_json(call)) {
        output_json(crds);
        return true;
    }
    bool has_clusters = false;
    JSON_EACH (crd, crds)
        has_clusters |= json_at(crd, "cluster") != NULL;
    size_t columns = LENGTH(headings) - !has_clusters;
    SCOPED(TextList) cells = {0};
    for (size_t i = 0; i < columns; i++)
        text_list_add(&cells, headings[i]);
    JSON_EACH (crd, crds)
        add_row(&cells, crd, has_clusters);
    output_table(&cells, columns);
    return true;
}
