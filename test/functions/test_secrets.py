"""Functions whose results are random: they are checked by OpenSSL and libcrypt, or by Helm."""

import base64
import ctypes
import math
import re
import subprocess
import uuid

import pytest
from oracle import action, literal

CERTIFICATES = [
    'genCA "Test CA" 30',
    'genSelfSignedCert "é*" (list "10.0.0.1" "::1") (list "a.example" "*.b.example") 2',
    'genSelfSignedCert "" nil (list "a.example") 1',
    f'genSignedCert "{"long" * 20}" nil nil 3650 (genCA "ca" 1)',
    'genCAWithKey "ca" 1 (genPrivateKey "ed25519")',
    'genSelfSignedCertWithKey "a" (list) (list "a") 1 (genPrivateKey "ecdsa")',
    'genSignedCertWithKey "a" nil nil 1 (genCAWithKey "ca" 1 (genPrivateKey "ecdsa")) (genPrivateKey "ed25519")',
]


def openssl(*arguments, given):
    return subprocess.run(
        ["openssl", *arguments], input=given, capture_output=True, check=True
    ).stdout.decode()


def described(pem):
    """What OpenSSL sees in a certificate and its key, less the random bytes and the time of day."""
    text = openssl("x509", "-noout", "-text", "-nameopt", "show_type,utf8", given=pem)
    text = re.sub(r"\s*(\w\w:)+\w\w:?|\w{3} +\d+ \d\d:\d\d:\d\d", "", text)
    return text, re.findall(rb"-----BEGIN [A-Z ]+-----", pem)


def test_certificates_look_like_helms(oracle):
    templates = [action(f"with {call}") + "{{ .Cert }}{{ .Key }}{{ end }}" for call in CERTIFICATES]
    for ours, theirs in zip(oracle.ours(templates), oracle.helm(templates), strict=True):
        assert described(ours) == described(theirs)
        assert openssl("x509", "-noout", "-pubkey", given=ours) == openssl(
            "pkey", "-pubout", given=ours
        )


def test_signed_certificate_verifies_against_a_rebuilt_authority(oracle, tmp_path):
    authority, leaf = oracle.render(
        '{{ $made := genCA "ca" 2 }}{{ $ca := buildCustomCert (b64enc $made.Cert) (b64enc $made.Key) }}'
        '{{ $ca.Cert }}|{{ (genSignedCert "a" nil (list "a.example") 2 $ca).Cert }}'
    ).split("|")
    (tmp_path / "ca.pem").write_text(authority)
    arguments = [
        "-CAfile",
        tmp_path / "ca.pem",
        "-verify_hostname",
        "a.example",
        "-purpose",
        "sslserver",
    ]
    assert "OK" in openssl("verify", *arguments, given=leaf.encode())
    with pytest.raises(subprocess.CalledProcessError):
        openssl("x509", "-checkend", str(2 * 86400 + 60), given=leaf.encode())
    assert "not expire" in openssl("x509", "-checkend", str(2 * 86400 - 600), given=leaf.encode())


@pytest.mark.parametrize(
    ("kind", "label", "size"),
    [
        ("rsa", "RSA ", "4096 bit"),
        ("dsa", "DSA ", "2048 bit"),
        ("ecdsa", "EC ", "P-256"),
        ("ed25519", "", "ED25519"),
    ],
)
def test_private_keys_are_sound(oracle, kind, label, size):
    key = oracle.render(action(f'genPrivateKey "{kind}"'))
    assert key.startswith(f"-----BEGIN {label}PRIVATE KEY-----")
    report = openssl("pkey", "-check", "-text", "-noout", given=key.encode())
    assert "Key is valid" in report
    assert size in report


def test_every_rsa_key_is_new_and_sound(oracle):
    keys = oracle.ours([action('(genCA "ca" 1).Key')] * 10)
    assert len(set(keys)) == len(keys)
    for key in keys:
        assert "Key is valid\nPrivate-Key: (2048 bit" in openssl(
            "pkey", "-check", "-text", "-noout", given=key
        )


