/* Passwords and symmetric encryption. */
#include "functions.h"

#include <arpa/inet.h>
#include <crypt.h>
#include <openssl/hmac.h>

#include "codecs.h"
#include "keelson/base/base64.h"
#include "openssl.h"
#include "random.h"

/* What the Master Password algorithm, which derivePassword follows, puts before each input. */
#define DERIVATION_SCOPE "com.lyndir.masterpassword"

enum {
    BCRYPT_COST = 10,
    BCRYPT_LEAST_COST = 4,
    BCRYPT_PASSWORD_LIMIT = 72,
    AES_KEY_SIZE = 32,
    AES_BLOCK = 16,
};

const Type type_uint32 = {.name = "uint32", .kind = KIND_UINT, .kind_name = "uint32"};

/* The last argument is the password; `htpasswd` has a user before it. */
static bool hash_password(Call *call)
{
    Span password = call->args[call->count - 1].string;
    SCOPED(Buffer) result = {0};
    if (call->count == 2) {
        Span user = call->args[0].string;
        bool invalid = memchr(user.data, ':', user.length);
        buffer_append_text(&result, invalid ? "invalid username: " : "");
        span_append(&result, user);
        if (invalid)
            return call_return_buffer(call, &result);
        buffer_append_byte(&result, ':');
    }
    if (password.length > BCRYPT_PASSWORD_LIMIT) {
        buffer_append_text(&result, "failed to encrypt string with bcrypt: "
                                    "bcrypt: password length exceeds 72 bytes");
        return call_return_buffer(call, &result);
    }
    if (strlen(password.data) != password.length)
        return error_set(call->err, "a password cannot hold a NUL");

    char salt[16];
    char setting[CRYPT_GENSALT_OUTPUT_SIZE];
    random_fill(salt, sizeof salt);
    AUTO(char) room = memory_new(sizeof(struct crypt_data));
    const char *hash = NULL;
    if (crypt_gensalt_rn("$2a$", call_may_be_cheap(call) ? BCRYPT_LEAST_COST : BCRYPT_COST, salt,
                         sizeof salt, setting, sizeof setting))
        hash = crypt_rn(password.data, setting, room, sizeof(struct crypt_data));
    if (!hash)
        return error_set(call->err, "this system's libcrypt has no bcrypt");
    /* A stand-in names the usual cost too. */
    buffer_printf(&result, "$2a$%d$%s", BCRYPT_COST, hash + strlen("$2a$NN$"));
    return call_return_buffer(call, &result);
}

static void append_big_endian(Buffer *out, size_t number)
{
    buffer_append(out, &(uint32_t){htonl((uint32_t)number)}, sizeof(uint32_t));
}

static void append_scoped(Buffer *out, Span text)
{
    buffer_append_text(out, DERIVATION_SCOPE);
    append_big_endian(out, text.length);
    span_append(out, text);
}

static const char *const *password_shapes(Span type, size_t *count)
{
    static const struct {
        const char *type;
        const char *shapes[22];
    } types[] = {
        {"maximum", {"anoxxxxxxxxxxxxxxxxx", "axxxxxxxxxxxxxxxxxno"}},
        {"long",
         {"CvcvnoCvcvCvcv", "CvcvCvcvnoCvcv", "CvcvCvcvCvcvno", "CvccnoCvcvCvcv", "CvccCvcvnoCvcv",
          "CvccCvcvCvcvno", "CvcvnoCvccCvcv", "CvcvCvccnoCvcv", "CvcvCvccCvcvno", "CvcvnoCvcvCvcc",
          "CvcvCvcvnoCvcc", "CvcvCvcvCvccno", "CvccnoCvccCvcv", "CvccCvccnoCvcv", "CvccCvccCvcvno",
          "CvcvnoCvccCvcc", "CvcvCvccnoCvcc", "CvcvCvccCvccno", "CvccnoCvcvCvcc", "CvccCvcvnoCvcc",
          "CvccCvcvCvccno"}},
        {"medium", {"CvcnoCvc", "CvcCvcno"}},
        {"short", {"Cvcn"}},
        {"basic", {"aaanaaan", "aannaaan", "aaannaaa"}},
        {"pin", {"nnnn"}},
    };
    for (size_t i = 0; i < LENGTH(types); i++) {
        if (span_is(type, types[i].type)) {
            for (*count = 1; types[i].shapes[*count];)
                ++*count;
            return types[i].shapes;
        }
    }
    return NULL;
}

