/* `semver` and the methods of its result. */
#include "functions.h"

#include "keelson/base/semver.h"
#include "order.h"

enum {
    FIELD_MAJOR,
    FIELD_MINOR,
    FIELD_PATCH,
    FIELD_PRERELEASE,
    FIELD_METADATA,
    FIELD_ORIGINAL,
};

static const Type type_version_struct;

static Semver version_of(Value value)
{
    const Value *fields = value.object.fields;
    Span prerelease = fields[FIELD_PRERELEASE].string;
    Span metadata = fields[FIELD_METADATA].string;
    return (Semver){fields[FIELD_MAJOR].natural,
                    fields[FIELD_MINOR].natural,
                    fields[FIELD_PATCH].natural,
                    prerelease.data,
                    prerelease.length,
                    metadata.data,
                    metadata.length};
}

static bool return_version(Call *call, const Type *type, const Semver *version, Span original)
{
    Value fields[] = {
        value_uint64(version->major),
        value_uint64(version->minor),
        value_uint64(version->patch),
        value_string(call->arena, (Span){version->prerelease, version->prerelease_length}),
        value_string(call->arena, (Span){version->metadata, version->metadata_length}),
        value_string(call->arena, original),
    };
    return call_return(call, value_object(call->arena, type, fields, NULL));
}

static bool check_no_nul(Call *call, Span text)
{
    return strlen(text.data) == text.length || error_set(call->err, "a version cannot hold a NUL");
}

static bool parse(Call *call, Span text, Semver *version)
{
    return check_no_nul(call, text) && semver_parse(version, text.data, call->err);
}

static bool make_version(Call *call)
{
    Semver version = {0};
    return parse(call, call->args[0].string, &version) &&
           return_version(call, &type_version, &version, call->args[0].string);
}

static bool is_in_range(Call *call)
{
    Semver version = {0};
    call->result = value_bool(false);
    return parse(call, call->args[1].string, &version) &&
           check_no_nul(call, call->args[0].string) &&
           semver_in_range(&version, call->args[0].string.data, &call->result.boolean, call->err);
}

static void print_version(Buffer *out, Value value)
{
    Semver version = version_of(value);
    semver_print(out, &version);
}

static bool get_field(Call *call)
{
    return call_return(call, call->receiver.object.fields[call->function->variant]);
}

static bool compare(Call *call)
{
    if (value_is_nil(call->args[0]))
        return error_set(call->err, "nil is not a version");
    Semver own = version_of(call->receiver);
    Semver other = version_of(call->args[0]);
    return call_return_order(call, semver_compare(&own, &other));
}

/* A changed version keeps the "v" of the original. */
static bool return_changed(Call *call, const Semver *version)
{
    SCOPED(Buffer) text = {0};
    buffer_append(&text, "v", call->receiver.object.fields[FIELD_ORIGINAL].string.data[0] == 'v');
    semver_print(&text, version);
    return return_version(call, &type_version_struct, version, span_of_buffer(&text));
}

/* The next patch after a pre-release is its release. */
static bool increment(Call *call)
{
    Semver old = version_of(call->receiver);
    Semver next = {.major = old.major + 1};
    if (call->function->variant == FIELD_MINOR)
        next = (Semver){.major = old.major, .minor = old.minor + 1};
    else if (call->function->variant == FIELD_PATCH)
        next = (Semver){
            .major = old.major, .minor = old.minor, .patch = old.patch + !old.prerelease_length};
    return return_changed(call, &next);
}

static bool set_label(Call *call)
{
    bool is_prerelease = call->function->variant == FIELD_PRERELEASE;
    Span label = call->args[0].string;
    SCOPED(Buffer) probe = {0};
    Semver version = {0};
    buffer_append_text(&probe, is_prerelease ? "0-" : "0+");
    span_append(&probe, label);
    if (label.length && (strchr(label.data, '+') || !parse(call, span_of_buffer(&probe), &version)))
        return error_set(call->err, "invalid %s", is_prerelease ? "prerelease" : "metadata");
    version = version_of(call->receiver);
    *(is_prerelease ? &version.prerelease : &version.metadata) = label.data;
    *(is_prerelease ? &version.prerelease_length : &version.metadata_length) = label.length;
    return return_changed(call, &version);
}

static const Field version_fields[] = {
    {.name = "major"},
    {.name = "minor"},
    {.name = "patch"},
    {.name = "pre"},
    {.name = "metadata"},
    {.name = "original"},
    {0},
};

/* The first ones are only a pointer's. */
enum {
    POINTER_METHODS = 7
};

static const Function version_methods[] = {
    {"Original", "", get_field, FIELD_ORIGINAL},
    {"Compare", "v", compare, 0},
    {"Equal", "v", compare, EQUAL},
    {"LessThan", "v", compare, LESS},
    {"LessThanEqual", "v", compare, LESS | EQUAL},
    {"GreaterThan", "v", compare, GREATER},
    {"GreaterThanEqual", "v", compare, GREATER | EQUAL},
    {"Major", "", get_field, FIELD_MAJOR},
    {"Minor", "", get_field, FIELD_MINOR},
    {"Patch", "", get_field, FIELD_PATCH},
    {"Prerelease", "", get_field, FIELD_PRERELEASE},
    {"Metadata", "", get_field, FIELD_METADATA},
    {"IncMajor", "", increment, FIELD_MAJOR},
    {"IncMinor", "", increment, FIELD_MINOR},
    {"IncPatch", "", increment, FIELD_PATCH},
    {"SetPrerelease", "s", set_label, FIELD_PRERELEASE},
    {"SetMetadata", "s", set_label, FIELD_METADATA},
    {0},
};

const Type type_version = {
    .name = "*semver.Version",
    .kind = KIND_POINTER,
    .fields = version_fields,
    .methods = version_methods,
    .print = print_version,
    .encodes_as_text = true,
};

static const Type type_version_struct = {
    .name = "semver.Version",
    .kind = KIND_STRUCT,
    .fields = version_fields,
    .methods = version_methods + POINTER_METHODS,
    .print = print_version,
    .encodes_as_text = true,
};

const Function version_functions[] = {
    {"semver", "s", make_version, 0},
    {"semverCompare", "ss", is_in_range, 0},
    {0},
};
