/* The state of a keeper, and how its parts call one another. */
#pragma once

#include "trace.h"

/* What is known of one call across the renders. */
typedef struct Slot {
    Role role;
    struct Slot *twin; /* it gives what that one gives */
    Value value;
    bool is_fixed; /* it no longer varies between renders */
    bool in_data;
    int rank; /* of the match that `value` or `kept` is from */

    /* Of a checked draw. */
    Spans candidates;
    Spans keys;
    uint64_t arguments;       /* that `value` was made for */
    uint64_t blind_arguments; /* they come of draws that are lost, so nothing can be checked */
    bool is_settled;          /* `value` may be in the final render */
    bool shows;               /* its certificate, key or hash is in some object */
    bool key_shows;           /* of a certificate */
    bool is_wanted;           /* it belongs with a certificate that is in data */
    bool cannot_sign;         /* it is a stand-in, or was kept without its key */
    bool must_sign;
    int64_t renew_at;

    /* Of a call that derives its result from draws. */
    Span kept; /* replaces the result, if that is `expected`: nothing kept has gone into it */
    Span expected;
    bool is_forced;    /* whatever the result is */
    bool was_replaced; /* so the draws behind it are not those of the result */
    Span last;         /* its text in the latest render */

    /* For origins.c. */
    VECTOR(struct Slot *) roots;
    bool is_lost;      /* of a root: what was kept did not come of its value */
    size_t head, tail; /* the bytes at either end of its text that do not vary */
    Span lost_at;      /* names a place that had text before, in which this was not found */
} Slot;

typedef enum {
    MODE_PROBE,  /* keys and hashes are stand-ins */
    MODE_VARY,   /* likewise, and what is not fixed is drawn anew */
    MODE_REPLAY, /* the output may be final */
} Mode;

/* A Secret or a ConfigMap. */
typedef struct {
    Map *object;
    Map *identity; /* as KeeperHost.recall takes it */
} Holder;

typedef struct {
    Arena own_arena;
    Keeper *keeper;
    Mode mode;
    Trace trace;
    Rendered rendered;
    VECTOR(Holder) holders;
    Spans others; /* the other objects, as JSON */
} Round;

/* One key of a holder's data. */
typedef struct {
    Span key;
    Span title;
    Span text;
    Span other;   /* in the render with other draws */
    Span earlier; /* in the same encoding; empty if there was none */
} Place;

struct Keeper {
    Arena *arena;
    KeeperHost host;
    Round *current;
    Map *slots;
    VECTOR(Slot *) all_slots;
    Map *origins; /* of the earlier revision, once it has been asked for */
    Value now;
    Spans odd_texts; /* kept texts with signs that YAML or a template may take for its own */
    Spans warnings;
    bool has_opaque_data; /* some data varies in a way that may hide a key */
    bool has_twins;
    bool has_declined; /* a `kept` was not used, so its call may still vary */
    bool must_repeat;  /* an authority turned out to be needed for signing */
};

/* replay.c */

/* Made if it is not there. It follows `twin`. */
Slot *replay_slot(Keeper *keeper, const Step *step);
/* NULL if there is none. It does not follow `twin`. */
Slot *replay_find(const Keeper *keeper, uint64_t id);
/* Makes a text or number draw give `text` from now on. False if it is no number but has to be. */
bool replay_fix(Keeper *keeper, Slot *slot, Span text);
/* A copy of a text from outside that is to be a call's result. */
Span replay_admit(Keeper *keeper, Span text);
Observer replay_observer(Round *round);

/* checked.c and certificates.c: the result of a checked draw in MODE_REPLAY. */
bool checked_settle(Keeper *keeper, Slot *slot, Call *call, uint64_t arguments);
bool certificates_settle(Keeper *keeper, Slot *slot, Call *call, bool is_blind);
bool certificates_key_fits(Span pem, Span type);

/* objects.c */
void objects_sort(Round *round);
/* The holder of another round that stands for the same object, or NULL. */
const Holder *objects_counterpart(const Round *round, const Holder *holder, const Round *other);
/* Sets `*earlier` to a list of what an object was before. */
bool objects_recall(Keeper *keeper, Map *identity, List *earlier, Error *err);
Map *objects_identity(Arena *arena, Map *object);
typedef VECTOR(Place) Places;
/* Those that differ between the two, without `earlier` if there is none. */
bool objects_list_places(Keeper *keeper, const Holder *holder, const Holder *other, Places *places,
                         Error *err);
/* Whether the objects have the same fields and items, whatever their texts. */
bool objects_have_same_shape(const Spans *a, const Spans *b);

bool objects_differ_only_in_digests(const Round *a, const Round *b);

/* spots.c: finds the calls whose results are in the place, and gives them what was there before. */
void spots_match(Keeper *keeper, const Place *place);

/* keys.c: the same for keys, certificates and hashes, which are found by their form. */
void keys_match(Keeper *keeper, const Place *place);
/* After all places: looks for them in the other objects. */
bool keys_match_elsewhere(Keeper *keeper, Error *err);

/* origins.c: the draws that reach data only through something that cannot be undone. */
bool origins_restore(Keeper *keeper, Error *err);
Map *origins_list(Keeper *keeper);

/* twins.c: pairs each run of a template that is only hashed with the run that made an object. */
void twins_pair(Keeper *keeper);
