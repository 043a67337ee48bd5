/* How `keelson pack` stores a chart that is too large for one ConfigMap.
 *
 * The ConfigMap that the ChartRelease names holds, in `data`, only an index:
 *
 *   {"format": 1, "digest": "sha256:...", "parts": [{"name": "NAME-part-1", "digest": "..."}]}
 *
 * Each part is a ConfigMap of the same namespace with its bytes in `binaryData`. Joined in order
 * they are the chart archive, and the first digest is the archive's. */
#pragma once

#define CHART_PARTS_INDEX_KEY "keelson-parts.json"
#define CHART_PARTS_DATA_KEY "part"

enum {
    CHART_PARTS_FORMAT = 1,
    CHART_ARCHIVE_LIMIT = 16 << 20,
};
