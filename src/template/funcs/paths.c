/* Paths with slashes, as text. On Linux the "os" functions are the same as the others. */
#include "functions.h"

/* Just past the last slash, or zero. */
static size_t name_start(Span path)
{
    const char *slash = memrchr(path.data, '/', path.length);
    return slash ? (size_t)(slash - path.data) + 1 : 0;
}

static bool return_clean(Call *call, Span path)
{
    bool rooted = span_starts_with(path, span_of("/"));
    SCOPED(Buffer) clean = {0};
    buffer_append(&clean, "/", rooted);
    size_t fixed = clean.length; /* what ".." cannot take back */
    while (path.length) {
        Span name = span_take(&path, '/');
        bool upwards = span_is(name, "..");
        if (upwards && clean.length > fixed) {
            size_t start = name_start(span_of_buffer(&clean));
            buffer_truncate(&clean, start > fixed ? start - 1 : fixed);
        } else if (name.length && !span_is(name, ".") && !(upwards && rooted)) {
            buffer_append(&clean, "/", clean.length > rooted);
            span_append(&clean, name);
            fixed = upwards ? clean.length : fixed;
        }
    }
    return call_return_text(call, clean.length ? span_of_buffer(&clean) : span_of("."));
}

static bool clean(Call *call)
{
    return return_clean(call, call->args[0].string);
}

static bool directory(Call *call)
{
    Span path = call->args[0].string;
    return return_clean(call, span_slice(path, 0, name_start(path)));
}

static bool base_name(Call *call)
{
    Span path = call->args[0].string;
    if (!path.length)
        return call_return_text(call, span_of("."));
    while (path.length && path.data[path.length - 1] == '/')
        path.length--;
    return call_return_text(call, path.length ? span_from(path, name_start(path)) : span_of("/"));
}

static bool extension(Call *call)
{
    Span name = span_from(call->args[0].string, name_start(call->args[0].string));
    const char *dot = memrchr(name.data, '.', name.length);
    return call_return_text(call, span_from(name, dot ? (size_t)(dot - name.data) : name.length));
}

static bool is_absolute(Call *call)
{
    return call_return(call, value_bool(call->args[0].string.data[0] == '/'));
}

const Function path_functions[] = {
    {"base", "s", base_name, 0},
    {"osBase", "s", base_name, 0},
    {"dir", "s", directory, 0},
    {"osDir", "s", directory, 0},
    {"clean", "s", clean, 0},
    {"osClean", "s", clean, 0},
    {"ext", "s", extension, 0},
    {"osExt", "s", extension, 0},
    {"isAbs", "s", is_absolute, 0},
    {"osIsAbs", "s", is_absolute, 0},
    {0},
};
