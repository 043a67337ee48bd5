/* From a loaded chart and a user's values to manifests. Nothing here opens a file or a socket.
 *
 *   SCOPED(Render) render = {.arena = &arena, .chart = chart, .config = values, ...};
 *   if (!render_prepare(&render, err) || !render_templates(&render, err))
 *       ...render.stage says which input is at fault... */
#pragma once

#include "keelson/chart/chart.h"
#include "keelson/chart/manifest.h"
#include "keelson/chart/unused.h"
#include "keelson/template/engine.h"

enum {
    RENDER_TEXT_LIMIT = 64 << 20, /* the output of all templates together */
};

typedef enum {
    STAGE_CHART,
    STAGE_VALUES,
    STAGE_KUBE_VERSION,
    STAGE_RENDER,
} RenderStage;

typedef struct GivenValues GivenValues;

typedef struct {
    /* Set by the caller, and borrowed. */
    Arena *arena;
    Chart *chart; /* render_prepare() changes it */
    Map *config;  /* the user's values, which stay as they are */
    const char *release_name;
    const char *namespace;
    int64_t revision;
    bool upgrade;
    const char *kube_version;
    const TextList *api_versions;
    bool skip_schema;
    bool track_values; /* fills `unused`, and warns of numbers that are printed as 1e+06 */
    ManifestDetail detail;
    EngineOptions engine;

    /* Filled along the way, also on failure. */
    RenderStage stage;
    TextList warnings;
    Map *asked_apis; /* its keys are the arguments of .Capabilities.APIVersions.Has */

    /* From render_prepare(). */
    Map *values;
    GivenValues *given; /* NULL without `track_values` */
    Value capabilities;
    ChartFiles crds; /* of the enabled charts, named like a document's source */

    /* From render_templates(). */
    Documents documents; /* in install order, hooks among the others */
    Span notes;
    UnusedValues unused; /* in the order of their keys */
} Render;

/* Checks the chart against the Kubernetes version, settles which subcharts are enabled, merges the
 * values and checks them against the schemas. */
bool render_prepare(Render *render, Error *err);
bool render_templates(Render *render, Error *err);

void render_clear(Render *render);
DEFINE_SCOPED(Render, render_clear)

/* Adds the API versions that `helm template` assumes. */
void render_default_api_versions(TextList *versions);
