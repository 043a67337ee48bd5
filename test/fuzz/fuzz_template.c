/* Parses and renders the input as a template, with limits low enough to keep the fuzzer quick. */
#include "keelson/template/engine.h"
#include "keelson/value/yaml.h"

static const char values[] = "Values: {s: héllo wörld, n: 3, f: -2.5, b: true, z: null,"
                             " l: [b, 1, null, [a]], m: {k: v, m: {x: []}}}";

/* These are slow by design. */
static const char *const costly[] = {"genCA",  "genSelf",  "genSigned",     "genPrivateKey",
                                     "bcrypt", "htpasswd", "derivePassword"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Span text = {(const char *)data, size};
    for (size_t i = 0; i < LENGTH(costly); i++) {
        if (span_find(text, span_of(costly[i])) != SPAN_NOT_FOUND)
            return 0;
    }
    SCOPED(Arena) arena = {0};
    SCOPED(Buffer) out = {0};
    SCOPED(Error) err = {0};
    AUTO(Engine) engine =
        engine_new(&arena, &(EngineOptions){.step_limit = 2000, .memory_limit = 1 << 20});
    Value dot;
    if (!yaml_read(&arena, span_of(values), NUMBERS_AS_FLOAT, &dot, NULL))
        abort();
    bool done =
        engine_parse(engine, "fuzz", text, &err) && engine_render(engine, "fuzz", dot, &out, &err);
    if (done == (err.message != NULL))
        abort();
    return 0;
}
