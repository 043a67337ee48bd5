/* The operator's side of the confined child that reads charts and YAML. What comes back from it is
 * checked like any other outside input. */
#pragma once

#include "keelson/base/render_protocol.h"
#include "keelson/json/json.h"
#include "keelson/loop/child.h"
#include "keelson/renderer/memory_budget.h"

typedef struct {
    char *source;
    char *text; /* NULL for one from crds/ */
    bool from_crds;
    Json *objects; /* an array */
    Json *list;    /* if they are the items of a List: its kind and metadata */
} Document;

typedef VECTOR(Document) Documents;

void documents_clear(Documents *documents);
DEFINE_SCOPED(Documents, documents_clear)

/* Answers a template's `lookup`, with an empty object if there is nothing. */
typedef Json *RenderLookup(const Json *query, void *argument, Error *err);

typedef struct {
    const Buffer *archive;
    const Buffer *values; /* files, of which later ones win */
    size_t values_count;
    const char *name;
    const char *namespace;
    int revision;
    bool upgrade;
    const char *kube_version;
    const TextList *apis;
    const Json *assignments; /* NULL, or what FRAME_RENDER takes under these names */
    const Json *patches;
    bool track_values;
    bool makes_cheap_keys;
    RenderLookup *lookup;
    void *argument;
    MemoryBudget *budget;
    const char *build;    /* as in FRAME_RENDER, or NULL */
    RenderLookup *recall; /* answers FRAME_RECALL */
    void *recall_argument;
    const Json *secret_sources; /* as in FRAME_RENDER, or NULL */
} RenderRequest;

/* Zeroed means empty. */
typedef struct {
    Documents documents;
    Json *report; /* the payload of FRAME_DONE or FRAME_FAILED; NULL if the child gave neither */
} Rendering;

void rendering_clear(Rendering *rendering);
DEFINE_SCOPED(Rendering, rendering_clear)

/* After a failure too, `rendering` holds what the child had sent. */
bool renderer_render(const RenderRequest *request, Rendering *rendering, Error *err);
bool renderer_parse(const char *yaml, MemoryBudget *budget, Documents *documents, Error *err);
/* A job that is one frame of JSON. Gives the payload of its FRAME_DONE. */
Json *renderer_ask(FrameType type, const Json *question, MemoryBudget *budget, Error *err);
/* The value of a YAML document, whatever it is. */
Json *renderer_convert(const char *yaml, MemoryBudget *budget, Error *err);
/* For a job that goes on after its answer: the payload of the next FRAME_DONE. */
Json *renderer_receive_answer(Child *child, size_t limit, Error *err);
