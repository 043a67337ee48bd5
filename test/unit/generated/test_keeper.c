#include "keelson/generated/keeper.h"

#include "keelson/base/arena_vector.h"
#include "keelson/value/json.h"
#include "keelson/value/yaml.h"
#include "unit.h"

/* A release of one Secret. Its template gives the lines below `stringData`. */
typedef struct {
    Arena arena;
    const char *lines;
    Value secret; /* as it was last rendered */
    Value origins;
    int renders;
    bool fails_to_recall;
    Kept kept;
    Error failure;
} Release;

static void release_clear(Release *release)
{
    arena_clear(&release->arena);
    error_clear(&release->failure);
}
DEFINE_SCOPED(Release, release_clear)

static bool render(void *context, Arena *arena, const Observer *observer, Rendered *rendered,
                   Error *err)
{
    Release *release = context;
    release->renders++;
    AUTO(char) text = text_format(
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  %s\n", release->lines);
    AUTO(Engine) engine = engine_new(arena, &(EngineOptions){.observer = observer});
    SCOPED(Buffer) yaml = {0};
    SCOPED(Buffer) json = {0};
    Value object;
    if (!engine_parse(engine, "s", value_text(arena, text).string, err) ||
        !engine_render(engine, "s", VALUE_NIL, &yaml, err) ||
        !yaml_read(arena, span_of_buffer(&yaml), NUMBERS_EXACT, &object, err) ||
        !json_encode(&json, object, 0, err))
        return false;
    *rendered = (Rendered){.notes = span_of(""), .result = release};
    ARENA_PUSH(arena, &rendered->objects, value_string(arena, span_of_buffer(&json)).string);
    return true;
}

static bool recall(void *context, Map *question __attribute__((unused)), Value *answer, Error *err)
{
    Release *release = context;
    Value objects = value_list(&release->arena, &type_list, 0);
    value_list_push(&release->arena, &objects, release->secret);
    *answer = value_map(map_new(&release->arena));
    map_put(answer->map, "objects", objects);
    map_put(answer->map, "origins", release->origins);
    return !release->fails_to_recall || error_set(err, "no answer");
}

static bool try_deploy(Release *release, const char *lines)
{
    release->lines = lines;
    release->renders = 0;
    KeeperHost host = {.render = render, .recall = recall, .context = release};
    AUTO(Keeper) keeper = keeper_new(&release->arena, &host);
    if (!keeper_run(keeper, &release->kept, &release->failure))
        return false;
    Span json = value_string(&release->arena, release->kept.rendered.objects.items[0]).string;
    release->origins = value_map(release->kept.origins);
    return json_read(&release->arena, json, NUMBERS_EXACT, &release->secret, &release->failure);
}

static Value deploy(Release *release, const char *lines)
{
    if (!try_deploy(release, lines))
        fail_msg("%s: %s", lines, release->failure.message);
    return map_get(release->secret.map, "stringData");
}

static const char *at(Value data, const char *key)
{
    return map_get(data.map, key).string.data;
}

static const char *const kinds[] = {
    "a: x{{ randAlphaNum 16 }}",
    "a: {{ randAscii 40 | quote }}",
    "a: {{ randBytes 32 | quote }}",
    "a: {{ uuidv4 }}",
    "a: {{ uuidv4 | replace \"-\" \"\" | upper | quote }}",
    "a: '{{ randInt 0 3 }} {{ add 1000 (randInt 0 5000) }} {{ randNumeric 2 }}'",
    "a: {{ shuffle \"abcdefghij\" }}",
    "a: {{ printf \"%s_%s\" (randAlpha 1) (randAscii 12) | shuffle | quote }}",
    "a: {{ printf \"u:%s\" (randAlpha 9) | b64enc | b64enc }}",
    "a: {{ randAlphaNum 32 | sha256sum | trunc 20 | quote }}",
    "a: {{ randAlphaNum 32 | b64enc | trunc 20 | quote }}",
    "a: {{ dict \"n\" 1 \"p\" (randAscii 30) \"q\" (randAscii 30) | toJson | quote }}",
    ("{{ $r := \"\" }}{{ range until 32 }}{{ $r = printf \"%s%x\" $r (mod (randNumeric 4 | atoi) "
     "16) }}"
     "{{ end }}a: {{ quote $r }}"),
    "{{ $w := randAlpha 12 }}a: {{ $w }}\n  b: {{ sha256sum $w | quote }}\n  c: {{ bcrypt $w }}",
    "{{ $w := randAlpha 12 | upper }}a: {{ $w }}\n  b: {{ htpasswd \"u\" $w }}",
    "a: {{ htpasswd \"u\" (randAlpha 12) | replace \"$2a$\" \"$2y$\" }}",
    "a: {{ encryptAES \"key\" \"text\" | quote }}",
    "{{ $k := randAlpha 32 }}a: {{ $k }}\n  b: {{ encryptAES $k (randAlpha 9) | quote }}",
    "a: {{ genPrivateKey \"ecdsa\" | quote }}\n  b: {{ genPrivateKey \"ed25519\" | b64enc }}",
    ("{{ $ca := genCA \"ca\" 9 }}{{ $c := genSignedCert \"c\" nil (list \"c\") 9 $ca }}"
     "a: {{ dict \"ca\" $ca.Cert \"c\" $c.Cert \"k\" $c.Key | toYaml | quote }}"),
    ("{{ $c := genCAWithKey \"ca\" 9 (genPrivateKey \"ecdsa\") }}a: {{ print $c.Cert $c.Key | "
     "quote "
     "}}"),
};

TEST(test_each_kind_of_value_is_kept_with_or_without_a_record)
{
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        SCOPED(Release) release = {0};
        Value first = deploy(&release, kinds[i]);
        assert_int_equal(release.kept.holders.list.count, 1);
        if (!value_equal(first, deploy(&release, kinds[i])))
            fail_msg("an upgrade changed %s", kinds[i]);
        release.origins = VALUE_NIL;
        for (int round = 0; round < 2; round++)
            if (!value_equal(first, deploy(&release, kinds[i])))
                fail_msg("a takeover changed %s", kinds[i]);
        assert_int_equal(release.kept.warnings.count, 0);
    }
}

