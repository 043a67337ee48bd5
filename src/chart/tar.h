/* The layout of a tar archive. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    TAR_BLOCK = 512,

    TAR_FILE = '0',
    TAR_DIRECTORY = '5',
    TAR_PAX_HEADER = 'x', /* records that describe the next entry */
    TAR_PAX_GLOBAL = 'g',
    TAR_LONG_NAME = 'L', /* the name of the next entry */
    TAR_LONG_LINK = 'K',
};

/* A text that fills its field has no NUL. Numbers are octal text. */
typedef struct {
    char name[100];
    char mode[8];
    char user[8];
    char group[8];
    char size[12];
    char time[12];
    char checksum[8];
    char type;
    char link[100];
    char magic[6];
    char version[2];
    char owners_and_device[80];
    char prefix[155];
    char padding[12];
} TarHeader;

_Static_assert(sizeof(TarHeader) == TAR_BLOCK, "a header is one block");

static inline size_t tar_padding(uint64_t size)
{
    return -size % TAR_BLOCK;
}

/* The sum of the header's bytes, with spaces in place of the checksum itself. */
static inline unsigned tar_checksum(const TarHeader *header)
{
    unsigned sum = ' ' * sizeof header->checksum;
    for (size_t i = 0; i < sizeof *header; i++)
        sum += ((const unsigned char *)header)[i];
    for (size_t i = 0; i < sizeof header->checksum; i++)
        sum -= (unsigned char)header->checksum[i];
    return sum;
}
