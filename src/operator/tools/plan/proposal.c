#include "proposal.h"

#include "api/spec.h"
#include "keelson/object/encryption.h"
#include "keelson/object/ref.h"
#include "keelson/operator/import.h"

/* Of the notes of an import, those with these words bear on what is rendered or deleted. */
static const char *const telling_words[] = {"postRenderers", "valuesFile",     "targetPath",
                                            ".force",        "preserveValues", "kubeConfig"};

static const char *namespace_of(const Proposal *proposal)
{
    return json_text(proposal->original, "metadata", "namespace");
}

void proposal_free(Proposal *proposal)
{
    if (!proposal)
        return;
    Json *trees[] = {proposal->original,   proposal->resource, proposal->given, proposal->sources,
                     proposal->repository, proposal->admitted, proposal->result};
    for (size_t i = 0; i < LENGTH(trees); i++)
        json_free(trees[i]);
    free(proposal->key);
    error_clear(&proposal->failure);
    free(proposal->reads.items);
    free(proposal->chart_path);
    free(proposal->unfetchable);
    buffer_clear(&proposal->packed);
    text_list_clear(&proposal->notes);
    text_list_clear(&proposal->warnings);
    free(proposal);
}

void proposal_give(Proposal *proposal, const Json *object)
{
    Json *copy = json_copy(object);
    json_set_text(json_ensure(copy, "metadata"), "namespace", namespace_of(proposal));
    AUTO(char) key = object_key(copy);
    JSON_EACH (present, proposal->given) {
        AUTO(char) its_key = object_key(present);
        if (text_equal(key, its_key)) {
            json_replace_item(proposal->given, present, copy);
            return;
        }
    }
    json_append(proposal->given, copy);
}

static const FileObject *read_from(Proposal *proposal, const Side *side, const char *kind,
                                   const char *namespace, const char *name)
{
    const FileObject *object = side_find(side, kind, namespace, name);
    if (object)
        VECTOR_PUSH(&proposal->reads, object);
    if (object && !is_flux_source(object->body))
        proposal_give(proposal, object->body);
    return object;
}

/* A variable that has no value leaves a placeholder, which only a name can be. */
static void drop_placeholders(Json *json)
{
    static const char *const texts[] = {"values",  "valuesYAML", "valuesFrom",
                                        "patches", "chart",      "postRenderers"};
    for (Json *item = json_first(json), *next; item; item = next) {
        next = json_next(item);
        const char *key = text_or_empty(json_key(item));
        bool stays = strcasestr(key, "name") != NULL;
        for (size_t i = 0; i < LENGTH(texts); i++)
            stays |= text_equal(key, texts[i]);
        if (!stays && text_starts_with(json_as_text(item), "placeholder-"))
            json_remove_item(json, item);
        else if (!stays)
            drop_placeholders(item);
    }
}

static void look_for_chart_in_files(Proposal *proposal, const char *written)
{
    const Tree *tree = proposal->written ? proposal->written->tree : NULL;
    AUTO(char) path = tree ? tree_resolve(tree, ".", written + strspn(written, "/"), NULL) : NULL;
    AUTO(char) marker = path ? tree_resolve(tree, path, "Chart.yaml", NULL) : NULL;
    if (!marker && !(path && text_ends_with(path, ".tgz")))
        return;
    SCOPED(Buffer) description = {0};
    if (marker)
        tree_describe(tree, path, &description, &proposal->failure);
    else
        tree_read(tree, path, &description, &proposal->failure);
    proposal->chart_files = digest_of(buffer_text(&description), description.length);
    proposal->chart_path = TAKE(path);
}

static void follow_source(Proposal *proposal, const Side *side, Kube *kube, const Json *reference,
                          const char *usual_namespace, const char *chart)
{
    const char *kind = json_text(reference, "kind"), *name = json_text(reference, "name");
    const char *named = json_text(reference, "namespace");
    const char *namespace = *named ? named : usual_namespace;
    bool has_files = text_equal(kind, "GitRepository") || text_equal(kind, "Bucket");
    if (has_files)
        look_for_chart_in_files(proposal, chart);
    if (proposal->chart_path)
        return;

    const FileObject *written = read_from(proposal, side, kind, namespace, name);
    Json *source = written ? json_copy(written->body) : NULL;
    if (!source && kube)
        side_read_live(kube, kind, namespace, name, &source,
                       proposal->is_flux ? &proposal->failure : NULL);
    bool is_fetchable = !has_files && !text_equal(kind, "ExternalArtifact");
    if (!source || !is_fetchable)
        proposal->unfetchable =
            text_format("%s %s/%s %s", kind, namespace, name,
                        is_fetchable ? "is not in the files" : "is one that only Flux can fetch");
    if (!source)
        return;
    json_set_text(json_ensure(source, "metadata"), "namespace", namespace);
    json_append(proposal->sources, source);
    if (text_equal(kind, "HelmChart") && json_count(proposal->sources) == 1)
        follow_source(proposal, side, kube, json_at(source, "spec", "sourceRef"),
                      json_text(source, "metadata", "namespace"),
                      json_text(source, "spec", "chart"));
}