TEST(test_a_chart_that_draws_nothing_is_rendered_once)
{
    SCOPED(Release) release = {.fails_to_recall = true};
    deploy(&release, "a: {{ now | date \"2006\" | quote }}");
    assert_int_equal(release.renders, 1);
}

TEST(test_a_value_is_matched_by_its_place_and_not_by_the_order_of_calls)
{
    SCOPED(Release) release = {0};
    Value first = deploy(&release, "a: {{ randAlpha 9 }}");
    Value second = deploy(&release, "new: {{ randAlpha 9 }}\n  a: {{ randAlpha 30 }}");
    assert_string_equal(at(first, "a"), at(second, "a"));
    assert_string_not_equal(at(first, "a"), at(second, "new"));
}

TEST(test_what_follows_from_a_draw_that_shows_only_in_capitals_stays_too)
{
    SCOPED(Release) release = {0};
    const char *lines = "{{ $w := randAlpha 16 }}a: {{ upper $w }}\nnote: x{{ sha256sum $w }}";
    deploy(&release, lines);
    Value first = release.secret;
    deploy(&release, lines);
    assert_true(value_equal(first, release.secret));
}

TEST(test_a_value_outside_the_data_is_made_anew)
{
    SCOPED(Release) release = {0};
    const char *lines = "a: {{ randAlpha 16 }}\nnote: {{ randAlpha 16 }}";
    deploy(&release, lines);
    Value first = release.secret;
    deploy(&release, lines);
    assert_string_not_equal(at(first, "note"), at(release.secret, "note"));
}

