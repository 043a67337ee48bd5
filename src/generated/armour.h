/* Certificates, keys and bcrypt hashes in a text. Their form shows where they start and end,
 * however they are indented, escaped or encoded. */
#pragma once

#include "trace.h"

#define BCRYPT_PREFIX "$2a$10$"

enum {
    BCRYPT_BODY_LENGTH = 53
};

typedef enum {
    ARMOUR_CERTIFICATE,
    ARMOUR_KEY,
    ARMOUR_HASH,
    ARMOUR_KINDS,
} ArmourKind;

/* In the order of the text: PEM blocks as Go writes them, and hashes without their prefix. */
typedef struct {
    Spans of[ARMOUR_KINDS];
} Armoured;

/* It looks inside base64 too. */
void armour_collect(Arena *arena, Span text, Armoured *found);
/* The text with one fixed word in place of each. It does not look inside base64. */
Span armour_blank(Arena *arena, Span text);
