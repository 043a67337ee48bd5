/* The objects and hooks of a release's latest revision, as they are in the cluster. */
#pragma once

#include "reading.h"

typedef struct {
    Object object;
    bool is_hook;
    Json *live;    /* NULL if it is absent, or could not be read */
    Json *pods;    /* an array */
    Error failure; /* of reading either */
} SurveyedObject;

/* A hook that is not there is left out. */
typedef VECTOR(SurveyedObject) Survey;

bool survey_take(Reading *reading, Survey *survey, Error *err);
void survey_clear(Survey *survey);
DEFINE_SCOPED(Survey, survey_clear)

/* Whether it is ready, or has run to its end. */
bool survey_pod_is_well(const Json *pod);