/* The arguments are a counter, the type of password, the master password, the user and the site. */
static bool derive_password(Call *call)
{
    static const char *const alphabets[0x80] = {
        ['C'] = "BCDFGHJKLMNPQRSTVWXYZ",
        ['v'] = "aeiou",
        ['c'] = "bcdfghjklmnpqrstvwxyz",
        ['a'] = "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        ['n'] = "0123456789",
        ['o'] = "@&%?,=[]_:-+*$#!'^~;()/.",
        ['x'] = "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    };
    size_t count = 0;
    const char *const *shapes = password_shapes(call->args[1].string, &count);
    SCOPED(Buffer) result = {0};
    if (!shapes) {
        buffer_append_text(&result, "cannot find password template ");
        span_append(&result, call->args[1].string);
        return call_return_buffer(call, &result);
    }
    SCOPED(Buffer) salt = {0};
    SCOPED(Buffer) site = {0};
    append_scoped(&salt, call->args[3].string);
    append_scoped(&site, call->args[4].string);
    append_big_endian(&site, call->args[0].natural);
    Span master = call->args[2].string;
    unsigned char key[64];
    unsigned char seed[EVP_MAX_MD_SIZE];
    openssl_require(
        EVP_PBE_scrypt(master.data, master.length, (unsigned char *)salt.data, salt.length, 32768,
                       8, 2, 64 << 20, key, sizeof key) &&
        HMAC(EVP_sha256(), key, sizeof key, (unsigned char *)site.data, site.length, seed, NULL));
    const char *shape = shapes[seed[0] % count];
    for (size_t i = 0; shape[i]; i++) {
        const char *alphabet = alphabets[(unsigned char)shape[i]];
        buffer_append_byte(&result, alphabet[seed[i + 1] % strlen(alphabet)]);
    }
    return call_return_buffer(call, &result);
}

/* AES-256-CBC in place over whole blocks, of which the first is the initialisation vector. The key
 * is the password, cut or padded with zeros. */
static void run_cipher(Buffer *blocks, Span password, bool encrypt)
{
    unsigned char key[AES_KEY_SIZE] = {0};
    memcpy(key, password.data, password.length < sizeof key ? password.length : sizeof key);
    unsigned char *vector = (unsigned char *)blocks->data;
    int length = (int)blocks->length - AES_BLOCK;
    AUTO(EVP_CIPHER_CTX) cipher = EVP_CIPHER_CTX_new();
    openssl_require(
        cipher && EVP_CipherInit_ex(cipher, EVP_aes_256_cbc(), NULL, key, vector, encrypt) &&
        EVP_CIPHER_CTX_set_padding(cipher, false) &&
        EVP_CipherUpdate(cipher, vector + AES_BLOCK, &length, vector + AES_BLOCK, length));
}

static bool encrypt_text(Call *call)
{
    Span plain = call->args[1].string;
    if (!plain.length)
        return call_return(call, call->args[1]);
    SCOPED(Buffer) blocks = {0};
    SCOPED(Buffer) text = {0};
    random_fill(buffer_reserve(&blocks, AES_BLOCK), AES_BLOCK);
    buffer_commit(&blocks, AES_BLOCK);
    span_append(&blocks, plain);
    size_t padding = AES_BLOCK - plain.length % AES_BLOCK;
    span_append_fill(&blocks, (char)padding, padding);
    run_cipher(&blocks, call->args[0].string, true);
    base64_encode(&text, blocks.data, blocks.length);
    return call_check_text(call, text.length) && call_return_buffer(call, &text);
}

static bool decrypt_text(Call *call)
{
    if (!call->args[1].string.length)
        return call_return(call, call->args[1]);
    SCOPED(Buffer) blocks = {0};
    if (!codec_decode_base64(&blocks, call->args[1].string, call->err))
        return false;
    if (blocks.length <= AES_BLOCK || blocks.length % AES_BLOCK)
        return error_set(call->err, "the encrypted text is not whole AES blocks");
    run_cipher(&blocks, call->args[0].string, false);
    size_t padding = (unsigned char)blocks.data[blocks.length - 1];
    if (padding > blocks.length - AES_BLOCK)
        return error_set(call->err, "the password does not fit the encrypted text");
    return call_return_text(
        call, span_slice(span_of_buffer(&blocks), AES_BLOCK, blocks.length - padding));
}

const Function secret_functions[] = {
    {"bcrypt", "s", hash_password, 0},
    {"htpasswd", "ss", hash_password, 0},
    {"derivePassword", "ussss", derive_password, 0},
    {"encryptAES", "ss", encrypt_text, 0},
    {"decryptAES", "ss", decrypt_text, 0},
    {0},
};
