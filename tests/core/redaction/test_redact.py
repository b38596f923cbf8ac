import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from memtui.core.redaction.redact import REDACTED, redact


def noise(length):
    return ("q7Zt4Kw9Xb2Rm5Vc8" * 12)[:length]


# Joined at run time, so that secret scanners find nothing in this file.
KEYS = [
    "sk-" + "ant-api03-" + noise(80),
    "sk-" + "proj-" + noise(60),
    "sk-" + noise(48),
    "ghp" + "_" + noise(36),
    "github" + "_pat_" + noise(22) + "_" + noise(59),
    "glpat" + "-" + noise(20),
    "AK" + "IA" + noise(16).upper(),
    "AI" + "za" + noise(35),
    "ya29" + "." + noise(60),
    "xox" + "b-1234567890-" + noise(24),
    "sk" + "_live_" + noise(24),
    "whsec" + "_" + noise(32),
    "npm" + "_" + noise(36),
    "pypi" + "-AgE" + noise(60),
    "hf" + "_" + noise(34),
    "SG" + "." + noise(22) + "." + noise(43),
    "123456789" + ":AA" + noise(33),
    "ey" + "J" + noise(20) + ".ey" + "J" + noise(30) + "." + noise(43),
]

# «» marks what must go; everything else must stay.
SECRETS = [
    "Password:\n«Zq8vLx2mPw»\nWelcome",
    "password:\n  «Zq8vLx2mPw»",
    "Password for 'https://ann@example.com': «Zq8vLx2mPw»",
    "use «Zq8vLx2mPw» as the password for staging",
    "| password | «Zq8vLx2mPw» |",
    "«Zq8vLx2mPw» is the admin password.",
    "echo «Zq8vLx2mPw» | sudo -S ls",
    "PORT=3000\nDB_PASSWORD=«swordfish»\nDEBUG=true",
    r"PORT=3000\nDB_PASSWORD=«swordfish»\nDEBUG=true",
    "export API_KEY='«two words»' && make",
    "PGPASSWORD=«postgres» psql -h db",
    "DB_PASS=«p@ss(w0rd)&x!» # staging",
    "DB_PASSWORD_PROD=«swordfish»",
    "SECRET_KEY_BASE=«abc123»",
    f"MAPS_KEY=«{noise(24)}»",
    "ENV API_TOKEN «abc123»",
    "${DB_PASSWORD:-«swordfish»}",
    '{"user": "ann", "password": "«a \\"b\\" c»", "port": 1}',
    r"{\"client_secret\": \"«two words»\", \"port\": 1}",
    "db:\n  password: «swordfish»\n  host: db",
    "password: «correct horse battery staple»\nhost: db",
    "password: |\n  «swordfish»\nhost: db",
    "POSTGRES_PASSWORD: «mysecretpassword»",
    "- name: DB_PASSWORD\n  value: «swordfish»",
    "[db]\npassword = «swordfish»",
    'const apiKey = "«abc»";',
    'password: str = "«swordfish»"',
    "connect(user='ann', password='«swordfish»')",
    'os.environ["API_KEY"] = "«abc123»"',
    'os.getenv("DB_PASSWORD", "«swordfish»")',
    "'password' => '«swordfish»',",
    'user.setPassword("«swordfish»")',
    "<password>«swordfish»</password>",
    "**Password:** «hunter2»",
    "İİİ password=«hunter2» İ",
    f"//packages.example.com/:_authToken=«{noise(30)}»",
    f"aws_secret_access_key = «{noise(20)}/{noise(19)}»",
    f"aws configure set aws_secret_access_key «{noise(40)}»",
    f"ann,«{KEYS[6]}»,«{noise(40)}»",
    f"AccountName=shop;AccountKey=«{noise(86)}==»;EndpointSuffix=core.windows.net",
    "Server=db;Password=«swordfish»;Database=shop",
    "postgres://ann:«p@ss»@db.example.com:5432/shop",
    "postgres://ann:«pa/ss»@db.example.com/shop",
    "redis://:«swordfish»@cache:6379",
    "https://x-access-token:«abc123def»@example.com/a.git",
    "https://example.com/a?page=2&access_token=«abc123»&sort=up",
    f"https://example.com/a?sv=1&sig=«{noise(30)}%3D»",
    "https://hooks.slack" + f".com/services/«T0000/B0000/{noise(24)}»",
    'curl -H "Authorization: Bearer «abcdefgh»" https://example.com',
    '{"Authorization": "Basic «YW5uOnB3»"}',
    "curl -H 'X-Api-Key: «abc123»' example.com",
    "curl -s \\\n  -u ann:«swordfish» https://example.com",
    "curl --user 'ann:«two words»' example.com",
    f"curl -u «{noise(24)}»: example.com",
    "sshpass -p '«two words»' ssh -p 22 host",
    "mysql -u root -p«swordfish» shop",
    "docker login -u ann -p «swordfish» example.com && docker run -p 80:80 web",
    "redis-cli -h cache -a «swordfish» ping",
    "tool --password «swordfish» --token=«abc» --verbose",
    "CREATE USER ann IDENTIFIED BY '«swordfish»';",
    "ALTER ROLE ann WITH PASSWORD '«swordfish»';",
    "machine example.com login ann password «swordfish»",
    "Cookie: «sid=abc; theme=dark»\nAccept: */*",
    "curl -b '«sid=abc; b=2»' example.com",
    '"cookies": [{"name": "a", "value": "«x1»"}, {"name": "b", "value": "«y2»"}], "value": "z"',
    '{"name": "Cookie", "value": "«sid=abc; b=2»"}',
    '{"name":"Authorization","value":"«Basic YW5uOnB3»"}',
    "the db password is «hunter2»",
    "The password is «swordfish».",
    "the password for the staging db is «swordfish», thanks",
    "log in as admin with password «correct-horse»",
    "use user ann and password «swordfish» to log in",
    'my password is "«two words»" for now',
    "I changed the password to «Tr0ub4dor&3» yesterday",
    "the passphrase is «purple monkey dishwasher»",
    "the passphrase is «correct horse battery staple»",
    "my api key is «abc123def456»",
    f"here is the token «{noise(24)}»",
    "a «<private>b\nc</private>» d «<PRIVATE>e</Private>» f",
    "a «<private>b <private>c</private> d</private>» e",
    "a «<private>b\nc»",
]