/* {"notes", "objects"}, of which the last is the ChartRelease. */
static Json *convert(const Proposal *proposal, const Json *release, Error *err)
{
    AUTO(Json) files = json_build("[{'path': '', 'objects': %j}]", proposal->sources);
    json_append(json_at(json_first(files), "objects"), json_copy(release));
    AUTO(Json) report =
        import_releases(&(ImportRequest){.tools = IMPORT_FLUX, .files = files}, err);
    Json *converted = json_shift(json_at(report, "releases"));
    if (report && !converted)
        error_set_kind(err, ERROR_INVALID, "it names no chart, or no source for it");
    return converted;
}

static Json *take_release(Json *converted)
{
    Json *release = NULL;
    for (Json *object; (object = json_shift(json_at(converted, "objects"))); release = object)
        json_free(release);
    return release;
}

/* Flux takes over an object that exists, and is not stopped by a CRD that does. */
static void convert_release(Proposal *proposal)
{
    const Json *flux = json_at(proposal->original, "spec");
    AUTO(Json) converted = convert(proposal, proposal->original, &proposal->failure);
    JSON_EACH (note, json_at(converted, "notes"))
        for (size_t i = 0; i < LENGTH(telling_words); i++)
            if (strstr(json_as_text(note), telling_words[i]))
                text_list_add_once(&proposal->notes, json_as_text(note));
    proposal->resource = take_release(converted);
    Json *spec = json_at(proposal->resource, "spec");
    if (!spec)
        return;
    json_set(spec, "suspend", json_is_true(flux, "suspend") ? json_boolean(true) : NULL);
    json_set(spec, "takeOwnership",
             json_boolean(!json_is_true(flux, "upgrade", "disableTakeOwnership")));
    json_set_text(json_ensure(spec, "crds"), "existing", "Skip");
    if (json_at(spec, "chart", "configMap") && !proposal->unfetchable && !proposal->chart_path)
        proposal->unfetchable = text_copy("its source has no URL that Keelson can ask");
}

static void convert_source(Proposal *proposal, const Json *reference)
{
    AUTO(Json) release =
        json_build("{'apiVersion': '" FLUX_RELEASE_GROUP "/v2', 'kind': 'HelmRelease', "
                   "'metadata': %j, 'spec': {'chartRef': %j}}",
                   json_at(proposal->original, "metadata"), reference);
    AUTO(Json) converted = convert(proposal, release, NULL);
    AUTO(Json) resource = take_release(converted);
    proposal->repository = json_detach(json_at(resource, "spec", "chart"), "repository");
    if (!proposal->repository && !proposal->unfetchable && !proposal->chart_path)
        proposal->unfetchable = text_copy("its source has no URL that Keelson can ask");
}

static void find_chart(Proposal *proposal, const Side *side, Kube *kube)
{
    const Json *spec = json_at(proposal->original, "spec");
    const Json *template = json_at(spec, "chart", "spec");
    const Json *reference = !proposal->is_flux          ? json_at(spec, "chart", "sourceRef")
                            : json_at(spec, "chartRef") ? json_at(spec, "chartRef")
                                                        : json_at(template, "sourceRef");
    if (reference)
        follow_source(proposal, side, kube, reference, namespace_of(proposal),
                      json_text(template, "chart"));
    if (proposal->failure.message)
        return;
    if (proposal->is_flux) {
        convert_release(proposal);
        return;
    }
    proposal->resource = json_copy(proposal->original);
    if (reference)
        convert_source(proposal, reference);
}

Json *proposal_repository(const Proposal *proposal)
{
    return proposal->repository ? proposal->repository
                                : json_at(proposal->resource, "spec", "chart", "repository");
}

const char *proposal_login_namespace(const Proposal *proposal)
{
    const char *namespace = namespace_of(proposal);
    JSON_EACH (source, proposal->sources)
    namespace = json_text(source, "metadata", "namespace");
    return namespace;
}

static void read_inputs(Proposal *proposal, const Side *side)
{
    const char *namespace = namespace_of(proposal);
    const Json *spec = json_at(proposal->resource, "spec");
    const Json *repository = proposal_repository(proposal);
    const char *secrets[] = {json_text(repository, "secretRef", "name"),
                             json_text(repository, "verify", "secretRef", "name")};
    for (size_t i = 0; i < LENGTH(secrets); i++)
        read_from(proposal, side, "Secret", proposal_login_namespace(proposal), secrets[i]);
    JSON_EACH (source, json_at(spec, "valuesFrom"))
        read_from(proposal, side, json_text(source, "kind"), namespace, json_text(source, "name"));

    const char *chart = proposal->is_flux ? "" : json_text(spec, "chart", "configMap", "name");
    read_from(proposal, side, "ConfigMap", namespace, chart);
    for (int number = 1; *chart; number++) {
        AUTO(char) part = text_format("%s-part-%d", chart, number);
        if (!read_from(proposal, side, "ConfigMap", namespace, part))
            break;
    }
}

