/* `keelson status --retained`. */
#pragma once

#include "invocation.h"

/* `release` is a Helm release's name, or NULL for all. */
bool status_show_retained(const Invocation *call, const char *release, bool everywhere, Error *err);
