#include "keelson/release/release.h"

#include "keelson/base/marks.h"

#define FIRST_DELAY ((Milliseconds)50)
#define LONGEST_DELAY SECONDS(2)

bool release_wait(const Release *release, Patience *patience, const char *awaited, Error *err)
{
    if (!patience->delay)
        *patience = (Patience){clock_now() + release->timeout, FIRST_DELAY};
    Milliseconds left = patience->deadline - clock_now();
    if (left <= 0)
        return error_set(err, "timed out after %gs waiting for %s", (double)release->timeout / 1000,
                         awaited);
    Milliseconds delay = patience->delay < left ? patience->delay : left;
    patience->delay = delay * 3 / 2 < LONGEST_DELAY ? delay * 3 / 2 : LONGEST_DELAY;
    return release->pause(release->argument, awaited, delay, err);
}

bool release_owns(const Release *release, const Json *live)
{
    const Json *annotations = json_at(live, "metadata", "annotations");
    return json_text_is(annotations, release->name, HELM_RELEASE_NAME) &&
           json_text_is(annotations, release->namespace, HELM_RELEASE_NAMESPACE);
}

void release_mark(const Release *release, Json *object)
{
    json_set_text(json_ensure(object, "metadata", "labels"), HELM_MANAGED_BY, "Helm");
    Json *annotations = json_ensure(object, "metadata", "annotations");
    json_set_text(annotations, HELM_RELEASE_NAME, release->name);
    json_set_text(annotations, HELM_RELEASE_NAMESPACE, release->namespace);
}
