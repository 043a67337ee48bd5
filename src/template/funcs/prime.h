/* Random primes, from OpenSSL's private generator and its Miller-Rabin test. */
#pragma once

#include "openssl.h"

/* `bits` is at least 1,024. The two highest bits are set, so that a product of two has twice as
 * many. */
void prime_draw(BIGNUM *prime, int bits, BN_CTX *context);
