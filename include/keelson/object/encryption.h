/* Objects that SOPS has encrypted. */
#pragma once

#include "keelson/json/json.h"

#define PLACEHOLDER "not-decrypted"

bool object_is_encrypted(const Json *object);
/* A copy with PLACEHOLDER for each value that is encrypted. */
Json *object_without_ciphertext(const Json *object);
