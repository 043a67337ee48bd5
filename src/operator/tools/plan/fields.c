/* The fields that a step changes, with the secrets on either side hidden. */
#include "decide/shown.h"
#include "keelson/object/difference.h"
#include "keelson/object/marks.h"
#include "pass/records.h"
#include "pass/secrets.h"
#include "planner.h"

static void add_paths(Json *paths, const Json *more)
{
    JSON_EACH (path, more)
        json_append(paths, json_copy(path));
}

/* One that is adopted or taken back was made by something that is not in the history. */
static bool is_of_history(const PlanPass *pass, const Json *live)
{
    return release_owns(&pass->r->target.release, live) &&
           !json_at(live, "metadata", "annotations", ANNOTATION_RETAINED);
}

Json *plan_describe_fields(const PlanPass *pass, const Json *live, const Json *result)
{
    AUTO(char) key =
        text_format("%s/%s", json_text(live, "kind"), json_text(live, "metadata", "name"));
    Secrecy after = {.texts = &pass->r->reporter.secrets,
                     .places = json_at(pass->secret_places, key),
                     .is_unknown = !pass->secret_places,
                     .is_secret = object_is(live, "", "Secret")};
    /* A field that gets a secret is likely to have held the one before it. */
    AUTO(Json) either = json_array();
    add_paths(either, after.places);
    add_paths(either, json_at(pass->earlier_secret_places, key));
    Secrecy before = after;
    before.places = either;
    before.is_unknown = !pass->earlier_secret_places || !is_of_history(pass, live);

    AUTO(Json) old = json_copy(live);
    AUTO(Json) new = json_copy(result ? result : live);
    difference_drop_bookkeeping(old);
    difference_drop_bookkeeping(new);
    return shown_fields(&before, old, &after, new);
}

/* The live objects may be of any revision in the history. */
bool plan_find_secret_places(PlanPass *pass, const Record *planned, Error *err)
{
    Ledger *ledger = &pass->r->ledger;
    const RecordHead *head = record_heads_latest(&ledger->records);
    pass->secret_places = json_copy(secrets_places(planned));
    if (!head || !history_find(ledger->history, head->revision))
        return true;
    AUTO(Json) earlier = json_object();
    VECTOR_EACH (entry, ledger->history) {
        AUTO(Record) record = NULL;
        if (entry_is_own(entry) && !records_load(ledger, entry, &record, err))
            return false;
        if (!record || !secrets_places(record))
            return true;
        JSON_EACH (paths, secrets_places(record))
            add_paths(json_ensure_array(earlier, json_key(paths)), paths);
    }
    pass->earlier_secret_places = TAKE(earlier);
    return true;
}
