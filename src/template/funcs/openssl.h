/* Scope cleanup for OpenSSL's objects. */
#pragma once

#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include "keelson/base/memory.h"

DEFINE_AUTO(BIGNUM, BN_clear_free)
DEFINE_AUTO(BIO, BIO_free)
DEFINE_AUTO(BN_CTX, BN_CTX_free)
DEFINE_AUTO(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)
DEFINE_AUTO(EVP_PKEY, EVP_PKEY_free)
DEFINE_AUTO(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
DEFINE_AUTO(X509, X509_free)

/* For a call that fails only when memory runs out. */
static inline void openssl_require(bool succeeded)
{
    if (!succeeded)
        memory_exhausted();
}
