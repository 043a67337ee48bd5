#include "keelson/base/variables.h"

#include <ctype.h>
#include <fnmatch.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    DEPTH_LIMIT = 16
};

typedef struct {
    const char *at;
    VariableLookup *lookup;
    void *argument;
    int depth;
} Scanner;

/* One expression, with its words substituted. */
typedef struct {
    const char *sign;
    const char *value;
    Buffer first;
    Buffer second;
} Expression;

static void expression_clear(Expression *expression)
{
    buffer_clear(&expression->first);
    buffer_clear(&expression->second);
}
DEFINE_SCOPED(Expression, expression_clear)

static void write_default(Buffer *out, const Expression *e)
{
    buffer_append_text(out, *e->value ? e->value : buffer_text(&e->first));
}

static size_t clamp(long number, size_t limit)
{
    return number < 0 ? 0 : (size_t)number > limit ? limit : (size_t)number;
}

static void write_part(Buffer *out, const Expression *e)
{
    size_t length = strlen(e->value);
    long position = strtol(buffer_text(&e->first), NULL, 10);
    size_t start = clamp(position < 0 ? (long)length + position : position, length);
    long count = e->second.length ? strtol(e->second.data, NULL, 10) : (long)length;
    buffer_append(out, e->value + start, clamp(count, length - start));
}

static void write_case(Buffer *out, const Expression *e)
{
    for (const char *at = e->value; *at; at++) {
        int changed = (*e->sign == '^' ? toupper : tolower)((unsigned char)*at);
        buffer_append_byte(out, (char)(e->sign[1] || at == e->value ? changed : *at));
    }
}

static void write_trimmed(Buffer *out, const Expression *e)
{
    size_t length = strlen(e->value);
    bool is_prefix = *e->sign == '#';
    for (size_t i = 0; i <= length; i++) {
        size_t cut = e->sign[1] ? length - i : i;
        AUTO(char) end = text_format("%.*s", (int)cut, e->value + (is_prefix ? 0 : length - cut));
        if (fnmatch(buffer_text(&e->first), end, 0) == 0) {
            buffer_append(out, e->value + (is_prefix ? cut : 0), length - cut);
            return;
        }
    }
    buffer_append_text(out, e->value);
}

static void write_replaced(Buffer *out, const Expression *e)
{
    const char *old = buffer_text(&e->first);
    size_t replaced = 0;
    for (const char *at = e->value; *at;) {
        bool may = e->sign[1] == '#'   ? at == e->value
                   : e->sign[1] == '%' ? text_equal(at, old)
                                       : e->sign[1] || !replaced;
        if (*old && may && text_starts_with(at, old)) {
            buffer_append_text(out, buffer_text(&e->second));
            at += e->first.length;
            replaced++;
        } else {
            buffer_append_byte(out, *at++);
        }
    }
}

typedef struct {
    const char *sign;
    const char *first_ends; /* the bytes that end its first word */
    void (*write)(Buffer *out, const Expression *expression);
} Form;

/* The first row that fits counts. */
static const Form forms[] = {
    {":=", "}", write_default},   {":-", "}", write_default},   {":?", "}", write_default},
    {":+", "}", write_default},   {"=", "}", write_default},    {":", ":}", write_part},
    {"^^", "}", write_case},      {"^", "}", write_case},       {",,", "}", write_case},
    {",", "}", write_case},       {"##", "}", write_trimmed},   {"#", "}", write_trimmed},
    {"%%", "}", write_trimmed},   {"%", "}", write_trimmed},    {"//", "/}", write_replaced},
    {"/#", "/}", write_replaced}, {"/%", "/}", write_replaced}, {"/", "/}", write_replaced},
};

static const Form *find_form(const char *text)
{
    for (size_t i = 0; i < LENGTH(forms); i++)
        if (text_starts_with(text, forms[i].sign))
            return &forms[i];
    return NULL;
}

static bool scan(Scanner *scanner, const char *ends, bool unescapes, Buffer *out, Error *err);

static bool scan_words(Scanner *scanner, const Form *form, Expression *expression, Error *err)
{
    scanner->at += strlen(form->sign);
    bool unescapes = form->write == write_replaced;
    if (!scan(scanner, form->first_ends, unescapes, &expression->first, err))
        return false;
    if (!*scanner->at || *scanner->at == '}')
        return true;
    scanner->at++;
    return scan(scanner, "}", unescapes, &expression->second, err);
}

static bool scan_expression(Scanner *scanner, Buffer *out, Error *err)
{
    const char *start = scanner->at;
    bool counts = start[2] == '#';
    scanner->at += strlen("${") + counts;
    AUTO(char) name = text_format("%.*s", (int)strspn(scanner->at, NAME_BYTES), scanner->at);
    scanner->at += strlen(name);
    const Form *form = counts ? NULL : find_form(scanner->at);
    SCOPED(Expression) expression = {.sign = form ? form->sign : ""};
    if (++scanner->depth > DEPTH_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "variables nest deeper than %d", DEPTH_LIMIT);
    if (form && !scan_words(scanner, form, &expression, err))
        return false;
    if (!*name || *scanner->at != '}')
        return error_set_kind(err, ERROR_INVALID,
                              "${%s... is no variable that Flux can substitute. Write $${ to keep "
                              "it as it is",
                              name);
    scanner->at++;
    scanner->depth--;

    bool has_default = form && form->write == write_default;
    expression.value = text_or_empty(scanner->lookup(name, has_default, scanner->argument));
    if (form)
        form->write(out, &expression);
    else if (counts)
        buffer_printf(out, "%zu", strlen(expression.value));
    else
        buffer_append_text(out, expression.value);
    return true;
}

static bool scan(Scanner *scanner, const char *ends, bool unescapes, Buffer *out, Error *err)
{
    while (*scanner->at && !strchr(ends, *scanner->at)) {
        const char *at = scanner->at;
        if (at[0] == '$' && at[1] == '{') {
            if (!scan_expression(scanner, out, err))
                return false;
            continue;
        }
        bool is_escape = (at[0] == '$' && at[1] == '$') ||
                         (unescapes && at[0] == '\\' && at[1] && strchr("/\\", at[1]));
        buffer_append_byte(out, at[is_escape]);
        scanner->at += 1 + is_escape;
    }
    return true;
}

bool variables_substitute(Buffer *out, const char *text, VariableLookup *lookup, void *argument,
                          Error *err)
{
    return scan(&(Scanner){.at = text, .lookup = lookup, .argument = argument}, "", false, out,
                err);
}

char *variables_find(const char *text)
{
    static const char *const openings[] = {"${", "$%7B", "%24%7B"};
    for (const char *at = text; (at = strpbrk(at, "$%")); at++) {
        for (size_t i = 0; i < LENGTH(openings); i++) {
            const char *name = text_starts_with(at, openings[i]) ? at + strlen(openings[i]) : "";
            int length = (int)strspn(name, NAME_BYTES);
            if (length)
                return text_format("${%.*s}", length, name);
        }
    }
    return NULL;
}
