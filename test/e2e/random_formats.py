"""Strings that have, or nearly have, each of the API server's formats."""

import re

UUID = "123e4567-e89b-42d3-a456-426614174000"
SAMPLES = {
    "bsonobjectid": ["507f1f77bcf86cd799439011"],
    "byte": ["YQ==", "YWI=", "YWJj", "+/8=", "YWJjZGVm"],
    "cidr": [
        "10.0.0.0/8",
        "10.1.2.3/32",
        "192.168.1.7/24",
        "2001:db8::/32",
        "::1/128",
        "fe80::1/10",
    ],
    "creditcard": ["4111 1111 1111 1111", "378282246310005", "5555-5555-5555-4444"],
    "date": ["2024-02-29", "2023-12-31", "0001-01-01"],
    "date-time": [
        "2024-02-29T23:59:59Z",
        "2024-03-31T01:30:00.250+02:00",
        "1969-12-31T12:00:00.000000001-09:30",
        "2023-10-29t00:59:59z",
    ],
    "duration": ["1h30m", "-1.5s", "250ms", "0", "3 days", "2w1d", "7 Hours"],
    "email": ["ann@example.com", "a.b+c@d", "Ann Lee <ann@example.com>", '"a b"@c.d', "a@b (Ann)"],
    "hexcolor": ["#fff", "A0b1C2"],
    "hostname": ["a", "a-b", "example.com", "a-b.c1.example", "b\u00fccher.example"],
    "ipv4": ["10.0.0.1", "127.0.0.1", "0.0.0.0", "224.0.0.9", "169.254.1.1", "255.255.255.255"],
    "ipv6": [
        "::",
        "::1",
        "2001:DB8::1",
        "fe80::1",
        "ff02::2",
        "::ffff:10.0.0.1",
        "1:0:0:2:0:0:0:3",
    ],
    "isbn": ["0-306-40615-2", "978-0-306-40615-7"],
    "isbn10": ["080442957X", "0 306 40615 2"],
    "isbn13": ["9780306406157"],
    "mac": ["00:1a:2B:3c:4d:5e", "00-1a-2b-3c-4d-5e-6f-70", "001a.2b3c.4d5e"],
    "password": ["anything"],
    "rgbcolor": ["rgb(0,128,255)", "rgb( 9 , 99 , 199 )"],
    "ssn": ["123-45-6789", "123 45 6789"],
    "uri": [
        "https://example.com:8443/a%20b/c?k=1&k=2&x=a+b#top",
        "/path only",
        "ftp://ann:pw@[::1]:21/",
        "mailto:ann@example.com",
        "http://a/%2Fb?=1&;=2&k",
    ],
    "uuid": [UUID, UUID.replace("-", "").upper()],
    "uuid3": [UUID.replace("-4", "-3", 1)],
    "uuid4": [UUID],
    "uuid5": [UUID.replace("-4", "-5", 1)],
    "unheard-of": ["anything"],
}
# Malformed values that API servers accept up to this minor version, and Keelson does not.
TOLERATED = [
    ("uri", r"@\[(?!::1\])", 33),  # anything in brackets
    ("ipv6", r"0[0-9A-Fa-f]{4}", 33),  # five digits in a group
]


def is_tolerated(schema, value, minor_version):
    return any(
        schema.get("format") == name and minor_version <= last and re.search(pattern, value)
        for name, pattern, last in TOLERATED
    )


def misspell(rng, text):
    at = rng.randint(0, len(text))
    sign = rng.choice([*"0019aZ.:-/ %=+\u00e9", "", "", text[at : at + 1] * 2])
    return text[:at] + sign + text[at + rng.randint(0, 1) :]


def nearly(rng, samples, odds=0.6):
    text = rng.choice(samples)
    return misspell(rng, text) if rng.random() < odds else text


def make_case(rng):
    """The schema before and after, and what makes a value."""
    name = rng.choice(list(SAMPLES))
    return (
        {"type": "string"},
        {"type": "string", "format": name},
        lambda: nearly(rng, SAMPLES[name]),
    )
