#include "prime.h"

enum {
    /* Of Miller-Rabin. OpenSSL would go on to 64, which only a number that an adversary has chosen
     * needs. For a random one of these sizes, Helm runs at most 5. */
    ROUNDS = 8,
    EVENT_ROUND_ENDED = 1, /* to a BN_GENCB */
    SMALL_LIMIT = 1 << 16,
    WINDOW = 4096, /* odd numbers; all but a few windows hold a prime */
};

DEFINE_AUTO(BN_GENCB, BN_GENCB_free)

/* Marks each i for which start + 2i has a small factor. With OpenSSL's trial division alone, half
 * as many again would reach its costly rounds. */
static void sieve(bool has_factor[static WINDOW], const BIGNUM *start)
{
    bool is_multiple[SMALL_LIMIT] = {0};
    for (size_t small = 3; small < SMALL_LIMIT; small += 2) {
        if (is_multiple[small])
            continue;
        for (size_t multiple = small * small; multiple < SMALL_LIMIT; multiple += 2 * small)
            is_multiple[multiple] = true;
        size_t gap = (small - BN_mod_word(start, small)) % small;
        for (size_t i = (gap % 2 ? gap + small : gap) / 2; i < WINDOW; i += small)
            has_factor[i] = true;
    }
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

/* Counts up from a random odd number. */
static bool search_window(BIGNUM *number, int bits, BN_CTX *context)
{
    bool has_factor[WINDOW] = {0};
    openssl_require(BN_priv_rand(number, bits, BN_RAND_TOP_TWO, BN_RAND_BOTTOM_ODD));
    sieve(has_factor, number);
    for (size_t i = 0; i < WINDOW; i++) {
        if (!has_factor[i] && is_prime(number, context))
            return BN_num_bits(number) == bits;
        openssl_require(BN_add_word(number, 2));
    }
    return false;
}

void prime_draw(BIGNUM *prime, int bits, BN_CTX *context)
{
    while (!search_window(prime, bits, context))
        continue;
}