static void note_unset(Proposal *proposal, bool has_cluster)
{
    SCOPED(TextList) names = {0};
    for (size_t i = 0; i <= proposal->reads.count; i++) {
        const FileObject *object = i ? proposal->reads.items[i - 1] : proposal->written;
        for (size_t j = 0; object && j < object->unset.count; j++)
            text_list_add_once(&names, object->unset.items[j]);
    }
    AUTO(char) joined = text_list_join(&names, ", ");
    if (names.count)
        VECTOR_PUSH(&proposal->notes,
                    text_format("Nothing gives these variables a value, so they %s: %s",
                                has_cluster ? "are empty" : "have a placeholder on both sides",
                                joined));
}

Proposal *proposal_make(const Side *side, Kube *kube, const Json *release,
                        const FileObject *written, const char *namespace)
{
    Proposal *proposal = NEW(Proposal);
    *proposal = (Proposal){.written = written,
                           .original = object_without_ciphertext(release),
                           .is_flux = json_text_is(release, "HelmRelease", "kind"),
                           .given = json_array(),
                           .sources = json_array()};
    if (!*namespace_of(proposal))
        json_set_text(json_ensure(proposal->original, "metadata"), "namespace", namespace);
    proposal->key = release_key_of(proposal->original);
    if (written && written->unset.count)
        drop_placeholders(json_at(proposal->original, "spec"));
    if (object_is_encrypted(release))
        text_list_add(&proposal->notes, "The release is encrypted in the files, so the plan has a "
                                        "placeholder for each encrypted value");
    if (!*json_text(release, "metadata", "name"))
        error_set(&proposal->failure, "a %s has no metadata.name", json_text(release, "kind"));
    else
        find_chart(proposal, side, kube);
    read_inputs(proposal, side);
    note_unset(proposal, kube != NULL);
    return proposal;
}

Proposal *proposals_find(const Proposals *proposals, const char *key)
{
    VECTOR_EACH (proposal, proposals)
        if (text_equal((*proposal)->key, key))
            return *proposal;
    return NULL;
}

/* Takes `proposal` over. */
static void add_once(Proposals *proposals, Proposal *proposal)
{
    AUTO(Proposal) added = proposal;
    Proposal *earlier = proposals_find(proposals, added->key);
    if (!earlier)
        VECTOR_PUSH(proposals, TAKE(added));
    else if (earlier->is_flux == added->is_flux && !json_equal(earlier->original, added->original))
        error_set(&earlier->failure,
                  "it is given more than once, from %s and from %s. Name the "
                  "folder of one cluster",
                  earlier->written->file, added->written->file);
}

void proposals_list(Proposals *proposals, const Side *side, Kube *kube, const char *namespace)
{
    static const char *const kinds[][2] = {{RELEASE_GROUP, RELEASE_KIND},
                                           {FLUX_RELEASE_GROUP, "HelmRelease"}};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        VECTOR_EACH (object, &side->files->objects)
            if (object_is((*object)->body, kinds[i][0], kinds[i][1]))
                add_once(proposals, proposal_make(side, kube, (*object)->body, *object, namespace));
}

bool proposals_give_charts(const Proposals *proposals, const GivenCharts *charts, Error *err)
{
    VECTOR_EACH (chart, charts) {
        Proposal *named = NULL;
        size_t count = 0;
        VECTOR_EACH (proposal, proposals) {
            const char *key = (*proposal)->key;
            if (chart->release && !text_equal(chart->release, key) &&
                !text_equal(chart->release, strchr(key, '/') + 1))
                continue;
            named = *proposal;
            count++;
        }
        if (count != 1 || !named)
            return error_set(err,
                             "--chart %s%s fits %zu releases. Write --chart [NAMESPACE/]NAME=PATH "
                             "for one of those in the files",
                             chart->release ? "for " : "without a name",
                             text_or_empty(chart->release), count);
        named->archive = &chart->archive;
    }
    return true;
}

void proposals_clear(Proposals *proposals)
{
    VECTOR_EACH (proposal, proposals)
        proposal_free(*proposal);
    free(TAKE(*proposals).items);
}

bool proposal_load_chart(Proposal *proposal, Error *err)
{
    if (proposal->archive)
        return true;
    if (proposal->unfetchable)
        return error_set_kind(err, ERROR_NOT_FOUND, "%s. Give the chart with --chart %s=PATH",
                              proposal->unfetchable, proposal->key);
    if (!proposal->chart_path)
        return true;
    AUTO(char) path = tree_path(proposal->written->tree, proposal->chart_path);
    proposal->archive = chart_file_read(path, &proposal->packed, err) ? &proposal->packed : NULL;
    return proposal->archive || error_wrap(err, "the chart %s", proposal->chart_path);
}
