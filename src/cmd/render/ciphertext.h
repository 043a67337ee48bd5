/* SOPS ciphertext is never a value: it would become the password that it hides. */
#pragma once

#include "keelson/value/map.h"

/* Both fail with ERROR_INVALID if there is any. The second names its path. */
bool ciphertext_refuse_text(Span text, Error *err);
bool ciphertext_refuse_value(Value value, Error *err);
