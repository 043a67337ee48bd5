/* Keeps the user's values, which may come from Secrets, out of messages that anyone who can read
 * the release may see. */
#pragma once

#include "keelson/chart/chart.h"

/* A copy of the message in which "[redacted]" stands for each string or number of `values`, also
 * quoted or in base64, and for any excerpt in a YAML error. Text that the chart itself holds is no
 * secret, and stays. */
char *privacy_redact(const char *message, Map *values, const Chart *chart);
