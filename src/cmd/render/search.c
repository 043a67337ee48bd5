#include "search.h"

#include <strings.h>

#include "index_reader.h"
#include "keelson/base/semver.h"
#include "keelson/base/text.h"
#include "keelson/value/json.h"
#include "keelson/value/map.h"
#include "members.h"

enum {
    VERSION_LIMIT = 256
};

typedef enum {
    FIELD_VERSION,
    FIELD_DIGEST,
    FIELD_CREATED,
    FIELD_URL,
    FIELD_COUNT,
} EntryField;

static const struct {
    const char *key;
    const char *answer_key;
} fields[FIELD_COUNT] = {
    [FIELD_VERSION] = {"version", "version"},
    [FIELD_DIGEST] = {"digest", "digest"},
    [FIELD_CREATED] = {"created", "created"},
    [FIELD_URL] = {"urls", "url"},
};

/* How well an entry answers the query. Among equals the highest version wins. */
typedef enum {
    FIT_NONE,
    FIT_IN_RANGE,
    FIT_SAME_TEXT,
    FIT_SAME_DIGEST,
} Fit;

typedef struct {
    char *texts[FIELD_COUNT];
    Semver version;
    Fit fit;
} Entry;

static void entry_clear(Entry *entry)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        free(entry->texts[i]);
    *entry = (Entry){0};
}
DEFINE_SCOPED(Entry, entry_clear)

typedef struct {
    IndexReader *reader;
    const char *name;
    const char *range;
    const char *digest;
    bool has_entries;
    Entry present;
    Entry best;
    char *newest;
    char *newest_stable;
    Arena *arena;
    Value versions;    /* a list, if all of them are asked for */
    Map *several;      /* by name, the versions to find at once; NULL if one chart is asked for */
    const char *chart; /* whose entries are being read for that */
    Map *found;
} Search;

/* Each of these starts at a node's first event, and leaves the reader at its last. */
typedef bool MemberReader(Search *search, const char *key);

static bool refuse_alias(const IndexReader *reader)
{
    return reader->event.type != YAML_ALIAS_EVENT ||
           error_set_kind(reader->err, ERROR_INVALID,
                          "line %zu: an alias stands for a part of the chart's entry; write it out",
                          reader->event.start_mark.line + 1);
}

