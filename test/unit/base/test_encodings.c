#include "unit.h"

#include "keelson/base/base64.h"
#include "keelson/base/digest.h"
#include "keelson/base/gzip.h"
#include "keelson/base/text.h"

TEST(test_base64_round_trips_every_padding)
{
    for (size_t length = 0; length < 200; length++) {
        char bytes[200];
        for (size_t i = 0; i < length; i++)
            bytes[i] = (char)(i * 37);
        SCOPED(Buffer) text = {0};
        SCOPED(Buffer) back = {0};
        base64_encode(&text, bytes, length);
        assert_true(base64_decode(&back, text.data, text.length));
        assert_int_equal(back.length, length);
        assert_memory_equal(back.data, bytes, length);
    }
}

TEST(test_base64_refuses_other_text)
{
    SCOPED(Buffer) out = {0};
    assert_false(base64_decode(&out, "ab!d", 4));
    assert_false(base64_decode(&out, "abc", 3));
    assert_int_equal(out.length, 0);
}

TEST(test_gzip_names_truncation_and_the_limit)
{
    static const char zeroes[300000];
    SCOPED(Buffer) packed = {0};
    SCOPED(Buffer) out = {0};
    SCOPED(Error) err = {0};
    gzip_compress(&packed, zeroes, sizeof zeroes);
    assert_false(gzip_expand(&out, packed.data, packed.length - 5, 1 << 20, &err));
    assert_contains(err.message, "truncated");
    assert_false(gzip_expand(&out, packed.data, packed.length, sizeof zeroes - 1, &err));
    assert_int_equal(err.kind, ERROR_LIMIT);
    assert_true(gzip_expand(&out, packed.data, packed.length, sizeof zeroes, &err));
    assert_int_equal(out.length, sizeof zeroes);
}

TEST(test_digest_is_sha256)
{
    assert_string_equal(digest_of_text("abc").text,
                        "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(test_printable_text_has_no_escapes_or_broken_characters)
{
    AUTO(char) escaped = text_printable("a\x1b[2J\xff\n\xc3\xa9", 100);
    assert_string_equal(escaped, "a\\x1b[2J\\xff\n\xc3\xa9");
    AUTO(char) cut = text_printable("\xc3\xa9\xc3\xa9\xc3\xa9", 3);
    assert_string_equal(cut, "\xc3\xa9\xc3\xa9...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_base64_round_trips_every_padding),
        cmocka_unit_test(test_base64_refuses_other_text),
        cmocka_unit_test(test_gzip_names_truncation_and_the_limit),
        cmocka_unit_test(test_digest_is_sha256),
        cmocka_unit_test(test_printable_text_has_no_escapes_or_broken_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
