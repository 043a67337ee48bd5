/* cJSON rounds long numbers and ends a string at U+0000. Both are mended here: such a number keeps
 * its source text, and U+0000 is held as two bytes that valid UTF-8 never contains. */
#include <cJSON.h>
#include <errno.h>
#include <string.h>
#include <utf8proc.h>

#include "keelson/json/json.h"

#define NUL_ESCAPE "\\u0000"

enum {
    UNTRUSTED_VALUE_LIMIT = 1000000,
    VALUE_SIZE = 100,
};

typedef struct {
    const char *next;
    const char *end;
} Scanner;

static void hide_nul_escapes(Buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length;) {
        if (length - i >= strlen(NUL_ESCAPE) && !memcmp(text + i, NUL_ESCAPE, strlen(NUL_ESCAPE))) {
            buffer_append_text(out, JSON_NUL);
            i += strlen(NUL_ESCAPE);
            continue;
        }
        size_t step = text[i] == '\\' && i + 1 < length ? 2 : 1;
        buffer_append(out, text + i, step);
        i += step;
    }
}

/* The quote that ends the string which begins at `at`; or `end`. */
static const char *end_of_string(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at;
    }
    return end;
}

/* Moves past the next number in the text, and returns where it starts. */
static const char *scan_number(Scanner *scanner)
{
    const char *at = scanner->next;
    while (at < scanner->end && *at != '-' && (*at < '0' || *at > '9'))
        at = (*at == '"' ? end_of_string(at, scanner->end) : at) + 1;
    scanner->next = at;
    while (scanner->next < scanner->end && *scanner->next &&
           strchr("+-.eE0123456789", *scanner->next))
        scanner->next++;
    return at;
}

static bool has_long_number(const Json *json)
{
    for (const Json *item = json->child; item; item = item->next)
        if (has_long_number(item))
            return true;
    return json->type == cJSON_Number && json->valuedouble != json->valueint;
}

static void keep_number_text(Json *json, Scanner *scanner)
{
    if (cJSON_IsNumber(json)) {
        const char *start = scan_number(scanner);
        if (json->valuedouble != json->valueint) {
            json->type = cJSON_Raw;
            json->valuestring = text_format("%.*s", (int)(scanner->next - start), start);
        }
    }
    JSON_EACH (item, json)
        keep_number_text(item, scanner);
}

Json *json_parse(const char *text, size_t length, Error *err)
{
    SCOPED(Buffer) hidden = {0};
    if (length && memmem(text, length, NUL_ESCAPE, strlen(NUL_ESCAPE))) {
        hide_nul_escapes(&hidden, text, length);
        text = hidden.data;
        length = hidden.length;
    }
    errno = 0;
    Json *json = cJSON_ParseWithLength(text, length);
    if (!json && errno == ENOMEM)
        memory_exhausted();
    if (!json) {
        error_set_kind(err, ERROR_INVALID, "not JSON, or nested more than %d deep",
                       CJSON_NESTING_LIMIT);
        return NULL;
    }
    if (has_long_number(json))
        keep_number_text(json, &(Scanner){text, text + length});
    return json;
}

Json *json_parse_buffer(const Buffer *text, Error *err)
{
    return json_parse(buffer_text(text), text->length, err);
}

bool json_parse_lines(const Buffer *text, bool (*take)(Json *value, void *argument, Error *err),
                      void *argument, Error *err)
{
    for (const char *line = buffer_text(text); *line;) {
        size_t length = strcspn(line, "\n");
        AUTO(Json) value = json_parse(line, length, err);
        if (!value || !take(value, argument, err))
            return false;
        line += length + (line[length] != '\0');
    }
    return true;
}

static size_t count_values(const Buffer *text)
{
    size_t count = 0;
    for (const char *at = buffer_text(text), *end = at + text->length; at < end; at++) {
        count += *at == ',' || *at == '[' || *at == '{';
        if (*at == '"')
            at = end_of_string(at, end);
    }
    return count;
}

size_t json_footprint(const Buffer *text)
{
    return text->length + VALUE_SIZE * count_values(text);
}

Json *json_parse_untrusted(const Buffer *text, size_t *values, Error *err)
{
    *values += count_values(text);
    if (*values <= UNTRUSTED_VALUE_LIMIT)
        return json_parse_buffer(text, err);
    error_set_kind(err, ERROR_LIMIT, "more than the limit of %d values", UNTRUSTED_VALUE_LIMIT);
    return NULL;
}

/* JSON allows these as they are. YAML, as which an apply is read, refuses them or takes them for
 * line breaks, and a terminal may obey them. */
static bool needs_escape(int32_t point)
{
    return (point >= 0x7f && point <= 0x9f) || point == 0x2028 || point == 0x2029 ||
           point == 0xfeff || point == 0xfffe || point == 0xffff;
}

void json_write(Buffer *out, const Json *json)
{
    char *printed = json ? cJSON_PrintUnformatted(json) : text_copy("null");
    if (!printed)
        memory_exhausted();
    const char *rest = printed;
    for (const char *at = printed; *(at += strcspn(at, "\x7f\xc0\xc2\xe2\xef"));) {
        int32_t point = 0;
        bool is_nul = text_starts_with(at, JSON_NUL);
        utf8proc_ssize_t width =
            is_nul
                ? 2
                : utf8proc_iterate((const uint8_t *)at, (utf8proc_ssize_t)strnlen(at, 4), &point);
        if (is_nul || needs_escape(point)) {
            buffer_append(out, rest, (size_t)(at - rest));
            buffer_printf(out, "\\u%04x", (unsigned)point);
            rest = at + width;
        }
        at += width > 0 ? width : 1;
    }
    buffer_append_text(out, rest);
    cJSON_free(printed);
}

char *json_print(const Json *json)
{
    Buffer out = {0};
    json_write(&out, json);
    return buffer_take(&out);
}
