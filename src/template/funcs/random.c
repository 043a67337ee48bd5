#include "random.h"

#include <errno.h>
#include <sys/random.h>

#include "codecs.h"
#include "functions.h"
#include "keelson/base/base64.h"
#include "keelson/value/rune.h"

/* The classes of character to draw from. */
enum {
    LETTERS = 1,
    DIGITS = 2,
    SIGNS = 4,
};

/* Spares a system call for each draw. A zeroed one is empty. */
typedef struct {
    uint64_t words[32];
    size_t left;
} Pool;

void random_fill(void *bytes, size_t length)
{
    for (size_t filled = 0; filled < length;) {
        ssize_t count = getrandom((char *)bytes + filled, length - filled, 0);
        if (count < 0 && errno != EINTR)
            abort(); /* a guessable secret is worse than none */
        filled += count < 0 ? 0 : (size_t)count;
    }
}

static uint64_t draw_below(Pool *pool, uint64_t bound)
{
    for (;;) {
        if (!pool->left) {
            random_fill(pool->words, sizeof pool->words);
            pool->left = LENGTH(pool->words);
        }
        uint64_t word = pool->words[--pool->left];
        if (word >= -bound % bound)
            return word % bound;
    }
}

static bool random_text(Call *call)
{
    size_t length = call->args[0].integer < 0 ? 0 : call->args[0].natural;
    if (!call_check_text(call, length))
        return false;
    char alphabet[0x80];
    size_t size = 0;
    for (Rune rune = ' '; rune <= '~'; rune++) {
        if (call->function->variant & (rune_is_letter(rune)  ? LETTERS
                                       : rune_is_digit(rune) ? DIGITS
                                                             : SIGNS))
            alphabet[size++] = (char)rune;
    }
    Pool pool = {0};
    char *text = arena_new(call->arena, length + 1);
    for (size_t i = 0; i < length && size; i++)
        text[i] = alphabet[draw_below(&pool, size)];
    return call_return(call, value_string_borrowed((Span){text, length}));
}

static bool random_integer(Call *call)
{
    uint64_t span = call->args[1].natural - call->args[0].natural;
    if ((int64_t)span <= 0)
        return error_set(call->err, "the second number must be above the first");
    return call_return(call,
                       value_int((int64_t)(call->args[0].natural + draw_below(&(Pool){0}, span))));
}

static bool random_bytes(Call *call)
{
    size_t length = call->args[0].natural;
    if (call->args[0].integer < 0)
        return error_set(call->err, "negative length");
    if (!call_check_text(call, length + length / 3))
        return false;
    SCOPED(Buffer) bytes = {0};
    SCOPED(Buffer) text = {0};
    random_fill(buffer_reserve(&bytes, length), length);
    base64_encode(&text, bytes.data, length);
    return call_return_buffer(call, &text);
}

static bool random_uuid(Call *call)
{
    static const size_t group_ends[] = {4, 6, 8, 10, 16};
    unsigned char bytes[16];
    random_fill(bytes, sizeof bytes);
    bytes[6] = (bytes[6] & 0x0F) | 0x40;
    bytes[8] = (bytes[8] & 0x3F) | 0x80;
    SCOPED(Buffer) text = {0};
    for (size_t i = 0, start = 0; i < LENGTH(group_ends); start = group_ends[i++]) {
        buffer_append(&text, "-", i > 0);
        codec_append_hexadecimal(&text, bytes + start, group_ends[i] - start);
    }
    return call_return_buffer(call, &text);
}

static bool shuffle(Call *call)
{
    Span text = call->args[0].string;
    Rune *runes = memory_resize(NULL, text.length + 1, sizeof *runes);
    size_t count = 0;
    for (size_t at = 0; at < text.length;)
        runes[count++] = rune_next(text, &at);
    Pool pool = {0};
    SCOPED(Buffer) result = {0};
    while (count) {
        Rune *drawn = &runes[draw_below(&pool, count)];
        rune_append(&result, *drawn);
        *drawn = runes[--count];
    }
    free(runes);
    return call_return_buffer(call, &result);
}

const Function random_functions[] = {
    {"randAlpha", "i", random_text, LETTERS},
    {"randNumeric", "i", random_text, DIGITS},
    {"randAlphaNum", "i", random_text, LETTERS | DIGITS},
    {"randAscii", "i", random_text, LETTERS | DIGITS | SIGNS},
    {"randInt", "ii", random_integer, 0},
    {"randBytes", "i", random_bytes, 0},
    {"uuidv4", "", random_uuid, 0},
    {"shuffle", "s", shuffle, 0},
    {0},
};
