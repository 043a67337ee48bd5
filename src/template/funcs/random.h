#pragma once

#include <stddef.h>

/* Bytes from the kernel's generator, fit for secrets. */
void random_fill(void *bytes, size_t length);
