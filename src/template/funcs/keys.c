/* Before 3.3, only the older interface of OpenSSL derives a key from its primes. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "keys.h"

#include <openssl/dsa.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "functions.h"

enum {
    RSA_ATTEMPTS = 5
};

DEFINE_AUTO(RSA, RSA_free)

BIO *pem_open(Span text)
{
    BIO *source = BIO_new_mem_buf(text.data, (int)text.length);
    openssl_require(source);
    return source;
}

Value pem_written(Arena *arena, BIO *memory)
{
    char *bytes = NULL;
    long length = BIO_get_mem_data(memory, &bytes);
    return value_string(arena, (Span){bytes, (size_t)length});
}

int pem_no_password(char *room __attribute__((unused)), int size __attribute__((unused)),
                    int writing __attribute__((unused)), void *context __attribute__((unused)))
{
    return -1;
}

EVP_PKEY *key_read(Span pem, Error *err)
{
    AUTO(BIO) source = pem_open(pem);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(source, NULL, pem_no_password, NULL);
    if (!key)
        error_set(err, "error parsing private key: no PEM private key in the input");
    return key;
}

Value key_write(Arena *arena, EVP_PKEY *key)
{
    AUTO(BIO) memory = BIO_new(BIO_s_mem());
    bool has_own_form =
        EVP_PKEY_is_a(key, "RSA") || EVP_PKEY_is_a(key, "EC") || EVP_PKEY_is_a(key, "DSA");
    openssl_require(memory && (has_own_form ? PEM_write_bio_PrivateKey_traditional
                                            : PEM_write_bio_PrivateKey)(memory, key, NULL, NULL, 0,
                                                                        NULL, NULL));
    return pem_written(arena, memory);
}

/* OpenSSL draws the primes and works out the rest. Its EVP_RSA_gen() takes twice as long, for the
 * conditions that FIPS 186 puts on them. NULL for the rare primes that do not suit the exponent. */
static RSA *try_rsa(int bits)
{
    AUTO(RSA) rsa = RSA_new();
    AUTO(BIGNUM) exponent = BN_new();
    BIGNUM *p = BN_secure_new(), *q = BN_secure_new();
    openssl_require(rsa && exponent && p && q && BN_set_word(exponent, RSA_F4));
    openssl_require(BN_generate_prime_ex(p, bits / 2, 0, NULL, NULL, NULL));
    openssl_require(BN_generate_prime_ex(q, bits / 2, 0, NULL, NULL, NULL));
    openssl_require(RSA_set0_factors(rsa, p, q));
    bool is_derived = RSA_X931_derive_ex(rsa, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                         NULL, exponent, NULL) == 1;
    return is_derived && RSA_bits(rsa) == bits ? TAKE(rsa) : NULL;
}

EVP_PKEY *key_generate_rsa(size_t bits)
{
    RSA *rsa = NULL;
    for (int attempt = 0; !rsa && attempt < RSA_ATTEMPTS; attempt++)
        rsa = try_rsa((int)bits);
    EVP_PKEY *key = EVP_PKEY_new();
    openssl_require(rsa && key && EVP_PKEY_assign_RSA(key, rsa));
    return key;
}

EVP_PKEY *key_generate_ecdsa(void)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    openssl_require(key);
    return key;
}

static EVP_PKEY *generate_dsa(void)
{
    AUTO(EVP_PKEY_CTX) domain_context = EVP_PKEY_CTX_new_from_name(NULL, "DSA", NULL);
    AUTO(EVP_PKEY) domain = NULL;
    openssl_require(domain_context && EVP_PKEY_paramgen_init(domain_context) > 0 &&
                    EVP_PKEY_CTX_set_dsa_paramgen_bits(domain_context, 2048) > 0 &&
                    EVP_PKEY_CTX_set_dsa_paramgen_q_bits(domain_context, 256) > 0 &&
                    EVP_PKEY_paramgen(domain_context, &domain) > 0);
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey(NULL, domain, NULL);
    EVP_PKEY *key = NULL;
    openssl_require(context && EVP_PKEY_keygen_init(context) > 0 &&
                    EVP_PKEY_keygen(context, &key) > 0);
    return key;
}

static bool generate_private_key(Call *call)
{
    Span type = call->args[0].string;
    AUTO(EVP_PKEY) key = NULL;
    if (span_is(type, "rsa") || !type.length) {
        key = call_may_be_cheap(call) ? key_generate_ecdsa() : key_generate_rsa(4096);
    } else if (span_is(type, "dsa")) {
        key = call_may_be_cheap(call) ? key_generate_ecdsa() : generate_dsa();
    } else if (span_is(type, "ecdsa")) {
        key = key_generate_ecdsa();
    } else if (span_is(type, "ed25519")) {
        key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    } else {
        SCOPED(Buffer) complaint = {0};
        buffer_append_text(&complaint, "Unknown type ");
        span_append(&complaint, type);
        return call_return_buffer(call, &complaint);
    }
    openssl_require(key);
    return call_return(call, key_write(call->arena, key));
}

const Function key_functions[] = {
    {"genPrivateKey", "s", generate_private_key, 0},
    {0},
};
