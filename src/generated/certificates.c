/* Whether an earlier certificate will do for a call. It is compared with a stand-in that the call
 * has just made, which has the names and the issuer that are wanted. */
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <time.h>

#include "state.h"

DEFINE_AUTO(BIO, BIO_free)
DEFINE_AUTO(EVP_PKEY, EVP_PKEY_free)
DEFINE_AUTO(GENERAL_NAMES, GENERAL_NAMES_free)
DEFINE_AUTO(X509, X509_free)

static X509 *read_certificate(Span pem)
{
    AUTO(BIO) source = BIO_new_mem_buf(pem.data, (int)pem.length);
    return source ? PEM_read_bio_X509(source, NULL, NULL, "") : NULL;
}

static EVP_PKEY *read_key(Span pem)
{
    AUTO(BIO) source = BIO_new_mem_buf(pem.data, (int)pem.length);
    return source ? PEM_read_bio_PrivateKey(source, NULL, NULL, "") : NULL;
}

bool certificates_key_fits(Span pem, Span type)
{
    static const char *const types[][2] = {
        {"", "RSA"}, {"rsa", "RSA"}, {"dsa", "DSA"}, {"ecdsa", "EC"}, {"ed25519", "ED25519"}};
    AUTO(EVP_PKEY) key = read_key(pem);
    for (size_t i = 0; key && i < LENGTH(types); i++)
        if (span_is(type, types[i][0]))
            return EVP_PKEY_is_a(key, types[i][1]);
    return false;
}

static int64_t seconds_of(const ASN1_TIME *time)
{
    struct tm parts = {0};
    return ASN1_TIME_to_tm(time, &parts) ? timegm(&parts) : 0;
}

/* The start of the last third of its life. */
static int64_t renewal_of(const X509 *certificate)
{
    int64_t start = seconds_of(X509_get0_notBefore(certificate));
    int64_t end = seconds_of(X509_get0_notAfter(certificate));
    return end - (end - start) / 3;
}

static bool has_names_of(const X509 *certificate, const X509 *other)
{
    AUTO(GENERAL_NAMES) own = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    AUTO(GENERAL_NAMES) wanted = X509_get_ext_d2i(other, NID_subject_alt_name, NULL, NULL);
    for (int i = 0; i < sk_GENERAL_NAME_num(wanted); i++) {
        bool has = false;
        for (int j = 0; j < sk_GENERAL_NAME_num(own) && !has; j++)
            has =
                !GENERAL_NAME_cmp(sk_GENERAL_NAME_value(wanted, i), sk_GENERAL_NAME_value(own, j));
        if (!has)
            return false;
    }
    return true;
}

/* `signer` is NULL where only the issuer's name can be checked. */
static bool will_do(X509 *earlier, X509 *wanted, const X509 *signer)
{
    if (X509_NAME_cmp(X509_get_subject_name(earlier), X509_get_subject_name(wanted)) ||
        X509_NAME_cmp(X509_get_issuer_name(earlier), X509_get_issuer_name(wanted)))
        return false;
    if (!has_names_of(earlier, wanted) || !has_names_of(wanted, earlier))
        return false;
    if ((X509_get_extension_flags(earlier) ^ X509_get_extension_flags(wanted)) & EXFLAG_CA)
        return false;
    return time(NULL) < renewal_of(earlier) &&
           (!signer || X509_verify(earlier, X509_get0_pubkey(signer)) == 1);
}

static bool is_key_of(Span pem, const X509 *certificate)
{
    AUTO(EVP_PKEY) key = read_key(pem);
    return key && X509_check_private_key(certificate, key);
}

static Span authority_of(const Call *call)
{
    const char *parameters = call->function->parameters;
    const char *at = strchr(parameters, 'c');
    return at ? call->args[at - parameters].object.fields[0].string : span_of("");
}

/* NULL if no draw made it. */
static Slot *find_authority(const Keeper *keeper, Span pem)
{
    VECTOR_EACH (slot, &keeper->all_slots)
        if ((*slot)->role == ROLE_CERTIFICATE && (*slot)->value.type &&
            span_equal((*slot)->value.object.fields[0].string, pem))
            return *slot;
    return NULL;
}

/* Sets `pair[1]` to the certificate's key, if that is to be had. */
static bool find_key(const Slot *slot, const Call *call, const X509 *earlier, Value pair[static 2])
{
    if (call->args[call->count - 1].type == &type_string)
        return is_key_of(pair[1].string, earlier);
    VECTOR_EACH (key, &slot->keys) {
        if (is_key_of(*key, earlier)) {
            pair[1] = value_string_borrowed(*key);
            return true;
        }
    }
    return false;
}

/* Puts an earlier certificate in place of the stand-in that is the call's result. */
static bool keep(Slot *slot, Call *call, const Slot *authority, bool is_blind)
{
    Value *pair = call->result.object.fields;
    AUTO(X509) wanted = read_certificate(pair[0].string);
    AUTO(X509) signer =
        !authority || authority->shows ? read_certificate(authority_of(call)) : NULL;
    bool is_key_given = call->args[call->count - 1].type == &type_string;
    bool needs_key = slot->key_shows || slot->must_sign || (is_key_given && !is_blind);
    VECTOR_EACH (candidate, &slot->candidates) {
        AUTO(X509) earlier = read_certificate(*candidate);
        if (!wanted || !earlier || !will_do(earlier, wanted, signer))
            continue;
        slot->cannot_sign = !find_key(slot, call, earlier, pair);
        if (slot->cannot_sign && needs_key)
            continue;
        /* The first stand-in's key, so that what was derived from it is as expected. */
        if (slot->cannot_sign && slot->value.type)
            pair[1] = slot->value.object.fields[1];
        pair[0] = value_string_borrowed(*candidate);
        slot->renew_at = renewal_of(earlier);
        return true;
    }
    return false;
}

static bool make_anew(Slot *slot, Call *call)
{
    call->stands_in = false;
    if (!call->function->body(call))
        return false;
    AUTO(X509) made = read_certificate(call->result.object.fields[0].string);
    slot->cannot_sign = false;
    slot->renew_at = made && slot->shows && slot->is_fixed ? renewal_of(made) : 0;
    return true;
}

bool certificates_settle(Keeper *keeper, Slot *slot, Call *call, bool is_blind)
{
    Slot *authority = find_authority(keeper, authority_of(call));
    call->stands_in = true;
    if (!call->function->body(call))
        return false;
    bool is_kept = keep(slot, call, authority, is_blind);
    ERR_clear_error();
    if (is_kept)
        return true;

    slot->cannot_sign = true;
    slot->renew_at = 0;
    if (!slot->shows && !slot->key_shows && !slot->must_sign && !keeper->has_opaque_data)
        return true;
    if (authority && authority->cannot_sign && (slot->shows || !authority->is_fixed)) {
        authority->must_sign = keeper->must_repeat = true;
        authority->is_settled = slot->is_settled = false;
        return true;
    }
    if (!slot->shows && slot->keys.count && certificates_key_fits(slot->keys.items[0], span_of("")))
        call->key = slot->keys.items[0];
    return authority && authority->cannot_sign ? call->function->body(call) : make_anew(slot, call);
}
