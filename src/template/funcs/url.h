#pragma once

#include "keelson/value/span.h"

/* Each part of a URL leaves different signs as they are. */
typedef enum {
    URL_USER,
    URL_HOST,
    URL_PATH,
    URL_QUERY, /* one name or value in it, with "+" for a space */
    URL_FRAGMENT,
} UrlPart;

void url_escape(Buffer *out, Span text, UrlPart part);
