/* What the operator and its `keelson-render` child say to each other, over the child's standard
 * input and output. One child does one job. Every message is a FrameHeader and then its payload.
 *
 * To render a chart, the parent sends VALUES (any number), CHART, RENDER. The child sends the
 * documents of crds/, then any LOOKUPs, then the other documents in Helm's install order, and last
 * DONE or FAILED. To read a stored manifest, the parent sends PARSE; the child sends its documents
 * in their order, then DONE (`{}`) or FAILED.
 *
 * A document is DOCUMENT, TEXT, and one OBJECT for each object in it: none if it holds only
 * comments, several if it is a List.
 *
 * `keelson-render --memory BYTES` lowers the child's memory limit from 1 GiB. Its heap and stack
 * may grow by about that much together; the program and its libraries do not count. A child that
 * needs more exits with MEMORY_EXHAUSTED_STATUS. Any other argument gives exit status 2. */
#pragma once

#include <stdint.h>

#define RENDER_PROGRAM "keelson-render"

typedef enum {
    /* From the parent. */

    /* A values file, YAML or JSON. Later ones win, as with `helm -f`. */
    FRAME_VALUES = 1,
    /* The chart archive. */
    FRAME_CHART,
    /* {"name", "namespace", "revision": 1, "upgrade": false, "kubeVersion": "v1.34.3",
     *  "apiVersions": ["apps/v1", "apps/v1/Deployment", ...], "trackValues": false}; the list is
     * the whole list. With "build": "a1", the chart's version v1.2+b becomes 1.2.0+a1.
     * With "cheapKeys": true, keys are of a quick kind and hashes weak.
     * It may also have "assignments", which are applied to the merged VALUES as `helm --set-json`
     * would, and "patches", which is spec.patches and is applied to the documents.
     * An assignment may instead be {"path", "text", "style", "after", "sources"}: the first
     * `sources` VALUES are those of valuesFrom, and it is applied when `after` of them are merged.
     * It wins over the remaining VALUES, which are inline. Its style is typed, string or json.
     * "secretSources" is {"files", "assignments": the indexes of those that are from Secrets,
     *  "publicKeys": a text that names keys in them which are no secret}. */
    FRAME_RENDER,
    /* YAML documents. */
    FRAME_PARSE,
    /* Answers LOOKUP with an object or a list as JSON; `{}` if there is none. */
    FRAME_FOUND,
    /* Answers LOOKUP with a message, which fails the template. */
    FRAME_LOOKUP_FAILED,

    /* From the child. */

    /* {"apiVersion", "kind", "namespace", "name"} */
    FRAME_LOOKUP,
    /* {"source": "CHART/templates/a.yaml", "fromCrds": false}; hooks are documents like others. */
    FRAME_DOCUMENT,
    /* The document as Helm puts it in a manifest, without "---" and the "# Source:" line. */
    FRAME_TEXT,
    /* One JSON object, with strings at apiVersion and kind. */
    FRAME_OBJECT,
    /* {"metadata": Chart.yaml as in a Helm record, "defaults": the chart's values,
     *  "config": the merged VALUES, "notes": "...", "warnings": ["..."],
     *  "askedApis": [each argument of .Capabilities.APIVersions.Has, once]}
     * With trackValues, also "unusedValues": [{"path": "a.b[0].c", "keys": ["a", "b", 0, "c"],
     *  "known": whether the chart's defaults have it, "hint": the nearest key, if there is one}]
     * Also "generated": {"holders", "origins", "renewAt", "hasTwins"}, as in Kept, and
     * "secrecy": {"places": {"KIND/NAME": [path]}, absent if they could not be found}. If the
     * render had secrets, that also has "rendered" and "given", each {"texts", "common"} as in
     * SecretTexts, for the texts that are in objects and the others; "inNotes"; "publicKeys"; and
     * "publicConfig". */
    FRAME_DONE,
    /* {"stage": "chart" | "values" | "kubeVersion" | "render", "message": "...",
     *  "askedApis": [...], "metadata": as above, if the chart was loaded} */
    FRAME_FAILED,
    /* {"kind": "List", "metadata": {...}}, before the objects of a document that is a List. */
    FRAME_LIST,

    /* From the parent, as a job of its own. */

    /* One YAML document of any shape. Answered by DONE with {"value": ...}, or by FAILED. */
    FRAME_CONVERT,
    /* {"name", "version", "digest", "gzip": false}, to look up in a repository's index. The child
     * sends MORE (`{}`) and the parent answers with a PART of the index, an empty one at its end.
     * Answered by DONE with {"version", "url", "digest", "created"}, or with {"newest"} if nothing
     * matches. "newestStable" is there in both cases. With "list": true, the answer also has the
     * chart's "versions". With "several": {NAME: {VERSION: true}}, it has under that key {"NAME
     * VERSION": entry} for those that the index lists in that spelling. */
    FRAME_SEARCH,
    FRAME_MORE,
    FRAME_PART,
    /* {"patterns": [...], "names": [...]}. Answered by DONE with {"matches": [for each pattern, the
     * names that it matches whole, in their order]}, or by FAILED. */
    FRAME_MATCH,
    /* [{"version", "old": schema, "new": schema, "oldKeepsUnknown", "newKeepsUnknown"}], and then
     * any number of PARTs. A PART has a line of JSON for each custom resource: the object, or
     * [the object, what the release's apply will make of it]. Each PART is answered by DONE with
     * {"harmed": [line numbers, from 0], "findings", "unchecked"}; see findings_pack(). */
    FRAME_CHECK,
    /* {"checks": entries of spec.healthChecks} to compile them, or {"checks": [one], "object"}.
     * Answered by DONE with {"state": "inProgress" | "failed" | "current", "cause"} for an object,
     * or by FAILED. */
    FRAME_HEALTH,

    /* From the child, among its LOOKUPs, and answered like them: what generated values are kept
     * from. KeeperHost in keelson/generated/keeper.h has the questions and the answers. */
    FRAME_RECALL,

    /* From the parent, any number of times: a question, and then a PART with a file of YAML. Each
     * is answered by DONE. To `{}` it says {"documents": [{"line", "value", "text"}]}, in which one
     * that cannot be read has "error" in place of "value"; "text" is there only if the question has
     * "texts". With "variables", they are substituted as Flux does, and a document lists under
     * "unset" those that the question lacks or has as null; with "placeholders" those get one.
     * To {"kind", "name", "keys"} it says {"line"}: where that field of that object is written. */
    FRAME_READ,
    /* {"windows": spec.windows, "now": an RFC 3339 time}. Answered by DONE with {"opens": the next
     * time at which one opens}, or `{}` while one is open. The time zones are in the child. */
    FRAME_WINDOWS,
} FrameType;

/* In the machine's byte order. */
typedef struct {
    uint32_t type;
    uint32_t length;
} FrameHeader;

enum {
    RENDER_OUTPUT_LIMIT = 64 << 20, /* all the payloads from one child together */
    RENDER_INDEX_LIMIT = 128 << 20, /* an index, compressed or not */
    RENDER_TIME_LIMIT_SECONDS = 60, /* by the clock, lookups included */
};
