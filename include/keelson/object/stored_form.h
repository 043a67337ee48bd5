/* An object as an API server would keep it, as far as that can be told without its schema. */
#pragma once

#include "keelson/json/json.h"

/* A copy without its nulls; and for a built-in kind, without the empty values that say nothing. */
Json *stored_form_make(const Json *body, bool is_custom);
/* Gives it the managedFields of one apply, and binds it if it is a claim or a volume. */
void stored_form_settle(Json *object, const char *manager, bool is_custom);
