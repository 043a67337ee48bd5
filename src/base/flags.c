#include "keelson/base/flags.h"

#include <stdio.h>
#include <string.h>

static void print_help(const Syntax *syntax)
{
    printf("Usage: %s\n\n%s\n\nFlags:\n", syntax->usage, syntax->summary);
    for (size_t i = 0; i < syntax->flag_count; i++) {
        const Flag *flag = &syntax->flags[i];
        AUTO(char) letter = flag->letter ? text_format("-%c,", flag->letter) : text_copy("");
        AUTO(char) form =
            text_format("%s %s", flag->name, flag->placeholder ? flag->placeholder : "");
        printf("  %3s --%-28s %s\n", letter, form, flag->help);
    }
    printf("  -h, --%-28s %s\n", "help", "show this text");
}

/* Finds the flag that `word` names, and in `value` the part of the word after that name. */
static const Flag *find_flag(const Syntax *syntax, const char *word, const char **value)
{
    for (size_t i = 0; i < syntax->flag_count; i++) {
        const Flag *flag = &syntax->flags[i];
        const char *rest = NULL;
        if (word[1] == flag->letter)
            rest = word + 2;
        else if (word[1] == '-' && text_starts_with(word + 2, flag->name))
            rest = word + 2 + strlen(flag->name);
        if (!rest || (word[1] == '-' && *rest && *rest != '='))
            continue;
        *value = *rest ? rest + (*rest == '=') : NULL;
        return flag;
    }
    return NULL;
}

static bool store(const Flag *flag, const char *value, Error *err)
{
    if (flag->enabled) {
        if (value && !text_equal(value, "true") && !text_equal(value, "false"))
            return error_set(err, "--%s takes true or false, not \"%s\"", flag->name, value);
        *flag->enabled = !text_equal(value, "false");
    } else if (!value) {
        return error_set(err, "--%s needs a value", flag->name);
    } else if (flag->list) {
        text_list_add(flag->list, value);
    } else {
        *flag->text = value;
    }
    return true;
}

FlagsResult flags_parse(const Syntax *syntax, int argc, char **argv, TextList *operands, Error *err)
{
    bool flags_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (flags_ended || word[0] != '-' || !word[1]) {
            text_list_add(operands, word);
            continue;
        }
        if (text_equal(word, "--")) {
            flags_ended = true;
            continue;
        }
        if (text_equal(word, "-h") || text_equal(word, "--help")) {
            print_help(syntax);
            return FLAGS_HELP_SHOWN;
        }
        const char *value = NULL;
        const Flag *flag = find_flag(syntax, word, &value);
        if (!flag) {
            error_set(err, "unknown flag %.*s; see --help", (int)strcspn(word, "="), word);
            return FLAGS_WRONG;
        }
        if (!value && !flag->enabled && i + 1 < argc)
            value = argv[++i];
        if (!store(flag, value, err))
            return FLAGS_WRONG;
    }
    if (operands->count >= syntax->min_operands && operands->count <= syntax->max_operands)
        return FLAGS_PARSED;
    error_set(err, "too %s arguments; usage: %s",
              operands->count < syntax->min_operands ? "few" : "many", syntax->usage);
    return FLAGS_WRONG;
}
