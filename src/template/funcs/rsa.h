/* New RSA keys. */
#pragma once

#include "openssl.h"

/* A key of two random primes, whose modulus has exactly `bits` bits and whose exponent is 65537. */
EVP_PKEY *rsa_generate(int bits);
