/* The job FRAME_SEARCH: picks one version of one chart from a repository's index. */
#pragma once

#include "frames.h"

bool search_index(Arena *arena, Span query, Error *err);
