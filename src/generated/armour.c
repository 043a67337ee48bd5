#include "armour.h"

#include <ctype.h>

#include "keelson/base/base64.h"

enum {
    LINE_LENGTH = 64,
    LABEL_LIMIT = 40,
    BASE64_DEPTH = 4,
    FOUND_LIMIT = 1000,
};

typedef struct {
    ArmourKind kind;
    size_t length; /* in the text; 0 if there is none */
    Span label;
    Span body;
} Block;

static bool is_base64(char byte)
{
    return isalnum((unsigned char)byte) || byte == '+' || byte == '/' || byte == '=';
}

static Block read_pem(Span text)
{
    const Span begin = span_of("-----BEGIN "), dashes = span_of("-----");
    if (!span_starts_with(text, begin))
        return (Block){0};
    Span rest = span_from(text, begin.length);
    size_t length = span_find(rest, dashes);
    if (length > LABEL_LIMIT)
        return (Block){0};
    Block block = {.label = span_slice(rest, 0, length)};
    rest = span_from(rest, length + dashes.length);
    length = span_find(rest, dashes);
    if (length == SPAN_NOT_FOUND ||
        !span_starts_with(span_from(rest, length), span_of("-----END ")))
        return (Block){0};
    block.body = span_slice(rest, 0, length);
    block.kind = span_ends_with(block.label, span_of("KEY")) ? ARMOUR_KEY : ARMOUR_CERTIFICATE;
    length += (size_t)(rest.data - text.data) + strlen("-----END -----") + block.label.length;
    block.length = length <= text.length ? length : 0;
    return block;
}

/* From the cost on, since charts rewrite the version, and double the dollar signs. */
static Block read_hash(Span text)
{
    if (!span_starts_with(text, span_of("$10$")))
        return (Block){0};
    size_t start = strlen("$10$");
    start += start < text.length && text.data[start] == '$';
    size_t end = start;
    while (
        end < text.length && end - start < BCRYPT_BODY_LENGTH &&
        (isalnum((unsigned char)text.data[end]) || text.data[end] == '.' || text.data[end] == '/'))
        end++;
    return (Block){.kind = ARMOUR_HASH,
                   .length = end - start == BCRYPT_BODY_LENGTH ? end : 0,
                   .body = span_slice(text, start, end)};
}

static Block read_block(Span text)
{
    return *text.data == '-' ? read_pem(text) : *text.data == '$' ? read_hash(text) : (Block){0};
}

static Span write_plainly(Arena *arena, Block block)
{
    if (block.kind == ARMOUR_HASH)
        return value_string(arena, block.body).string;
    SCOPED(Buffer) pem = {0};
    buffer_printf(&pem, "-----BEGIN %.*s-----", SPAN_FORMAT(block.label));
    for (size_t i = 0, count = 0; i < block.body.length; i++) {
        char byte = block.body.data[i];
        bool is_escape = i && block.body.data[i - 1] == '\\' && (byte == 'n' || byte == 'r');
        if (!is_base64(byte) || is_escape)
            continue;
        if (count++ % LINE_LENGTH == 0)
            buffer_append_byte(&pem, '\n');
        buffer_append_byte(&pem, byte);
    }
    buffer_printf(&pem, "\n-----END %.*s-----\n", SPAN_FORMAT(block.label));
    return value_string(arena, span_of_buffer(&pem)).string;
}

/* Padding ends it, so that "NAME=" is no part of what follows. */
static size_t base64_length(Span text)
{
    size_t length = 0;
    while (length < text.length && is_base64(text.data[length]) && text.data[length] != '=')
        length++;
    while (length % 4 && length < text.length && text.data[length] == '=')
        length++;
    return length;
}

static void collect(Arena *arena, Span text, Armoured *found, int depth)
{
    while (text.length) {
        Block block = read_block(text);
        size_t length = block.length ? block.length : base64_length(text);
        SCOPED(Buffer) decoded = {0};
        if (block.length && found->of[block.kind].count < FOUND_LIMIT)
            ARENA_PUSH(arena, &found->of[block.kind], write_plainly(arena, block));
        else if (depth && length >= LINE_LENGTH && base64_decode(&decoded, text.data, length))
            collect(arena, span_of_buffer(&decoded), found, depth - 1);
        text = span_from(text, length ? length : 1);
    }
}

void armour_collect(Arena *arena, Span text, Armoured *found)
{
    collect(arena, text, found, BASE64_DEPTH);
}

Span armour_blank(Arena *arena, Span text)
{
    SCOPED(Buffer) blanked = {0};
    size_t copied = 0;
    for (size_t at = 0; at < text.length; at++) {
        Block block = read_block(span_from(text, at));
        if (!block.length)
            continue;
        span_append(&blanked, span_slice(text, copied, at));
        buffer_append_text(&blanked, "<>");
        copied = at + block.length;
        at = copied - 1;
    }
    if (!copied)
        return text;
    span_append(&blanked, span_from(text, copied));
    return value_string(arena, span_of_buffer(&blanked)).string;
}
