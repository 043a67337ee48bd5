/* X.509 certificates, with the extensions that Go gives Sprig's. */
#include "functions.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <time.h>

#include "codecs.h"
#include "keys.h"

enum {
    KEY_BITS = 2048,
    SERIAL_BITS = 128,
};

DEFINE_AUTO(GENERAL_NAMES, GENERAL_NAMES_free)
DEFINE_AUTO(X509_EXTENSION, X509_EXTENSION_free)

static const Field certificate_fields[] = {{.name = "Cert"}, {.name = "Key"}, {0}};

const Type type_certificate = {
    .name = "sprig.certificate", .kind = KIND_STRUCT, .fields = certificate_fields};

typedef struct {
    X509 *certificate;
    EVP_PKEY *key;
} Identity;

static void identity_clear(Identity *identity)
{
    X509_free(identity->certificate);
    EVP_PKEY_free(identity->key);
}
DEFINE_SCOPED(Identity, identity_clear)

static bool identity_read(Identity *identity, const Value pair[static 2], Error *err)
{
    AUTO(BIO) source = pem_open(pair[0].string);
    identity->certificate = PEM_read_bio_X509(source, NULL, pem_no_password, NULL);
    if (!identity->certificate)
        return error_set(err, "unable to decode certificate");
    identity->key = key_read(pair[1].string, err);
    return identity->key;
}

static bool return_pair(Call *call, const Value pair[static 2])
{
    return call_return(call, value_object(call->arena, &type_certificate, pair, NULL));
}

static bool build_custom(Call *call)
{
    Value pair[2];
    for (size_t i = 0; i < LENGTH(pair); i++) {
        SCOPED(Buffer) pem = {0};
        if (!codec_decode_base64(&pem, call->args[i].string, NULL))
            return error_set(call->err, "unable to decode base64 %s",
                             i ? "private key" : "certificate");
        pair[i] = value_string(call->arena, span_of_buffer(&pem));
    }
    SCOPED(Identity) identity = {0};
    return identity_read(&identity, pair, call->err) && return_pair(call, pair);
}

static bool is_made_of(Span text, const char *signs)
{
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (byte <= 0 || (signs && !isalnum(byte) && !strchr(signs, byte)))
            return false;
    }
    return true;
}

/* With an explicit string type OpenSSL takes a name of any length, as Go does. */
static bool set_subject(X509 *certificate, Span name, Error *err)
{
    int type = is_made_of(name, " '()+,-./:=?") ? V_ASN1_PRINTABLESTRING : V_ASN1_UTF8STRING;
    return !name.length ||
           X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, type,
                                      (const unsigned char *)name.data, (int)name.length, -1, 0) ||
           error_set(err, "the common name is not valid UTF-8");
}

/* The days count in nanoseconds that wrap around, as a Go duration's do. */
static void set_serial_and_validity(X509 *certificate, uint64_t days)
{
    time_t now = time(NULL);
    time_t end = now + (int64_t)(days * 86400000000000) / 1000000000;
    AUTO(BIGNUM) serial = BN_new();
    openssl_require(serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ANY, BN_RAND_BOTTOM_ANY) &&
                    BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate)) &&
                    ASN1_TIME_set(X509_getm_notBefore(certificate), now) &&
                    ASN1_TIME_set(X509_getm_notAfter(certificate), end));
}

static void add_extension(X509 *certificate, X509 *issuer, int id, const char *value)
{
    X509V3_CTX context;
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    AUTO(X509_EXTENSION) extension = X509V3_EXT_conf_nid(NULL, &context, id, value);
    openssl_require(extension && X509_add_ext(certificate, extension, -1));
}

static bool parse_address(Span *text, struct in6_addr *room)
{
    const char *bytes = (const char *)room->s6_addr;
    if (inet_pton(AF_INET, text->data, room) == 1)
        *text = (Span){bytes, 4};
    else if (inet_pton(AF_INET6, text->data, room) == 1)
        *text = IN6_IS_ADDR_V4MAPPED(room) ? (Span){bytes + 12, 4} : (Span){bytes, 16};
    else
        return false;
    return true;
}

/* `type` is GEN_DNS or GEN_IPADD. */
static bool add_names(GENERAL_NAMES *names, List list, int type, Error *err)
{
    for (size_t i = 0; i < list.count; i++) {
        Span text = list.items[i].string;
        struct in6_addr address;
        if (list.items[i].type != &type_string || !is_made_of(text, NULL) ||
            (type == GEN_IPADD && !parse_address(&text, &address)))
            return error_set(err, "item %zu is not %s", i + 1,
                             type == GEN_DNS ? "a DNS name in ASCII" : "an IP address");
        GENERAL_NAME *name = GENERAL_NAME_new();
        ASN1_STRING *value =
            ASN1_STRING_type_new(type == GEN_DNS ? V_ASN1_IA5STRING : V_ASN1_OCTET_STRING);
        openssl_require(name && value && ASN1_STRING_set(value, text.data, (int)text.length) &&
                        sk_GENERAL_NAME_push(names, name));
        GENERAL_NAME_set0_value(name, type, value);
    }
    return true;
}

