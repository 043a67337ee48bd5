/* The texts that depend on a secret, and how they are taken out of what somebody else has written,
 * such as an API server's message. Which texts those are is for keelson/secrecy/shadow.h to say. */
#pragma once

#include "keelson/base/text_set.h"

#define SECRET_MASK "***"

/* Zeroed means none. */
typedef struct {
    TextList texts; /* each is one line, or the start of a long one */
    TextSet known;
    TextSet common; /* those that the release also has in public, as "web" may be */
} SecretTexts;

/* Adds each line of `value`, unless it is a word such as "true". `value` may be NULL. */
void secret_texts_add(SecretTexts *secrets, const char *value);
void secret_texts_add_common(SecretTexts *secrets, const char *text);
/* Keeps a text from being added later: to hide a name that everybody knows would give it away. */
void secret_texts_exempt(SecretTexts *secrets, const char *text);
void secret_texts_clear(SecretTexts *secrets);
DEFINE_SCOPED(SecretTexts, secret_texts_clear)

/* Copies with SECRET_MASK for each text, in any case and in its usual encodings. In a message, one
 * of one or two characters counts only in quotes, and a common one only if it stands alone. */
char *secret_texts_hide(const SecretTexts *secrets, const char *message);
/* For a name, a key or a value of an object. A common text is left. */
char *secret_texts_hide_in_field(const SecretTexts *secrets, const char *field);

/* Whether `field` may be what secret_texts_hide_in_field() has made `hidden` of. */
bool secret_mask_fits(const char *hidden, const char *field);
/* Whether one of the list does. */
bool secret_masks_fit(const TextList *hidden, const char *field);

/* A copy with SECRET_MASK for each run of the bytes whose flag is set. */
char *secret_mask(const char *text, const char *flags);
/* Whether a text says no more than yes, no or nothing. */
bool secret_is_switch(const char *text);

static inline bool is_word_byte(char byte)
{
    char lower = (char)(byte | ' ');
    return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || (byte & 0x80);
}
