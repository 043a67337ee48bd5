#include "functions.h"

#include "keelson/value/registry.h"

Map *functions_registry(Arena *arena)
{
    static const Function *const tables[] = {
        builtin_functions,    case_functions,       certificate_functions, codec_functions,
        comparison_functions, date_functions,       decimal_functions,     dictionary_functions,
        document_functions,   duration_functions,   escape_functions,      inclusion_functions,
        key_functions,        list_functions,       math_functions,        merge_functions,
        path_functions,       random_functions,     reflection_functions,  regex_functions,
        secret_functions,     shortening_functions, string_functions,      url_functions,
        version_functions,
    };
    Map *registry = map_new(arena);
    for (size_t i = 0; i < LENGTH(tables); i++) {
        for (const Function *function = tables[i]; function->name; function++)
            registry_set(registry, span_of(function->name), function);
    }
    return registry;
}

bool call_check_text(Call *call, size_t length)
{
    return length <= TEMPLATE_OUTPUT_LIMIT ||
           error_set_kind(call->err, ERROR_LIMIT, "the text is past the output limit of %d MiB",
                          TEMPLATE_OUTPUT_LIMIT >> 20);
}

bool call_check_list(Call *call, size_t count)
{
    return count <= TEMPLATE_LIST_LIMIT ||
           error_set_kind(call->err, ERROR_LIMIT, "the list is past the limit of %d items",
                          TEMPLATE_LIST_LIMIT);
}

size_t size_product(size_t count, size_t size)
{
    return size && count > SIZE_MAX / 2 / size ? SIZE_MAX / 2 : count * size;
}
