#include "home.h"

Home home_make(Operator *shared, Json *resource, const Spec *spec)
{
    return (Home){
        .shared = shared,
        .resource = resource,
        .spec = spec,
        .kube = operator_identity(shared, spec),
        .own_kube = kube_as(shared->home.kube, NULL, NULL),
    };
}

void home_clear(Home *home)
{
    json_free(home->resource);
    kube_free(home->kube);
    kube_free(home->own_kube);
}

int home_generation(const Home *home)
{
    return (int)json_integer(home->resource, "metadata", "generation");
}

char *home_path(const Home *home)
{
    return kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, home->spec->namespace, home->spec->name);
}

char *home_occasion(const Home *home, int revision)
{
    return text_format("%s/%d", json_text(home->resource, "metadata", "uid"), revision);
}
