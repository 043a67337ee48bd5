#include "invocation.h"
#include "keelson/operator/tools.h"
#include "output.h"

static const char *const headings[] = {"NAME", "OWNER", "VERSION", "OBJECTS", "USERS"};

static void add_row(TextList *cells, const Json *crd)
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
    AUTO(Json) crds =
        invocation_begin(call, &syntax, err) ? inventory_list_crds(call->kube, err) : NULL;
    if (!crds)
        return false;
    if (invocation_wants_json(call)) {
        output_json(crds);
        return true;
    }
    SCOPED(TextList) cells = {0};
    for (size_t i = 0; i < LENGTH(headings); i++)
        text_list_add(&cells, headings[i]);
    JSON_EACH (crd, crds)
        add_row(&cells, crd);
    output_table(&cells, LENGTH(headings));
    return true;
}
