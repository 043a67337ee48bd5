/* An object as an API server would keep it, as far as that can be told without its schema. */
#pragma once

#include "keelson/json/json.h"

/* Takes out its nulls; and for a built-in kind, the empty values that say nothing. */
void stored_form_prune(Json *object, bool is_custom);
/* Gives it the managedFields of one apply, and binds it if it is a claim or a volume. */
void stored_form_settle(Json *object, const char *manager, bool is_custom);
