/* A release's values files and assignments, merged; render_protocol.h has the order. */
#pragma once

#include "keelson/value/map.h"

typedef struct {
    const Span *files;
    size_t file_count;
    List assignments;
} UserValues;

bool user_values_merge(const UserValues *given, Arena *arena, Map *config, Error *err);
