#include <ctype.h>

#include "keelson/chart/render.h"
#include "objects.h"

/* The groups and versions that are built into Helm's Kubernetes client, in its order. */
static const char default_api_versions[] =
    "v1 admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 "
    "admissionregistration.k8s.io/v1beta1 internal.apiserver.k8s.io/v1alpha1 apps/v1 apps/v1beta1 "
    "apps/v1beta2 authentication.k8s.io/v1 authentication.k8s.io/v1alpha1 "
    "authentication.k8s.io/v1beta1 authorization.k8s.io/v1 authorization.k8s.io/v1beta1 "
    "autoscaling/v1 autoscaling/v2 batch/v1 batch/v1beta1 certificates.k8s.io/v1 "
    "certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1 coordination.k8s.io/v1alpha2 "
    "coordination.k8s.io/v1beta1 coordination.k8s.io/v1 discovery.k8s.io/v1 "
    "discovery.k8s.io/v1beta1 events.k8s.io/v1 events.k8s.io/v1beta1 extensions/v1beta1 "
    "flowcontrol.apiserver.k8s.io/v1 flowcontrol.apiserver.k8s.io/v1beta1 "
    "flowcontrol.apiserver.k8s.io/v1beta2 flowcontrol.apiserver.k8s.io/v1beta3 "
    "networking.k8s.io/v1 networking.k8s.io/v1beta1 node.k8s.io/v1 node.k8s.io/v1alpha1 "
    "node.k8s.io/v1beta1 policy/v1 policy/v1beta1 rbac.authorization.k8s.io/v1 "
    "rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1 resource.k8s.io/v1 "
    "resource.k8s.io/v1beta2 resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3 "
    "scheduling.k8s.io/v1alpha2 scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1 "
    "storage.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1 "
    "storagemigration.k8s.io/v1beta1 apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1";

void render_default_api_versions(TextList *versions)
{
    text_list_split(versions, default_api_versions, ' ');
}

enum {
    VERSION_FULL,
    VERSION_PLAIN,
    VERSION_MAJOR,
    VERSION_MINOR,
    VERSION_FIELD_COUNT,
};

static void print_kube_version(Buffer *out, Value version)
{
    span_append(out, version.object.fields[VERSION_PLAIN].string);
}

static bool kube_git_version(Call *call)
{
    return call_return(call, call->receiver.object.fields[VERSION_FULL]);
}

static const Field kube_version_fields[] = {
    {.name = "Version"},
    {.name = "normalizedVersion", .json_name = "-"},
    {.name = "Major"},
    {.name = "Minor"},
    {0},
};

static const Type type_kube_version = {
    .name = "common.KubeVersion",
    .kind = KIND_STRUCT,
    .fields = kube_version_fields,
    .methods = (const Function[]){{"GitVersion", "", kube_git_version, 0}, {0}},
    .print = print_kube_version,
    .as_copy = &(const Type){.name = "common.KubeVersion",
                             .kind = KIND_STRUCT,
                             .fields = kube_version_fields},
};

static const Type type_helm_version = {
    .name = "version.BuildInfo",
    .kind = KIND_STRUCT,
    .fields = (const Field[]){{"Version", "version", true},
                              {"GitCommit", "git_commit", true},
                              {"GitTreeState", "git_tree_state", true},
                              {"GoVersion", "go_version", true},
                              {"KubeClientVersion", "kube_client_version", false},
                              {0}},
};

static bool capabilities_copy(Call *call)
{
    return call_return(call, call->receiver);
}

static const Type type_capabilities = {
    .name = "*common.Capabilities",
    .kind = KIND_POINTER,
    .fields =
        (const Field[]){
            {.name = "KubeVersion"}, {.name = "APIVersions"}, {.name = "HelmVersion"}, {0}},
    .methods = (const Function[]){{"Copy", "", capabilities_copy, 0}, {0}},
};

/* A list has no room for state, so each render has a type of its own that carries it. */
typedef struct {
    Type type;
    Map *asked;
} VersionSetType;

static bool version_set_has(Call *call)
{
    Span wanted = call->args[0].string;
    List versions = call->receiver.list;
    map_set(((const VersionSetType *)call->receiver.type)->asked, wanted, VALUE_NIL);
    for (size_t i = 0; i < versions.count; i++)
        if (span_equal(versions.items[i].string, wanted))
            return call_return(call, value_bool(true));
    return call_return(call, value_bool(false));
}

static Value version_set(Arena *arena, const TextList *versions, Map *asked)
{
    static const Function methods[] = {{"Has", "s", version_set_has, 0}, {0}};
    VersionSetType *type = arena_new(arena, sizeof *type);
    type->asked = asked;
    type->type = (Type){
        .name = "common.VersionSet",
        .kind = KIND_LIST,
        .element = &type_string,
        .methods = methods,
    };
    Value set = value_list(arena, &type->type, versions->count);
    for (size_t i = 0; i < versions->count; i++)
        set.list.items[i] = value_text(arena, versions->items[i]);
    return set;
}

static bool read_kube_version(Arena *arena, const char *text, Value *version, Error *err)
{
    const char *digits = "0123456789";
    const char *major = text + (*text == 'v');
    const char *major_end = major + strspn(major, digits);
    if (major_end == major || (*major == '0' && major_end > major + 1) || *major_end != '.' ||
        !isdigit((unsigned char)major_end[1]))
        return error_set_kind(err, ERROR_INVALID, "\"%s\" is not a Kubernetes version like 1.34.3",
                              text);
    const char *minor = major_end + 1;
    const char *end = major_end;
    while (*end == '.' && isdigit((unsigned char)end[1]))
        end += 1 + strspn(end + 1, digits);

    AUTO(char) full = text_format("v%s", major);
    Value fields[VERSION_FIELD_COUNT] = {
        [VERSION_FULL] = value_text(arena, full),
        [VERSION_PLAIN] = value_string(arena, (Span){full, (size_t)(end - major) + 1}),
        [VERSION_MAJOR] = value_string(arena, (Span){major, (size_t)(major_end - major)}),
        [VERSION_MINOR] = value_string(arena, (Span){minor, strspn(minor, digits)}),
    };
    *version = value_object(arena, &type_kube_version, fields, NULL);
    return true;
}

bool capabilities_object(Arena *arena, const char *kube_version, const TextList *api_versions,
                         Map *asked, Value *capabilities, Error *err)
{
    const Value helm[] = {
        value_text(arena, "v4.2.0"), value_text(arena, ""),      value_text(arena, ""),
        value_text(arena, ""),       value_text(arena, "v1.36"),
    };
    Value fields[] = {
        VALUE_NIL,
        version_set(arena, api_versions, asked),
        value_object(arena, &type_helm_version, helm, NULL),
    };
    if (!read_kube_version(arena, kube_version, &fields[0], err))
        return false;
    *capabilities = value_object(arena, &type_capabilities, fields, NULL);
    return true;
}

const char *capabilities_plain_version(Value capabilities)
{
    return capabilities.object.fields[0].object.fields[VERSION_PLAIN].string.data;
}