HARMLESS = [
    "| password | varchar |",
    "password:\n  argon2id:\n    cost: 3",
    "use argon2id as the password hash",
    "Use List<Private> here. Always use tabs.",
    "argon2id is the password hasher",
    "",
    "process.env.PORT and Object.keys(x)",
    "docker run -p 8080:80 -u 1000:1000 web; mkdir -p a/b; ssh -p 22 host",
    "docker run --name mysql -p3306:3306 mysql",
    "mysql -u root -p shop",
    "docker login --password-stdin example.com",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    '"key": "123e4567-e89b-12d3-a456-426614174000"',
    f'"integrity": "sha512-{noise(86)}=="',
    '"js-tokens": "^4.0.0", "jsonwebtoken": "9.0.2"',
    "def login(password: str, token: Optional[str] = None):",
    "def read(self, pwd=None):",
    'TOKEN_COMMENT: "comment", Token: "#d0d0d0"',
    "No cache found for key: setup-uv-1-x86_64-f6c65b29c82e49811a7b3",
    "password: string;",
    "password: The password of the user",
    "token = get_token()",
    "const token = await fetchToken();",
    "self.password = password",
    "connect(password=db_password, api_key=settings.key)",
    'api_key=os.environ["X"]',
    'API_KEY=os.environ["X"]',
    "apiKey: process.env.API_KEY,",
    'password = input("Password: ") or read("x")',
    'print("token: " + token + "!")',
    "TOKEN=$TOKEN API_KEY=<your-key> SECRET=$(cat file) PASSWORD=",
    "token: ${{ secrets.X }}",
    "API_KEY=your-api-key-here",
    'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" example.com',
    "postgres://ann:${PASSWORD}@db/shop",
    "http://localhost:3000/@scope/pkg and git@example.com:a/b.git",
    "max_tokens=4096 MAX_TOKENS=4096 TOKEN_TTL=900 PASSWORD_FILE=/run/secrets/db",
    "PWD=/home/ann",
    "--- PASS: TestLogin (0.01s)",
    "use the --password flag, or --token TOKEN",
    "the password is wrong",
    "the password is stored in the vault, and the password is hashed.",
    "the password is 12 characters long",
    "the password is case-sensitive",
    "log in with password authentication",
    "add a password reset page",
    "the token is expired",
    "token lifetime is 15 minutes",
    'tokenizer = "gpt2"; eos_token="</s>"; token = "while"; the next token is "the"',
    "the key is to keep it simple",
    "task-management-dashboard-component sk-learn-compatible-estimator",
    'fetch(url, {credentials: "include"})',
    "the file starts with -----BEGIN " + "PRIVATE KEY----- and is long",
    "private x; </private>",
]


def unmarked(example):
    return example.replace("«", "").replace("»", "")


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:6])
@pytest.mark.parametrize("template", ["{}", "use {}, please.", r'"a\n{}\n"'])
def test_provider_keys_go_wherever_they_stand(key, template):
    assert redact(template.format(key)) == template.format(REDACTED)


@pytest.mark.parametrize("example", SECRETS, ids=range(len(SECRETS)))
def test_only_the_secret_goes(example):
    kept = example.replace("»", "«").split("«")[::2]
    expected = REDACTED.join(kept)
    assert redact(unmarked(example)) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "label", ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"]
)
@pytest.mark.parametrize("encode", [str, json.dumps])
def test_private_keys_go_whole_or_cut_off(label, encode):
    begin, end = f"-----BEGIN {label}-----", f"-----END {label}-----"
    body = f"{noise(64)}\n{noise(64)}\n{noise(10)}"
    for key in f"{begin}\n{body}\n{end}", f"{begin}\n{body}", f"{body}\n{end}":
        cleaned = redact(encode(f"look:\n{key}\nand then this"))
        assert cleaned == encode(f"look:\n{REDACTED}\nand then this")


def test_a_numbered_private_key_goes_when_cut_off():
    text = "1→-----BEGIN " + f"PRIVATE KEY-----\n     2→{noise(64)}\n     3→{noise(20)}"
    assert redact(text) == f"1→{REDACTED}"


def test_a_long_value_goes_whole():
    assert redact(f'secret = "{noise(100) * 50}" # x') == f'secret = "{REDACTED}" # x'


FRAGMENTS = sorted({word for text in SECRETS + HARMLESS for word in unmarked(text).split()})
mixtures = st.lists(
    st.sampled_from(FRAGMENTS + KEYS) | st.sampled_from(" \n\"'=:\\") | st.text(max_size=3)
).map("".join)


@given(mixtures)
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@given(mixtures, st.sampled_from(KEYS), mixtures)
def test_no_surroundings_hide_a_key(before, key, after):
    assume(key not in before + after)  # there it may be the middle of a longer word
    assert key not in redact(f"{before} {key} {after}")
