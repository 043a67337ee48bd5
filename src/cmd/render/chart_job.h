/* The job FRAME_RENDER: from the frames that the parent has sent to a chart's documents. */
#pragma once

#include "keelson/chart/render.h"
#include "keeping.h"
#include "patches.h"

typedef struct {
    Arena *arena;
    VECTOR(Span) values_files; /* from FRAME_VALUES */
    Span archive;              /* from FRAME_CHART */
    ChartFiles files;          /* its content, which several renders may load */
    ChartUsage usage;
    TextList api_versions;
    Value build; /* from FRAME_RENDER */
    Value assignments;
    Value secret_sources;
    Map *public_config; /* as in Shadow */
    Value patch_list;
    Patches patches;
    Error patch_failure; /* the first */
    Questions questions;
    Render request; /* only what the caller sets */
    Render render;  /* the first, and in the end the last */
    Keeper *keeper; /* it lasts until the child exits */
    Kept kept;
} ChartJob;

ChartJob chart_job_new(Arena *arena);
/* Sends the documents and FRAME_DONE. */
bool chart_job_run(ChartJob *job, Span request, Error *err);
/* Sends FRAME_FAILED, with none of the job's values in it. It serves the other jobs too. */
void chart_job_send_failure(ChartJob *job, const char *message);
