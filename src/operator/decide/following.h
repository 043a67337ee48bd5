/* Which of a repository's versions a deployed release follows: with no range it keeps to its major,
 * and it never goes down unless the range says so. */
#pragma once

typedef struct {
    const char *range;    /* spec.chart.repository.version; "" if there is none */
    const char *deployed; /* NULL if no version of this chart is deployed */
    /* The highest version that the repository has in range: NULL if it has none, and "" if it did
     * not say. */
    const char *offered;
} Offer;

typedef enum {
    OFFER_TAKEN,
    OFFER_NEWER_MAJOR, /* ask again, within the deployed major */
    OFFER_BEHIND,      /* the range admits what is deployed, and the repository has lost it */
} OfferVerdict;

OfferVerdict following_decide(const Offer *offer);
/* The range of a version's major, such as "1.x"; NULL if it is no version. */
char *following_major_range(const char *version);
