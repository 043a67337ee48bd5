/* The job FRAME_WINDOWS. */
#pragma once

#include "keelson/value/value.h"

bool windows_find_opening(Arena *arena, Span request, Error *err);
