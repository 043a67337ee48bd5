/* Passes an index, as it arrives, through the confined child. */
#pragma once

#include "keelson/json/json.h"
#include "keelson/loop/http.h"

enum {
    INDEX_PART_SIZE = 128 << 10
};

/* `index` is streamed, and `wanted` is spec.chart.repository. Gives the answer to FRAME_SEARCH. */
Json *index_search(HttpTransfer *index, const Json *wanted, Error *err);
