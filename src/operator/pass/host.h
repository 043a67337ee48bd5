/* What the release folder and the API client ask of a pass, or tell it. */
#pragma once

#include "pass/context.h"

/* Connects the pass's release and its identities to the pass. */
void host_attach(Reconcile *r);
