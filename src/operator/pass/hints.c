#include "hints.h"

#include "keelson/base/secret_texts.h"
#include "keelson/base/variables.h"

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(word)]))
            return true;
    return false;
}

/* A message about a wrong type names the field, and not its value. Scripts have variables of their
 * own, so only a value of one line counts. */
static char *find_in_named_field(const Json *json, const char *key, const char *message)
{
    JSON_EACH (item, json) {
        char *found = find_in_named_field(item, json_key(item) ? json_key(item) : key, message);
        if (found)
            return found;
    }
    const char *text = json_as_text(json);
    return *text && !strchr(text, '\n') && has_word(message, key) ? variables_find(text) : NULL;
}

char *hint_at_variable(const Json *resource, const char *message)
{
    AUTO(char) variable = variables_find(message);
    if (!variable)
        variable = find_in_named_field(json_at(resource, "spec"), "", message);
    if (!variable)
        return text_copy(message);
    return text_format("%s. %s looks like a variable that was not substituted; a Flux "
                       "Kustomization does that by its spec.postBuild",
                       message, variable);
}
