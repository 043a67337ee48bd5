/* One resource on its way to being a ChartRelease.
 *
 * A converter takes each field that it understands out of a copy of the spec. Whatever is left in
 * the end is named in a note, so no field goes missing in silence, not even one of a later version.
 * Paths are dotted, and start below "spec". */
#pragma once

#include "files.h"

typedef struct {
    const ImportRequest *request;
    const char *name;
    const char *namespace; /* "" if a file leaves it to kustomize */
    Json *spec;            /* the ChartRelease's */
    Json *objects;         /* the ConfigMaps or the HelmChart that it needs */
    Json *notes;
    const Json *file; /* that holds the resource; NULL if the cluster does */
    Json *remarks;    /* the whole run's */
    Json *kept;       /* owns what the functions here lend */
    Error failure;    /* the first; the steps after it do no harm */
} Conversion;

/* What is still to be carried over from one object. */
typedef struct {
    Conversion *conversion;
    const char *title;
    Json *rest;
} Fields;

/* Why a field is not carried over, and what to do. A table of them ends with an empty row. */
typedef struct {
    const char *path; /* and everything below it; "*" stands for any text */
    const char *text;
} Advice;

/* A field that keeps its value. */
typedef struct {
    const char *from;
    const char *to; /* a key */
    JsonType type;
} FieldMapping;

Conversion conversion_begin(const ImportRequest *request, const char *namespace, const char *name);
/* One element of import_releases()'s result. `original` has the labels and annotations to keep. */
Json *conversion_finish(Conversion *c, const char *title, const Json *original, Error *err);
void conversion_clear(Conversion *c);
DEFINE_SCOPED(Conversion, conversion_clear)

/* The ChartRelease in what conversion_finish() gave. */
Json *conversion_release_of(const Json *result);
/* Adds to the notes of such a result, or of the whole report. */
void conversion_add_note(Json *result, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes `json` over, and lends it until the conversion is cleared. */
Json *conversion_keep(Conversion *c, Json *json);
void conversion_note(Conversion *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Where to put a failure; NULL if there has been one. */
Error *conversion_first_failure(Conversion *c);
/* Says something once, however many resources it holds for. */
void conversion_remark(Conversion *c, const char *remark);
/* In the cluster, or in the file that is nearest to `from`. Borrowed. */
Found conversion_find(Conversion *c, const Json *from, const char *api_version, const char *kind,
                      const char *namespace, const char *name);
/* Borrowed; it is put in the result. */
Json *conversion_add_configmap(Conversion *c, const char *suffix);
/* For a chart that Keelson cannot fetch: the release waits for a ConfigMap, and a note says so. */
void conversion_await_chart(Conversion *c, const char *cause);
/* spec.chart.repository. Borrowed. */
Json *conversion_set_repository(Conversion *c, const char *url, const char *chart);
/* The same, from an oci:// URL that ends in the chart's name. */
Json *conversion_set_artifact(Conversion *c, const char *url);
/* Whether a spec.chart.repository names one chart for good. */
bool conversion_is_pinned(const Json *repository);
/* The first key of a path as --set takes it. Leaves `*path` at the dot after it, or at its end. */
char *conversion_take_key(const char **path);
/* Values with a null go in spec.valuesYAML, since `kubectl apply` would strip it. */
void conversion_set_values(Conversion *c, const Json *values);
Json *conversion_yaml(Conversion *c, const Json *json);

Fields fields_of(Conversion *c, const Json *object);
/* These lend what they take, and give NULL, "" or false if the field is absent. A value of another
 * type fails the conversion. */
Json *fields_take(const Fields *fields, const char *path, JsonType type);
/* For a field that keeps its value, where a ${VARIABLE} may stand for it. */
Json *fields_take_or_variable(const Fields *fields, const char *path, JsonType type);
bool field_is_variable(const Json *value);
bool holds_variable(const char *text);
const char *fields_take_text(const Fields *fields, const char *path);
bool fields_take_switch(const Fields *fields, const char *path);
/* Takes the field only if it is this string, or this JSON. */
bool fields_take_if(const Fields *fields, const char *path, const char *value);
/* Takes the field whatever it is: it makes no difference. */
void fields_drop(const Fields *fields, const char *path);
Json *fields_peek(const Fields *fields, const char *path);
void fields_carry(const Fields *fields, const FieldMapping *rows, size_t count, Json *into);
/* The same object's fields below one element of a list. */
Fields fields_within(const Fields *fields, Json *item);
/* Names everything that has not been taken. */
void fields_report(const Fields *fields, const Advice *table);
