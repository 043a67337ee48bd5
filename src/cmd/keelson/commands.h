/* The subcommands that this program runs itself. argv[0] is the subcommand's name. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/base/text.h"

bool command_template(int argc, char **argv, Error *err);
bool command_pack(int argc, char **argv, Error *err);
bool command_schema(int argc, char **argv, Error *err);

/* Prints each one on standard error. */
void command_warn(const TextList *warnings);
