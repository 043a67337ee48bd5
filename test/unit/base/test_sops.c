#include <string.h>

#include "keelson/base/memory.h"
#include "keelson/base/sops.h"
#include "unit.h"

TEST(test_ciphertext_is_told_from_what_only_looks_like_it)
{
    static const struct {
        const char *text;
        bool is_ciphertext;
    } cases[] = {
        {"ENC[AES256_GCM,data:c2U=,iv:aXY=,tag:dGFn,type:str]", true},
        {"a: ENC[AES256_GCM\nb: ENC[AES256_GCM,data:+/,iv:aXY=,tag:dGFn,type:int]\n", true},
        {"#ENC[AES256_GCM,data:c2U=,iv:aXY=,tag:dGFn,type:comment]", false},
        {"ENC[AES256_GCM,data:...]", false},
        {"ENC[AES256_GCM,data:c2U=,iv:", false},
        {"ENC[PKCS7,c2U=]", false},
        {"", false},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_int_equal(sops_has_ciphertext(cases[i].text, strlen(cases[i].text)),
                         cases[i].is_ciphertext);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ciphertext_is_told_from_what_only_looks_like_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
