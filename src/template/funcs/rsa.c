/* OpenSSL's own key generator builds each prime around auxiliary primes, which takes several times
 * as long as Helm does. Helm takes plain random primes, and so does this. */
#include "rsa.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include "prime.h"

enum {
    /* Primes that are the same in this many leading bits are easy to find from their product. */
    DISTINCT_BITS = 100
};

DEFINE_AUTO(OSSL_PARAM, OSSL_PARAM_free)
DEFINE_AUTO(OSSL_PARAM_BLD, OSSL_PARAM_BLD_free)

typedef enum {
    N,
    E,
    D,
    P,
    Q,
    D_MOD_P,
    D_MOD_Q,
    Q_INVERSE,
    PART_COUNT,
} Part;

static const char *const part_names[PART_COUNT] = {
    [N] = OSSL_PKEY_PARAM_RSA_N,
    [E] = OSSL_PKEY_PARAM_RSA_E,
    [D] = OSSL_PKEY_PARAM_RSA_D,
    [P] = OSSL_PKEY_PARAM_RSA_FACTOR1,
    [Q] = OSSL_PKEY_PARAM_RSA_FACTOR2,
    [D_MOD_P] = OSSL_PKEY_PARAM_RSA_EXPONENT1,
    [D_MOD_Q] = OSSL_PKEY_PARAM_RSA_EXPONENT2,
    [Q_INVERSE] = OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
};

/* It belongs to the context, and arithmetic on it takes constant time. */
static BIGNUM *secret_number(BN_CTX *context)
{
    BIGNUM *number = BN_CTX_get(context);
    openssl_require(number);
    BN_set_flags(number, BN_FLG_CONSTTIME);
    return number;
}

/* The exponent is prime, so it has an inverse unless it divides the prime less one. */
static void draw_prime(BIGNUM *prime, int bits, BN_CTX *context)
{
    do
        prime_draw(prime, bits, context);
    while (BN_mod_word(prime, RSA_F4) == 1);
}

/* False if the primes make a weak key, which chance all but never does. */
static bool derive_parts(BIGNUM *const *part, int bits, BN_CTX *context)
{
    BIGNUM *p_less_one = secret_number(context), *q_less_one = secret_number(context);
    BIGNUM *product = secret_number(context), *divisor = secret_number(context);
    BIGNUM *order = secret_number(context), *distance = secret_number(context);
    openssl_require(BN_sub(distance, part[P], part[Q]) &&
                    BN_mul(part[N], part[P], part[Q], context));
    if (BN_num_bits(distance) <= bits / 2 - DISTINCT_BITS + 1 || BN_num_bits(part[N]) != bits)
        return false;

    openssl_require(BN_sub(p_less_one, part[P], BN_value_one()) &&
                    BN_sub(q_less_one, part[Q], BN_value_one()) &&
                    BN_mul(product, p_less_one, q_less_one, context) &&
                    BN_gcd(divisor, p_less_one, q_less_one, context) &&
                    BN_div(order, NULL, product, divisor, context));
    openssl_require(BN_set_word(part[E], RSA_F4) &&
                    BN_mod_inverse(part[D], part[E], order, context) &&
                    BN_mod(part[D_MOD_P], part[D], p_less_one, context) &&
                    BN_mod(part[D_MOD_Q], part[D], q_less_one, context) &&
                    BN_mod_inverse(part[Q_INVERSE], part[Q], part[P], context));
    return BN_num_bits(part[D]) > bits / 2;
}

static EVP_PKEY *assemble(BIGNUM *const *part)
{
    AUTO(OSSL_PARAM_BLD) builder = OSSL_PARAM_BLD_new();
    for (Part i = 0; i < PART_COUNT; i++)
        openssl_require(builder && OSSL_PARAM_BLD_push_BN(builder, part_names[i], part[i]));
    AUTO(OSSL_PARAM) parameters = OSSL_PARAM_BLD_to_param(builder);
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    EVP_PKEY *key = NULL;
    openssl_require(parameters && context && EVP_PKEY_fromdata_init(context) > 0 &&
                    EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, parameters) > 0);
    return key;
}

EVP_PKEY *rsa_generate(int bits)
{
    AUTO(BN_CTX) context = BN_CTX_secure_new();
    openssl_require(context);
    BN_CTX_start(context);
    BIGNUM *part[PART_COUNT];
    for (Part i = 0; i < PART_COUNT; i++)
        part[i] = secret_number(context);
    do {
        draw_prime(part[P], bits / 2, context);
        draw_prime(part[Q], bits / 2, context);
    } while (!derive_parts(part, bits, context));
    EVP_PKEY *key = assemble(part);
    BN_CTX_end(context);
    return key;
}
