#include "prime.h"

#include <stdint.h>

enum {
    /* Of Miller-Rabin. OpenSSL would go on to 64, which only a number that an adversary has chosen
     * needs. For a random one of these sizes, Helm runs at most 5. */
    ROUNDS = 8,
    EVENT_ROUND_ENDED = 1, /* to a BN_GENCB */
    SMALL_LIMIT = 1 << 15,
    SMALL_COUNT = 3511, /* the odd primes below that */
};

DEFINE_AUTO(BN_GENCB, BN_GENCB_free)

static void list_small_primes(uint16_t primes[static SMALL_COUNT])
{
    bool is_multiple[SMALL_LIMIT] = {0};
    for (size_t number = 3; number < SMALL_LIMIT; number += 2) {
        if (is_multiple[number])
            continue;
        *primes++ = (uint16_t)number;
        for (size_t multiple = number * number; multiple < SMALL_LIMIT; multiple += 2 * number)
            is_multiple[multiple] = true;
    }
}

/* OpenSSL's own trial division stops so early that half as many again reach its costly rounds. One
 * long division serves all the primes whose product fits a word. */
static bool has_small_factor(const BIGNUM *number, const uint16_t primes[static SMALL_COUNT])
{
    for (size_t next = 0, end = 0; next < SMALL_COUNT;) {
        BN_ULONG product = 1;
        while (end < SMALL_COUNT && product < (BN_ULONG)-1 / SMALL_LIMIT)
            product *= primes[end++];
        BN_ULONG rest = BN_mod_word(number, product);
        for (; next < end; next++)
            if (rest % primes[next] == 0)
                return true;
    }
    return false;
}

/* Rounds count from 0, and the first that fails is the last. */
static int stop_after_enough_rounds(int event, int round, BN_GENCB *callback)
{
    bool *passed = BN_GENCB_get_arg(callback);
    *passed = event == EVENT_ROUND_ENDED && round >= ROUNDS;
    return !*passed;
}

static bool is_prime(const BIGNUM *random_number, BN_CTX *context)
{
    bool passed = false;
    AUTO(BN_GENCB) callback = BN_GENCB_new();
    openssl_require(callback);
    BN_GENCB_set(callback, stop_after_enough_rounds, &passed);
    int verdict = BN_check_prime(random_number, context, callback);
    openssl_require(passed || verdict >= 0);
    return passed || verdict == 1;
}

/* Each candidate is drawn afresh, so the time that the others took says nothing of the last. */
void prime_draw(BIGNUM *prime, int bits, BN_CTX *context)
{
    uint16_t small_primes[SMALL_COUNT];
    list_small_primes(small_primes);
    do
        openssl_require(BN_priv_rand(prime, bits, BN_RAND_TOP_TWO, BN_RAND_BOTTOM_ODD));
    while (has_small_factor(prime, small_primes) || !is_prime(prime, context));
}
