/* What a result gets once its passes are over. */
#include "keelson/object/ref.h"
#include "pass/hints.h"
#include "planner.h"

void plan_fail(Proposal *proposal, const Error *failure)
{
    AUTO(char) message = hint_at_variable(proposal->original, failure->message);
    json_free(TAKE(proposal->admitted));
    json_free(proposal->result);
    proposal->result = plan_error(proposal->key, message);
    if (failure->reason)
        json_set_text(proposal->result, "reason", reason_name(failure->reason));
}

Json *plan_list_problems(const Checkout *files)
{
    Json *results = json_array();
    JSON_EACH (problem, files->problems) {
        Json *result = plan_error("", "");
        json_merge(result, problem);
        json_append(results, result);
    }
    return results;
}

static const FileObject *find_twin(const Proposal *earlier, const FileObject *object)
{
    for (size_t i = 0; earlier && i < earlier->reads.count; i++) {
        const FileObject *other = earlier->reads.items[i];
        if (json_equal(json_at(other->body, "kind"), json_at(object->body, "kind")) &&
            text_equal(other->file, object->file))
            return other;
    }
    return NULL;
}

static Json *find_cause(const PlanRequest *request, const Proposal *proposal,
                        const Proposal *earlier)
{
    const FileObject *written = proposal->written;
    const Checkout *head = request->files;
    if (proposal == earlier)
        return blame_field(request->builder, written, NULL);
    Json *found = written && head->base ? blame_edit(request->builder, head,
                                                     earlier ? earlier->written : NULL, written)
                                        : NULL;
    VECTOR_EACH (read, &proposal->reads)
        if (!found && (head->base || !written))
            found = head->base
                        ? blame_edit(request->builder, head, find_twin(earlier, *read), *read)
                        : blame_field(request->builder, *read, NULL);
    if (!found && written && head->base)
        found = blame_build(head, written);
    VECTOR_EACH (read, &proposal->reads)
        if (!found && head->base)
            found = blame_build(head, *read);
    return found || !written ? found : blame_field(request->builder, written, NULL);
}

/* For a path as in unusedValues; a key that has a dot ends the search early, which does no harm. */
static void locate_value(const PlanRequest *request, const Proposal *proposal, Json *unused)
{
    AUTO(char) path = text_copy(json_text(unused, "path"));
    SCOPED(TextList) keys = {0};
    *strchrnul(path, '[') = '\0';
    text_list_split(&keys, "spec.values", '.');
    text_list_split(&keys, path, '.');
    if (keys.count < 3 || !json_at(proposal->original, "spec", "values", keys.items[2]))
        return;
    AUTO(Json) listed = json_strings(&keys);
    AUTO(Json) place = blame_field(request->builder, proposal->written, listed);
    json_merge(unused, place);
}

/* The files of the custom resources that a finding names. */
static void locate_harmed(const PlanRequest *request, Json *finding)
{
    const char *group = strchrnul(json_text(finding, "crd"), '.');
    VECTOR_EACH (object, &request->files->objects) {
        const Json *body = (*object)->body;
        AUTO(char) its_group = api_group_of(json_text(body, "apiVersion"));
        if (!*group || !text_equal(its_group, group + 1))
            continue;
        const char *namespace = json_text(body, "metadata", "namespace");
        const char *name = json_text(body, "metadata", "name");
        AUTO(char) key = text_format("%s/%s", *namespace ? namespace : request->namespace, name);
        if (!json_has_text(json_at(finding, "objects"), key) &&
            !json_has_text(json_at(finding, "objects"), name))
            continue;
        AUTO(char) path = text_copy(json_text(finding, "path"));
        SCOPED(TextList) keys = {0};
        *strchrnul(path, '[') = '\0';
        text_list_split(&keys, path, '.');
        AUTO(Json) listed = json_strings(&keys);
        json_append(json_ensure_array(finding, "places"),
                    blame_field(request->builder, *object, listed));
    }
}

static void add_texts(Json *result, const char *key, const TextList *texts)
{
    VECTOR_EACH (text, texts)
        if (!json_has_text(json_at(result, key), *text))
            json_append(json_ensure_array(result, key), json_string(*text));
}

static void hide_variables(const Checkout *files, Json *result)
{
    SCOPED(SecretTexts) secrets = {0};
    for (; files; files = files->base)
        VECTOR_EACH (secret, &files->secrets)
            secret_texts_add(&secrets, *secret);
    if (secrets.texts.count)
        plan_hide_secrets(&secrets, result);
}

Json *plan_take_result(const PlanRequest *request, Proposal *proposal, const Proposal *earlier)
{
    Json *result = TAKE(proposal->result);
    json_set_text(result, "kind", proposal->is_flux ? "HelmRelease" : RELEASE_KIND);
    add_texts(result, "warnings", &proposal->warnings);
    add_texts(result, "notes", &proposal->notes);
    add_texts(result, "notes", &request->files->notes);
    hide_variables(request->files, result);
    AUTO(Json) cause = find_cause(request, proposal, earlier);
    json_merge(result, cause);
    JSON_EACH (unused, proposal->written ? json_at(result, "unusedValues") : NULL)
        locate_value(request, proposal, unused);
    JSON_EACH (finding, json_at(result, "crds", "findings"))
        locate_harmed(request, finding);
    return result;
}
