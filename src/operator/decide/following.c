#include "following.h"

#include <inttypes.h>

#include "keelson/base/semver.h"
#include "keelson/base/text.h"

static bool admits(const char *range, const Semver *version)
{
    return !*range || semver_is_wanted(version, range);
}

OfferVerdict following_decide(const Offer *offer)
{
    Semver deployed, offered;
    if (!semver_parse(&deployed, text_or_empty(offer->deployed), NULL) ||
        !admits(offer->range, &deployed))
        return OFFER_TAKEN;
    if (!offer->offered)
        return OFFER_BEHIND;
    if (!semver_parse(&offered, offer->offered, NULL))
        return OFFER_TAKEN;
    if (semver_compare(&offered, &deployed) < 0)
        return OFFER_BEHIND;
    return !*offer->range && offered.major > deployed.major ? OFFER_NEWER_MAJOR : OFFER_TAKEN;
}

char *following_major_range(const char *version)
{
    Semver parsed;
    return semver_parse(&parsed, text_or_empty(version), NULL)
               ? text_format("%" PRIu64 ".x", parsed.major)
               : NULL;
}
