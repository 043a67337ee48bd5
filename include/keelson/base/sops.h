/* Recognising what SOPS has encrypted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the bytes have an ENC[AES256_GCM,data:...,iv:...,tag:...,type:...] anywhere. An encrypted
 * comment does not count. */
bool sops_has_ciphertext(const char *bytes, size_t length);