/* They are critical in a certificate without a subject. */
static bool add_alternative_names(X509 *certificate, const Call *call)
{
    AUTO(GENERAL_NAMES) names = GENERAL_NAMES_new();
    openssl_require(names);
    if (!add_names(names, call->args[2].list, GEN_DNS, call->err) ||
        !add_names(names, call->args[1].list, GEN_IPADD, call->err))
        return false;
    openssl_require(sk_GENERAL_NAME_num(names) == 0 ||
                    X509_add1_ext_i2d(certificate, NID_subject_alt_name, names,
                                      !call->args[0].string.length, X509V3_ADD_DEFAULT) == 1);
    return true;
}

static void add_usage(X509 *certificate, X509 *issuer, bool is_authority)
{
    add_extension(certificate, issuer, NID_key_usage,
                  is_authority ? "critical,digitalSignature,keyEncipherment,keyCertSign"
                               : "critical,digitalSignature,keyEncipherment");
    add_extension(certificate, issuer, NID_ext_key_usage, "serverAuth,clientAuth");
    add_extension(certificate, issuer, NID_basic_constraints,
                  is_authority ? "critical,CA:TRUE" : "critical,CA:FALSE");
    if (is_authority)
        add_extension(certificate, issuer, NID_subject_key_identifier, "hash");
    else if (X509_NAME_cmp(X509_get_subject_name(certificate), X509_get_subject_name(issuer)) &&
             X509_get0_subject_key_id(issuer))
        add_extension(certificate, issuer, NID_authority_key_identifier, "keyid");
}

static bool sign(X509 *certificate, const Identity *signer, Error *err)
{
    const EVP_MD *digest = EVP_PKEY_is_a(signer->key, "ED25519") ? NULL : EVP_sha256();
    if (EVP_PKEY_is_a(signer->key, "EC") && EVP_PKEY_get_bits(signer->key) > 256)
        digest = EVP_PKEY_get_bits(signer->key) > 384 ? EVP_sha512() : EVP_sha384();
    return (!EVP_PKEY_is_a(signer->key, "DSA") &&
            X509_set_issuer_name(certificate, X509_get_subject_name(signer->certificate)) &&
            X509_sign(certificate, signer->key, digest)) ||
           error_set(err, "error creating certificate: the name or the key cannot be used");
}

static EVP_PKEY *choose_key(const Call *call)
{
    Value last = call->args[call->count - 1];
    if (last.type == &type_string)
        return key_read(last.string, call->err);
    if (call->key.length)
        return key_read(call->key, call->err);
    return call_may_be_cheap(call) ? key_generate_ecdsa() : key_generate_rsa(KEY_BITS);
}

/* The parameters say what is made: a name; addresses and DNS names, unless it is an authority; the
 * days; the authority that signs, if any; the key to use, if any. */
static bool generate(Call *call)
{
    const char *parameters = call->function->parameters;
    bool is_authority = !strchr(parameters, 'L');
    const char *authority_at = strchr(parameters, 'c');

    SCOPED(Identity) authority = {0};
    if (authority_at &&
        !identity_read(&authority, call->args[authority_at - parameters].object.fields, call->err))
        return false;
    SCOPED(Identity) made = {X509_new(), choose_key(call)};
    if (!made.key)
        return false;
    X509 *certificate = made.certificate;
    const Identity *signer = authority_at ? &authority : &made;
    openssl_require(certificate && X509_set_version(certificate, X509_VERSION_3) &&
                    X509_set_pubkey(certificate, made.key));
    set_serial_and_validity(certificate, call->args[is_authority ? 1 : 3].natural);
    if (!set_subject(certificate, call->args[0].string, call->err))
        return false;
    add_usage(certificate, signer->certificate, is_authority);
    if (!is_authority && !add_alternative_names(certificate, call))
        return false;
    if (!call->stands_in && !X509_check_private_key(signer->certificate, signer->key))
        return error_set(call->err, "the authority's key does not match its certificate");
    if (!sign(certificate, signer, call->err))
        return false;

    AUTO(BIO) memory = BIO_new(BIO_s_mem());
    openssl_require(memory && PEM_write_bio_X509(memory, certificate));
    return return_pair(
        call, (Value[]){pem_written(call->arena, memory), key_write(call->arena, made.key)});
}

const Function certificate_functions[] = {
    {"buildCustomCert", "ss", build_custom, 0},
    {"genCA", "si", generate, 0},
    {"genCAWithKey", "sis", generate, 0},
    {"genSelfSignedCert", "sLLi", generate, 0},
    {"genSelfSignedCertWithKey", "sLLis", generate, 0},
    {"genSignedCert", "sLLic", generate, 0},
    {"genSignedCertWithKey", "sLLics", generate, 0},
    {0},
};
