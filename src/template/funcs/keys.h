/* Private keys, in the PEM forms that Sprig reads and writes. */
#pragma once

#include "keelson/value/value.h"
#include "openssl.h"

/* NULL, with an error, unless the text holds an unencrypted private key. */
EVP_PKEY *key_read(Span pem, Error *err);
Value key_write(Arena *arena, EVP_PKEY *key);
/* A key of two primes, with the exponent 65537. */
EVP_PKEY *key_generate_rsa(size_t bits);
EVP_PKEY *key_generate_ecdsa(void);

/* Reads from `text`, which it borrows. */
BIO *pem_open(Span text);
/* What has been written to a memory BIO. */
Value pem_written(Arena *arena, BIO *memory);
/* A password callback that never asks. */
int pem_no_password(char *room, int size, int writing, void *context);
