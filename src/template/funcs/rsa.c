/* RSA keys from OpenSSL's arithmetic. Its own generator puts every prime through 64 rounds of
 * Miller-Rabin, which is meant for numbers that an enemy chose and makes a chart with certificates
 * slower than in Helm. For random candidates of these sizes FIPS 186-5, table B.1, asks for five.
 */
#include "keys.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

enum {
    ROUNDS = 6,
    DIVISOR_LIMIT = 1 << 15, /* candidates with a factor below this are sieved out */
    WINDOW = 4096,           /* candidates from one random start */
    DISTANCE_BITS = 100,     /* the primes differ within this many leading bits */
};

DEFINE_AUTO(BN_MONT_CTX, BN_MONT_CTX_free)
DEFINE_AUTO(OSSL_PARAM, OSSL_PARAM_free)
DEFINE_AUTO(OSSL_PARAM_BLD, OSSL_PARAM_BLD_free)

static BIGNUM *new_secret(void)
{
    BIGNUM *number = BN_new();
    openssl_require(number);
    BN_set_flags(number, BN_FLG_CONSTTIME);
    return number;
}

/* Marks each step for which start + 4 * step has a small factor. */
static void sieve(bool has_factor[static WINDOW], const BIGNUM *start)
{
    bool is_composite[DIVISOR_LIMIT] = {0};
    for (size_t prime = 3; prime < DIVISOR_LIMIT; prime += 2) {
        if (is_composite[prime])
            continue;
        for (size_t multiple = prime * prime; multiple < DIVISOR_LIMIT; multiple += prime)
            is_composite[multiple] = true;
        size_t distance = prime - BN_mod_word(start, prime);
        while (distance % 4)
            distance += prime;
        for (size_t step = distance / 4 % prime; step < WINDOW; step += prime)
            has_factor[step] = true;
    }
}

/* For a candidate n that is 3 modulo 4, a round asks that base^((n - 1) / 2) is 1 or -1. */
static bool is_probable_prime(const BIGNUM *candidate, BN_CTX *context)
{
    AUTO(BIGNUM) half = new_secret();
    AUTO(BIGNUM) base = new_secret();
    AUTO(BIGNUM) power = new_secret();
    AUTO(BN_MONT_CTX) modulus = BN_MONT_CTX_new();
    openssl_require(modulus && BN_MONT_CTX_set(modulus, candidate, context) &&
                    BN_rshift1(half, candidate));
    for (int round = 0; round < ROUNDS; round++) {
        openssl_require(BN_priv_rand_range(base, half) && BN_add_word(base, 2) &&
                        BN_mod_exp_mont_consttime(power, base, half, candidate, context, modulus) &&
                        BN_add_word(power, 1));
        if (!BN_is_word(power, 2) && BN_cmp(power, candidate) != 0)
            return false;
    }
    return true;
}

/* Its two highest bits are set, so that the product of two has twice the bits. */
static BIGNUM *generate_prime(int bits, BN_CTX *context)
{
    BIGNUM *candidate = new_secret();
    for (;;) {
        bool has_factor[WINDOW] = {0};
        openssl_require(BN_priv_rand(candidate, bits, BN_RAND_TOP_TWO, BN_RAND_BOTTOM_ODD) &&
                        BN_set_bit(candidate, 1));
        sieve(has_factor, candidate);
        for (size_t step = 0; step < WINDOW && BN_num_bits(candidate) == bits; step++) {
            if (!has_factor[step] && BN_mod_word(candidate, RSA_F4) != 1 &&
                is_probable_prime(candidate, context))
                return candidate;
            openssl_require(BN_add_word(candidate, 4));
        }
    }
}

static EVP_PKEY *key_from_parameters(OSSL_PARAM_BLD *builder)
{
    AUTO(OSSL_PARAM) parameters = OSSL_PARAM_BLD_to_param(builder);
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    EVP_PKEY *key = NULL;
    openssl_require(parameters && context && EVP_PKEY_fromdata_init(context) > 0 &&
                    EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, parameters) > 0);
    return key;
}

/* The names are those of RFC 8017. */
static EVP_PKEY *key_from_primes(const BIGNUM *p, const BIGNUM *q, BN_CTX *context)
{
    AUTO(BIGNUM) p_less = new_secret();
    AUTO(BIGNUM) q_less = new_secret();
    AUTO(BIGNUM) shared = new_secret();
    AUTO(BIGNUM) lambda = new_secret();
    AUTO(BIGNUM) n = new_secret();
    AUTO(BIGNUM) e = new_secret();
    AUTO(BIGNUM) d = new_secret();
    AUTO(BIGNUM) d_p = new_secret();
    AUTO(BIGNUM) d_q = new_secret();
    AUTO(BIGNUM) q_inverse = new_secret();
    openssl_require(BN_sub(p_less, p, BN_value_one()) && BN_sub(q_less, q, BN_value_one()) &&
                    BN_gcd(shared, p_less, q_less, context) &&
                    BN_mul(lambda, p_less, q_less, context) &&
                    BN_div(lambda, NULL, lambda, shared, context));
    openssl_require(BN_mul(n, p, q, context) && BN_set_word(e, RSA_F4) &&
                    BN_mod_inverse(d, e, lambda, context) && BN_mod(d_p, d, p_less, context) &&
                    BN_mod(d_q, d, q_less, context) && BN_mod_inverse(q_inverse, q, p, context));

    const struct {
        const char *name;
        const BIGNUM *number;
    } parts[] = {
        {OSSL_PKEY_PARAM_RSA_N, n},           {OSSL_PKEY_PARAM_RSA_E, e},
        {OSSL_PKEY_PARAM_RSA_D, d},           {OSSL_PKEY_PARAM_RSA_FACTOR1, p},
        {OSSL_PKEY_PARAM_RSA_FACTOR2, q},     {OSSL_PKEY_PARAM_RSA_EXPONENT1, d_p},
        {OSSL_PKEY_PARAM_RSA_EXPONENT2, d_q}, {OSSL_PKEY_PARAM_RSA_COEFFICIENT1, q_inverse},
    };
    AUTO(OSSL_PARAM_BLD) builder = OSSL_PARAM_BLD_new();
    for (size_t i = 0; i < LENGTH(parts); i++)
        openssl_require(builder && OSSL_PARAM_BLD_push_BN(builder, parts[i].name, parts[i].number));
    return key_from_parameters(builder);
}

EVP_PKEY *key_generate_rsa(int bits)
{
    AUTO(BN_CTX) context = BN_CTX_new();
    openssl_require(context);
    for (;;) {
        AUTO(BIGNUM) p = generate_prime(bits / 2, context);
        AUTO(BIGNUM) q = generate_prime(bits / 2, context);
        AUTO(BIGNUM) distance = new_secret();
        openssl_require(BN_sub(distance, p, q));
        if (BN_num_bits(distance) > bits / 2 - DISTANCE_BITS)
            return key_from_primes(p, q, context);
    }
}
