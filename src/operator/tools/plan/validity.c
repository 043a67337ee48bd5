#include "review.h"
#include "tools/release_schema.h"

bool validity_check(const Proposals *proposals, Error *err)
{
    SCOPED(ReleaseSchema) schema = {0};
    VECTOR_EACH (proposal, proposals) {
        if ((*proposal)->is_flux || (*proposal)->failure.message)
            continue;
        AUTO(char) refusal = NULL;
        if (!release_schema_check(&schema, (*proposal)->resource, NULL, &refusal, err))
            return error_wrap(err, "checking ChartRelease %s", (*proposal)->key);
        if (refusal)
            error_set_kind(&(*proposal)->failure, ERROR_INVALID,
                           "the API server would refuse it: %s", refusal);
    }
    return true;
}