TEST(test_settings_around_and_inside_a_derived_value_win)
{
    SCOPED(Release) release = {0};
    Value first = deploy(&release, "a: {{ print \"db-\" (randAlpha 12) | upper }}\n"
                                   "  b: x{{ print \"one\" (randAlpha 12) | sha256sum }}\n"
                                   "  c: {{ bcrypt \"one\" }}");
    Value second = deploy(&release, "a: {{ print \"app-\" (randAlpha 12) | upper }}\n"
                                    "  b: x{{ print \"two\" (randAlpha 12) | sha256sum }}\n"
                                    "  c: {{ bcrypt \"two\" }}");
    assert_string_equal(at(first, "a") + strlen("DB-"), at(second, "a") + strlen("APP-"));
    assert_string_not_equal(at(first, "b"), at(second, "b"));
    assert_string_not_equal(at(first, "c"), at(second, "c"));
}

#define SIGNED(name, more)                                                                     \
    "{{ $ca := genCA \"ca\" 9 }}{{ $c := genSignedCert \"c\" nil (list \"" name "\") 9 $ca }}" \
    "ca: {{ quote $ca.Cert }}\n  crt: {{ quote $c.Cert }}\n  key: {{ quote $c.Key }}" more

TEST(test_new_names_make_a_new_certificate_and_a_new_authority_only_if_its_key_is_lost)
{
    SCOPED(Release) release = {0};
    Value first = deploy(&release, SIGNED("a", ""));
    assert_true(release.kept.renew_at > 0);
    Value second = deploy(&release, SIGNED("b", "\n  cakey: {{ quote $ca.Key }}"));
    assert_string_not_equal(at(first, "ca"), at(second, "ca"));
    Value third = deploy(&release, SIGNED("c", "\n  cakey: {{ quote $ca.Key }}"));
    assert_string_equal(at(second, "ca"), at(third, "ca"));
    assert_string_not_equal(at(second, "crt"), at(third, "crt"));
    Value fourth = deploy(&release, SIGNED("d", ""));
    assert_string_not_equal(at(third, "ca"), at(fourth, "ca"));
    assert_true(value_equal(fourth, deploy(&release, SIGNED("d", ""))));
}

TEST(test_a_certificate_that_is_due_at_once_asks_for_no_renewal)
{
    SCOPED(Release) release = {0};
    deploy(&release, "a: {{ (genCA \"ca\" 0).Cert | quote }}");
    assert_int_equal(release.kept.renew_at, 0);
}

TEST(test_a_failed_read_makes_no_new_value)
{
    SCOPED(Release) release = {.fails_to_recall = true};
    assert_false(try_deploy(&release, "a: {{ randAlpha 9 }}"));
}

TEST(test_a_kept_value_adds_no_fields_and_runs_no_template)
{
    SCOPED(Release) release = {0};
    deploy(&release, "a: \"x\\nmore: 1\"");
    assert_false(try_deploy(&release, "a: {{ randAlpha 9 }}"));
    assert_contains(release.failure.message, "structure");
    deploy(&release, "a: '{{ `{{ 1 }}` }}'");
    assert_false(try_deploy(&release, "a: {{ $w := randAlpha 9 }}{{ tpl $w . | quote }}"));
    assert_contains(release.failure.message, "as a template");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_value_is_kept_with_or_without_a_record),
        cmocka_unit_test(test_a_chart_that_draws_nothing_is_rendered_once),
        cmocka_unit_test(test_a_value_is_matched_by_its_place_and_not_by_the_order_of_calls),
        cmocka_unit_test(test_what_follows_from_a_draw_that_shows_only_in_capitals_stays_too),
        cmocka_unit_test(test_a_value_outside_the_data_is_made_anew),
        cmocka_unit_test(test_settings_around_and_inside_a_derived_value_win),
        cmocka_unit_test(
            test_new_names_make_a_new_certificate_and_a_new_authority_only_if_its_key_is_lost),
        cmocka_unit_test(test_a_certificate_that_is_due_at_once_asks_for_no_renewal),
        cmocka_unit_test(test_a_failed_read_makes_no_new_value),
        cmocka_unit_test(test_a_kept_value_adds_no_fields_and_runs_no_template),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
