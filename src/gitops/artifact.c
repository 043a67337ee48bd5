#include "artifact.h"

#include <limits.h>

#define WILDCARDS "*?[{"

/* What follows the alias in "@alias/path". */
static const char *path_of(const char *place)
{
    return strchrnul(place, '/');
}

/* As `cp -r` does, a name without wildcards goes into a target that ends in a slash. */
static Json *make_copy(const Json *operation, bool *is_exact)
{
    const char *pattern = path_of(json_text(operation, "from"));
    const char *target = json_text(operation, "to");
    const char *rest = strpbrk(pattern, WILDCARDS);
    while (rest && *rest != '/')
        rest--;
    AUTO(char) fixed = text_format("%.*s", (int)(rest ? rest - pattern : INT_MAX), pattern);
    AUTO(char) from = tree_spell_out("", fixed);
    bool goes_into = !rest && (text_ends_with(target, "/") || text_ends_with(pattern, "/"));
    AUTO(char) to = tree_spell_out(path_of(target), goes_into ? basename(from) : ".");
    *is_exact &= (!rest || text_equal(rest, "/**")) && !json_first(json_at(operation, "exclude"));
    return json_build("{'from': %s, 'to': %s}", from, to);
}

Json *artifact_list_copies(const Json *generator, const char *name, SourceTest *is_here,
                           const void *argument, bool *is_exact)
{
    const Json *artifact = json_find(json_at(generator, "spec", "artifacts"), "name", name);
    AUTO(Json) copies = json_array();
    JSON_EACH (operation, json_at(artifact, "copy")) {
        const char *from = json_text(operation, "from");
        AUTO(char) alias = text_format("%.*s", (int)(path_of(from) - from), from);
        const Json *source =
            json_find(json_at(generator, "spec", "sources"), "alias", alias + (*alias == '@'));
        Json *copy = source && is_here(source, argument) ? make_copy(operation, is_exact) : NULL;
        JSON_EACH (other, copy ? copies : NULL)
            *is_exact &= !tree_path_below(json_text(other, "to"), json_text(copy, "to")) &&
                         !tree_path_below(json_text(copy, "to"), json_text(other, "to"));
        *is_exact &= copy != NULL;
        if (copy)
            json_append(copies, copy);
    }
    return json_first(copies) ? TAKE(copies) : NULL;
}

/* NULL if the copy does not hold `path`. */
static char *translate(const Json *copy, const char *side, const char *other, const char *path)
{
    const char *rest = tree_path_below(json_text(copy, side), path);
    return rest ? tree_spell_out(json_text(copy, other), rest) : NULL;
}

/* A later copy overwrites an earlier one. */
char *artifact_resolve(const Tree *tree, const Json *copies, const char *from, const char *path,
                       Error *err)
{
    if (!copies)
        return tree_resolve(tree, from ? from : ".", path, err);
    AUTO(char) folder = from ? tree_spell_out("", from) : NULL;
    AUTO(char) start = NULL;
    JSON_EACH (copy, from ? copies : NULL)
        if (!start)
            start = translate(copy, "from", "to", folder);
    AUTO(char) wanted = tree_spell_out(text_or_empty(start), path);
    char *found = NULL;
    JSON_EACH (copy, copies) {
        AUTO(char) source = translate(copy, "to", "from", wanted);
        char *resolved = source ? tree_resolve(tree, ".", source + (*source == '/'), NULL) : NULL;
        if (resolved) {
            free(found);
            found = resolved;
        }
    }
    if (!found)
        error_set_kind(err, ERROR_NOT_FOUND, "%s is not in the generated artifact", path);
    return found;
}
