/* Which finalizers may stand for something that no snapshot brings back. */
#pragma once

#include "keelson/object/ref.h"

/* Whether the controller of this kind only tidies up when an object of it is deleted. */
bool finalizer_only_tidies(const ObjectRef *ref);