def test_rsa_keys_have_none_of_the_known_weaknesses(oracle):
    primes = []
    for key in oracle.ours([action('(genCA "ca" 1).Key')] * 10):
        fields = re.findall(r"INTEGER +:(\w+)", openssl("asn1parse", given=key))
        _, modulus, public, private, p, q, *_ = (int(field, 16) for field in fields)
        assert (modulus.bit_length(), p.bit_length(), q.bit_length()) == (2048, 1024, 1024)
        assert (public, private) == (65537, pow(65537, -1, math.lcm(p - 1, q - 1)))
        assert abs(p - q) > 2**924
        assert private > 2**1024
        primes += [p, q]
    assert len(set(primes)) == len(primes)


def test_bad_input_is_treated_as_in_helm(oracle):
    key = '(genPrivateKey "ed25519")'
    calls = [
        *[
            f'genSelfSignedCertWithKey "a" {names} 1 {key}'
            for names in [
                '(list "x") nil',
                "nil (list 1)",
                'nil (list "é")',
                'nil (splitList "," "a")',
            ]
        ],
        *['genCA "a" "1"', 'genCAWithKey "a" 1 ""', 'genSignedCert "a" nil nil 1 dict'],
        'genPrivateKey "é"',
        *['buildCustomCert "*" ""', 'buildCustomCert "" ""', f'(genCAWithKey "a" 1 {key}).Other'],
        *['htpasswd "a:b" "c"', 'bcrypt (repeat 73 "a")', 'htpasswd "a" (repeat 73 "a")'],
        "bcrypt 1",
        *['encryptAES "k" ""', 'derivePassword 1 "odd" "" "" ""'],
        'derivePassword -1 "pin" "" "" ""',
        *["randAlpha 0", "randNumeric -1", 'randAscii "1"', "randAlphaNum 1.5", "randInt 1 1"],
        "randInt 4 5",
        *["randBytes 0", "randBytes -1", 'shuffle ""', 'shuffle "éé"', "uuidv4 1", "now 1"],
        *["keys 1", "values"],
    ]
    oracle.assert_same(map(action, calls))


def test_derived_passwords(oracle):
    kinds = ["maximum", "long", "long", "medium", "short", "basic", "pin"]
    oracle.assert_same(
        action(f'derivePassword {counter} "{kind}" "pässword" "user" "example.com"')
        for counter, kind in enumerate(kinds)
    )


def test_each_program_decrypts_what_the_other_encrypts(oracle):
    pairs = [("k", "a"), ("", "sixteen bytes..."), ("long" * 20, "é" * 50)]
    encrypting = [action(f"encryptAES {literal(key)} {literal(text)}") for key, text in pairs]
    for encrypt, decrypt in [(oracle.ours, oracle.helm), (oracle.helm, oracle.ours)]:
        decrypting = [
            action(f"decryptAES {literal(key)} {literal(secret)}")
            for (key, _), secret in zip(pairs, encrypt(encrypting), strict=True)
        ]
        assert decrypt(decrypting) == [text.encode() for _, text in pairs]


def test_password_hashes_verify(oracle):
    crypt = ctypes.CDLL("libcrypt.so.1").crypt
    crypt.restype = ctypes.c_char_p
    alone, entry = oracle.ours([action('bcrypt "pässword"'), action('htpasswd "user" "pässword"')])
    assert entry.startswith(b"user:")
    for hashed in (alone, entry.removeprefix(b"user:")):
        assert hashed.startswith(b"$2a$10$")
        assert crypt("pässword".encode(), hashed) == hashed


def test_random_text_draws_on_helms_alphabets(oracle):
    templates = [action(f"rand{kind} 9000") for kind in ("Alpha", "Numeric", "AlphaNum", "Ascii")]
    for ours, theirs in zip(oracle.ours(templates), oracle.helm(templates), strict=True):
        assert (len(ours), set(ours)) == (len(theirs), set(theirs))


def test_other_random_values_have_their_shape(oracle):
    assert set(oracle.render("{{ range 500 }}{{ randInt -1 2 }} {{ end }}").split()) == {
        "-1",
        "0",
        "1",
    }
    assert len(base64.b64decode(oracle.render("{{ randBytes 31 }}"))) == 31
    assert uuid.UUID(oracle.render("{{ uuidv4 }}")).version == 4
    letters = "abcdefghijklmnopqrstuvwxyzé世"
    shuffled = oracle.render(action(f"shuffle {literal(letters)}"))
    assert shuffled != letters
    assert sorted(shuffled) == sorted(letters)
