/* Parting a Helm release's values into those that may go to Git, and those that may not. */
#pragma once

#include "secret_contents.h"

/* Moves what lands in a Secret out of `values`, and gives it in the same shape. Merged, the two are
 * the values as they were; so a list moves as a whole. */
Json *secret_values_take(Json *values, const SecretContents *texts);
