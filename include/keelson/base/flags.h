/* Command lines, described by a table. Flags and operands may come in any order; a flag is written
 * --name VALUE, --name=VALUE, -n VALUE or -nVALUE, and "--" ends the flags. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/base/text.h"

/* A row sets exactly one of the three destinations. */
typedef struct {
    const char *name;
    char letter;             /* the short form, or 0 */
    const char *placeholder; /* names the value in --help */
    const char *help;
    bool *enabled;     /* a switch; also takes =true and =false */
    const char **text; /* the last value given, borrowed from argv */
    TextList *list;    /* every value given */
} Flag;

typedef struct {
    const char *usage; /* "keelson pack CHART --name NAME" */
    const char *summary;
    const Flag *flags;
    size_t flag_count;
    size_t min_operands;
    size_t max_operands;
} Syntax;

typedef enum {
    FLAGS_PARSED,
    FLAGS_HELP_SHOWN, /* -h or --help was given and answered; exit 0 */
    FLAGS_WRONG,      /* see the error */
} FlagsResult;

/* argv[0] is the subcommand's name, and is skipped. */
FlagsResult flags_parse(const Syntax *syntax, int argc, char **argv, TextList *operands,
                        Error *err);