static bool read_mapping(Search *search, MemberReader *read_member)
{
    IndexReader *reader = search->reader;
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return refuse_alias(reader) && index_reader_skip(reader);
    while (index_reader_next(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        AUTO(char) key = text_copy(index_reader_text(reader));
        if (!index_reader_skip(reader) || !index_reader_next(reader) || !read_member(search, key))
            return false;
    }
    return false;
}

static bool read_sequence(Search *search, bool (*read_item)(Search *search))
{
    IndexReader *reader = search->reader;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return refuse_alias(reader) && index_reader_skip(reader);
    while (index_reader_next(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_item(search))
            return false;
    }
    return false;
}

static bool read_text(Search *search, EntryField field)
{
    const char *text = index_reader_text(search->reader);
    if (!search->present.texts[field] && !text_equal(text, "null"))
        search->present.texts[field] = text_copy(text);
    return refuse_alias(search->reader) && index_reader_skip(search->reader);
}

static bool read_url(Search *search)
{
    return read_text(search, FIELD_URL);
}

static bool read_field(Search *search, const char *key)
{
    if (text_equal(key, "<<") && !refuse_alias(search->reader))
        return false;
    for (EntryField field = 0; field < FIELD_COUNT; field++)
        if (text_equal(key, fields[field].key))
            return field == FIELD_URL ? read_sequence(search, read_url) : read_text(search, field);
    return index_reader_skip(search->reader);
}

static const char *digits_of(const char *digest)
{
    return strchr(digest, ':') ? strchr(digest, ':') + 1 : digest;
}

static Fit fit_of(const Search *search, const Entry *entry)
{
    bool inside = semver_is_wanted(&entry->version, search->range);
    const char *digest = entry->texts[FIELD_DIGEST];
    if (*search->digest && digest && (inside || !*search->range) &&
        strcasecmp(digits_of(digest), digits_of(search->digest)) == 0)
        return FIT_SAME_DIGEST;
    if (text_equal(entry->texts[FIELD_VERSION], search->range))
        return FIT_SAME_TEXT;
    return inside ? FIT_IN_RANGE : FIT_NONE;
}

static void keep_newer(char **kept, const Entry *entry)
{
    Semver version;
    if (!*kept ||
        (semver_parse(&version, *kept, NULL) && semver_compare(&entry->version, &version) > 0))
        text_replace(kept, entry->texts[FIELD_VERSION]);
}

static bool read_entry(Search *search)
{
    bool is_read = read_mapping(search, read_field);
    SCOPED(Entry) entry = TAKE(search->present);
    const char *version = entry.texts[FIELD_VERSION];
    if (!is_read || !version || strlen(version) > VERSION_LIMIT ||
        !semver_parse(&entry.version, version, NULL))
        return is_read;

    if (value_kind(search->versions) == KIND_LIST)
        value_list_push(search->arena, &search->versions, value_text(search->arena, version));
    keep_newer(&search->newest, &entry);
    if (semver_is_wanted(&entry.version, ""))
        keep_newer(&search->newest_stable, &entry);
    entry.fit = fit_of(search, &entry);
    if (entry.fit > search->best.fit ||
        (entry.fit != FIT_NONE && entry.fit == search->best.fit &&
         semver_compare(&entry.version, &search->best.version) > 0)) {
        entry_clear(&search->best);
        search->best = TAKE(entry);
    }
    return true;
}

static Map *describe(Arena *arena, const Entry *entry)
{
    Map *described = map_new(arena);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (entry->texts[i])
            map_put(described, fields[i].answer_key, value_text(arena, entry->texts[i]));
    return described;
}

static bool read_one_of_several(Search *search)
{
    bool is_read = read_mapping(search, read_field);
    SCOPED(Entry) entry = TAKE(search->present);
    const char *version = text_or_empty(entry.texts[FIELD_VERSION]);
    AUTO(char) key = text_format("%s %s", search->chart, version);
    if (member_value(map_get(search->several, search->chart), version).type &&
        !map_find(search->found, span_of(key)))
        map_set(search->found, value_text(search->arena, key).string,
                value_map(describe(search->arena, &entry)));
    return is_read;
}

static bool read_chart(Search *search, const char *name)
{
    search->chart = name;
    if (map_find(search->several, span_of(name)))
        return read_sequence(search, read_one_of_several);
    return text_equal(name, search->name) ? read_sequence(search, read_entry)
                                          : index_reader_skip(search->reader);
}

static bool read_top_member(Search *search, const char *key)
{
    if (!text_equal(key, "entries"))
        return index_reader_skip(search->reader);
    search->has_entries = true;
    return read_mapping(search, read_chart);
}

static bool read_index(Search *search)
{
    IndexReader *reader = search->reader;
    do {
        if (!index_reader_next(reader))
            return false;
    } while (reader->event.type == YAML_STREAM_START_EVENT ||
             reader->event.type == YAML_DOCUMENT_START_EVENT);
    return read_mapping(search, read_top_member) &&
           (search->has_entries ||
            error_set_kind(reader->err, ERROR_INVALID,
                           "it is not a Helm repository's index: it has no entries"));
}

static bool send_answer(Arena *arena, const Search *search, Error *err)
{
    Map *answer = describe(arena, &search->best);
    if (search->several)
        map_put(answer, "several", value_map(search->found));
    if (search->best.fit == FIT_NONE && search->newest)
        map_put(answer, "newest", value_text(arena, search->newest));
    if (search->newest_stable)
        map_put(answer, "newestStable", value_text(arena, search->newest_stable));
    if (value_kind(search->versions) == KIND_LIST)
        map_put(answer, "versions", search->versions);
    return frame_send_json(FRAME_DONE, answer, err);
}

static bool query_is_true(Value query, const char *key)
{
    Value value = member_value(query, key);
    return value_kind(value) == KIND_BOOL && value.boolean;
}

bool search_index(Arena *arena, Span query, Error *err)
{
    Value wanted;
    if (!json_read(arena, query, NUMBERS_EXACT, &wanted, err))
        return false;
    SCOPED(IndexReader) reader = {0};
    index_reader_open(&reader, query_is_true(wanted, "gzip"), err);
    Value several = member_value(wanted, "several");
    Search search = {
        .several = value_kind(several) == KIND_MAP ? several.map : NULL,
        .found = map_new(arena),
        .reader = &reader,
        .name = member_text(wanted, "name"),
        .range = member_text(wanted, "version"),
        .digest = member_text(wanted, "digest"),
        .arena = arena,
        .versions = query_is_true(wanted, "list") ? value_list(arena, &type_list, 0) : VALUE_NIL,
    };
    bool answered = read_index(&search) && send_answer(arena, &search, err);
    entry_clear(&search.best);
    free(search.newest);
    free(search.newest_stable);
    return answered;
}
