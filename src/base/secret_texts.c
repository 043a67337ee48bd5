#include "keelson/base/secret_texts.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "keelson/base/base64.h"
#include "keelson/base/digest.h"

enum {
    SHORTEST_WORD = 3, /* a shorter text is in any message */
    SHORTEST_PIECE = 6,
    SHORTEST_INFIX = 8, /* a shorter one may be a part of any word */
    TELLING = 12,       /* so many bytes give a text away, even if the rest is cut off */
    LONGEST = 256,
};

bool secret_is_switch(const char *text)
{
    static const char *const words[] = {"", "true", "false", "null", "0", "{}", "[]"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (!strcasecmp(text, words[i]))
            return true;
    return false;
}

static void add_line(SecretTexts *secrets, const char *line, size_t length)
{
    for (; length && *line == ' '; length--)
        line++;
    while (length && line[length - 1] == ' ')
        length--;
    if (length > LONGEST)
        for (length = LONGEST; length && (line[length] & 0xc0) == 0x80;)
            length--;
    AUTO(char) raw = text_format("%.*s", (int)length, line);
    AUTO(char) text = text_printable(raw, SIZE_MAX);
    if (secret_is_switch(text) || !text_set_add(&secrets->known, text))
        return;
    VECTOR_PUSH(&secrets->texts, TAKE(text));
}

void secret_texts_add(SecretTexts *secrets, const char *value)
{
    for (const char *line = text_or_empty(value); *line;) {
        size_t length = strcspn(line, "\n\r\t");
        add_line(secrets, line, length);
        line += length + (line[length] != '\0');
    }
}

void secret_texts_add_common(SecretTexts *secrets, const char *text)
{
    secret_texts_add(secrets, text);
    text_set_add(&secrets->common, text);
}

void secret_texts_exempt(SecretTexts *secrets, const char *text)
{
    text_set_add(&secrets->known, text_or_empty(text));
}

void secret_texts_clear(SecretTexts *secrets)
{
    text_list_clear(&secrets->texts);
    text_set_clear(&secrets->known);
    text_set_clear(&secrets->common);
}

/* What has to be on either side of a text for it to count. */
typedef enum {
    AMID_ANYTHING,
    AMID_SIGNS,  /* no letter or digit */
    AMID_SPACES, /* nor a sign that joins it to a longer name */
    AMID_QUOTES,
} Surroundings;

typedef struct {
    const char *text;
    char *flags;
    bool is_field;
} Search;

static bool is_edge(Surroundings wanted, char next, char beyond)
{
    if (wanted == AMID_QUOTES)
        return next == '"' || next == '\'' || next == '\\';
    if (wanted == AMID_SPACES && next && strchr("/-._:", next) && is_word_byte(beyond))
        return false;
    return wanted == AMID_ANYTHING || !is_word_byte(next);
}

static bool stands_amid(const char *text, size_t start, size_t end, Surroundings wanted)
{
    char before = (char)(start ? text[start - 1] : '\0');
    char earlier = (char)(start > 1 ? text[start - 2] : '\0');
    char later = (char)(text[end] ? text[end + 1] : '\0');
    bool follows_escape = earlier == '\\' && wanted != AMID_QUOTES;
    return (follows_escape || is_edge(wanted, before, earlier)) &&
           is_edge(wanted, text[end], later);
}

/* Of a long form, the start will do: the message may have been cut, and so may the form. */
static void flag(const Search *search, const char *form, Surroundings wanted)
{
    size_t length = strlen(form);
    size_t enough = wanted == AMID_ANYTHING && length > TELLING ? TELLING : length;
    AUTO(char) head = text_format("%.*s", (int)enough, form);
    for (const char *at = search->text; enough && (at = strcasestr(at, head)); at++) {
        size_t start = (size_t)(at - search->text);
        size_t same = enough;
        while (form[same] && tolower((unsigned char)form[same]) == tolower((unsigned char)at[same]))
            same++;
        bool is_cut = !at[same] || text_starts_with(at + same, "...");
        if (same < length && !is_cut && same < LONGEST / 2)
            continue;
        if (same >= LONGEST / 2)
            same += strcspn(at + same, " \n\"");
        if (stands_amid(search->text, start, start + same, wanted))
            memset(search->flags + start, true, same);
    }
}

static void flag_form(const Search *search, const char *form)
{
    size_t length = strlen(form);
    if (length >= SHORTEST_WORD)
        flag(search, form, length < SHORTEST_INFIX ? AMID_SIGNS : AMID_ANYTHING);
    else if (isalpha((unsigned char)form[0]) || isalpha((unsigned char)form[length - 1]))
        flag(search, form, search->is_field && length > 1 ? AMID_SIGNS : AMID_QUOTES);
}

typedef void Escape(Buffer *out, unsigned char byte);

static void escape_for_path(Buffer *out, unsigned char byte)
{
    buffer_printf(out, isalnum(byte) || strchr("-_.~", byte) ? "%c" : "%%%02X", byte);
}

static void escape_for_query(Buffer *out, unsigned char byte)
{
    if (byte == ' ')
        buffer_append_byte(out, '+');
    else
        escape_for_path(out, byte);
}

static void escape_for_quotes(Buffer *out, unsigned char byte)
{
    buffer_printf(out, strchr("\"\\", byte) ? "\\%c" : "%c", byte);
}

static void escape_for_json(Buffer *out, unsigned char byte)
{
    if (strchr("<>&", byte))
        buffer_printf(out, "\\u%04x", byte);
    else
        escape_for_quotes(out, byte);
}

/* What a program may make of a secret that it was given. */
static void flag_encodings(const Search *search, const char *text)
{
    static Escape *const escapes[] = {escape_for_path, escape_for_query, escape_for_quotes,
                                      escape_for_json};
    SCOPED(Buffer) form = {0};
    for (size_t i = 0; i < LENGTH(escapes); i++) {
        for (const char *at = text; *at; at++)
            escapes[i](&form, (unsigned char)*at);
        if (!text_equal(buffer_text(&form), text))
            flag_form(search, buffer_text(&form));
        buffer_truncate(&form, 0);
    }
    base64_encode(&form, text, strlen(text));
    flag_form(search, buffer_text(&form));
    buffer_truncate(&form, strcspn(buffer_text(&form), "="));
    flag_form(search, buffer_text(&form));
    flag_form(search, digest_of_text(text).text + strlen("sha256:"));
}

/* The password in a connection string, but not its "postgres" or "example". */
static void flag_pieces(const Search *search, const char *text)
{
    for (const char *at = text; *at;) {
        size_t length = 0;
        size_t digits = 0;
        for (; is_word_byte(at[length]); length++)
            digits += isdigit((unsigned char)at[length]) != 0;
        if (length >= (digits ? SHORTEST_PIECE : TELLING) && length < strlen(text)) {
            AUTO(char) piece = text_format("%.*s", (int)length, at);
            flag_form(search, piece);
        }
        at += length ? length : 1;
    }
}

char *secret_mask(const char *text, const char *flags)
{
    Buffer out = {0};
    for (size_t i = 0; text[i]; i++) {
        if (!flags[i])
            buffer_append_byte(&out, text[i]);
        else if (i == 0 || !flags[i - 1])
            buffer_append_text(&out, SECRET_MASK);
    }
    return buffer_take(&out);
}

static char *hide(const SecretTexts *secrets, const char *text, bool is_field)
{
    AUTO(char) flags = memory_new(strlen(text) + 1);
    Search search = {.text = text, .flags = flags, .is_field = is_field};
    VECTOR_EACH (secret, &secrets->texts) {
        bool is_word = strlen(*secret) >= SHORTEST_WORD;
        if (text_set_has(&secrets->common, *secret)) {
            if (is_word && !is_field)
                flag(&search, *secret, AMID_SPACES);
            continue;
        }
        flag_form(&search, *secret);
        if (is_word && !is_field)
            flag_encodings(&search, *secret);
        if (!is_field)
            flag_pieces(&search, *secret);
    }
    return secret_mask(text, flags);
}

char *secret_texts_hide(const SecretTexts *secrets, const char *message)
{
    return hide(secrets, message, false);
}

char *secret_texts_hide_in_field(const SecretTexts *secrets, const char *field)
{
    return hide(secrets, field, true);
}

bool secret_mask_fits(const char *hidden, const char *field)
{
    return strstr(hidden, SECRET_MASK) ? fnmatch(hidden, field, FNM_NOESCAPE) == 0
                                       : text_equal(hidden, field);
}

bool secret_masks_fit(const TextList *hidden, const char *field)
{
    VECTOR_EACH (item, hidden)
        if (secret_mask_fits(*item, field))
            return true;
    return false;
}
