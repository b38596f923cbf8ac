"""Secrets in the forms that tools and people give them, and text that only looks like them."""

import pytest
from bench.secret_coverage import missed_names, missed_shapes

from memtui.core.capture.clean import clean
from memtui.core.redaction.redact import REDACTED, redact

HEX = "9f3a61c07be24d58" * 8
LINE = ("q7Zt4Kw9Xb2Rm5Vc8" * 4)[:64]
WORDS = "abandon ability able about above absent absorb abstract absurd abuse access accident"

# «» marks what must go; everything else must stay.
SECRETS = [
    f"production:\n  secret_key_base: «{HEX}»\n  pool: 5",
    f'config.secret_key_base = "«{HEX[:40]}»"',
    f"jwt_secret_v2: «{HEX[:32]}»\nalgolia_key: «{HEX[:32]}»",
    'network={\n  ssid="home"\n  psk="«two words»"\n}',
    f"psk=«{HEX[:64]}»",
    "wpa_passphrase=«swordfish»\nWIFI_PSK=«swordfish»",
    f"PresharedKey = «{LINE[:43]}=»",
    f"MNEMONIC=«{WORDS}»\nPORT=1",
    f'MNEMONIC="«{WORDS}»"',
    "WALLET_MNEMONIC=«test test junk»",
    f"my seed phrase is «{WORDS} {WORDS}», keep it",
    f'Wallet.fromMnemonic("«{WORDS}»")',
    "db.example.com:5432:shop:ann:«swordfish»\n*:*:*:postgres:«p\\:w»",
    "echo 'localhost:15001:*:ann:«s3cret»' >> ~/.pgpass",
    "use scott/«tiger»@orcl for now",
    "sqlplus -s system/«Xk29!pq» as sysdba",
    "expdp hr/«swordfish»@PRODDB schemas=hr",
    "jdbc:oracle:thin:scott/«tiger»@db:1600:shop",
    "app/«s3cret»@//db:1521/shop and app/«s3cret»@db.example.com:1521/x",
    'oracledb.connect("hr/«welcome»@sales")',
    f"PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 2\n«{LINE}\nAb1=»\nPrivate-MAC: «{HEX[:64]}»",
    f"Private-Lines: 14\\r\\n«{LINE}\\r\\n{LINE}»\\r\\nand so on",
    "requests.get(url, auth=('admin','«swordfish»'))",
    'get(url, auth=HTTPBasicAuth(user, "«swordfish»"), timeout=3)',
    "server.login('a@b.io','«abcd efgh ijkl mnop»')",
    'ftp.login(\n    "ann",\n    "«swordfish»",\n)',
    'req.SetBasicAuth("ann", "«swordfish»"); new NetworkCredential("ann", "«swordfish»")',
    'DriverManager.getConnection(url, "root", "«swordfish»")',
    "creds are admin:«swordfish»",
    "the credentials for the staging box are ann:«Xk29!pq», thanks",
    "Credentials: `ann@example.com` / `«hunter2»`",
    "log in with admin/«swordfish».",
    "my login is ann/«hunter2»",
    "echo 'root:«two words»' | sudo chpasswd",
    "RUN echo root:«swordfish» | chpasswd && ls",
    'chpasswd <<< "ann:«swordfish»"',
    "chpasswd <<EOF\nann:«swordfish»\nEOF",
    "echo «swordfish» | passwd --stdin ann",
    'echo "«swordfish»" | docker login -u ann --password-stdin',
    "run htpasswd -b /etc/nginx/.htpasswd ann «swordfish» to add her",
    "htpasswd -c -B -C 10 -b users ann '«two words»'",
    "htpasswd -nbB ann «swordfish» > users",
    "smbclient //nas/share -U ann%«swordfish» -c ls",
    "unzip -P «swordfish» a.zip; 7z x -p«swordfish» a.7z",
    "nmcli dev wifi connect home password «swordfish»",
    "rabbitmqctl add_user ann «swordfish»",
    "net user ann «Xk29!pq» /add",
    'ConvertTo-SecureString "«swordfish»" -AsPlainText -Force',
    "user,password,role\nann,«swordfish»,admin\nbob,«Xk29!pq»,dev\n\nImport these, please, now",
    'email;Password\r\na@b.io;"«a;b1»"\r\n',
    'name,password\n"Lee, Ann",«hunter2»',
    r'printf "user,password\nann,«swordfish»\n"',
    "the file has: login\tpwd\nann\t«swordfish»",
    "| User | **Password** |\n|---|:-:|\n| ann | `«swordfish»` |\n| bob | «hunter2» |\nDone.",
    " id | email  | password\n----+--------+---------\n  1 | a@b.io | «swordfish»\n(1 row)",
    "+------+----------+\n| user | password |\n+------+----------+\n| ann  | «hunter2»  |",
    "USER    PASSWORD    ROLE\nann     «swordfish»   admin",
    "user, password\nann, «hunter2»",
    f"service,api_key\nmaps,«{HEX[:32]}»",
    "INSERT INTO users (email, password) VALUES ('a@b.io', '«swordfish»'), ('c', '«a,b1»');",
    "kind: Secret\ndata:\n  db: «c3dvcmRmaXNo»\n---\nkind: ConfigMap\ndata:\n  a: bcde",
    "Passwort: «swordfish»",
    "Das Passwort für die Datenbank ist «Xk29!pq», danke",
    "DB_PASSWORT=«geheim»\nPORT=1",
    "la contraseña es «hunter2» y el usuario es ana",
    "Contraseña: «swordfish»",
    "contraseña «hunter2»",
    "le mot de passe est «Xk29pq».\nMot de passe : «swordfish»",
    '{"senha": "«segredo»"}',
    "密码：«hunter2»，请登录",
    "数据库密码是«abc12345»请保密",
    "密码 «Xk29!pq»",
    "password：«hunter2»",
    "パスワードは«hunter2»です",
    "비밀번호는 «hunter2»입니다",
    "пароль: «swordfish»",
    "Пароль от базы — «Xk29pq»",
    "пароль: «секрет123»",
    f"SECRET_KEY_BASE «{HEX[:64]}»\nmaster.key is «{HEX[:32]}»",
    "wpa-psk «Xk29pqLm7»\nthe pre-shared key is «Xk29pqLm7»",
    "10.0.0.5:15432:app:app_user:«swordfish»",
    "try scott/«Xk29pqLm7»@proddb or ann:«Xk29pqLm7»@10.0.0.5",
    "username admin password «Xk29pqLm7»; user ann, pw «hunter2»; password -> «Xk29pqLm7»",
    "use admin:«hunter2» to log in. PIN: «483920»",
    "SET PASSWORD FOR ann = '«swordfish»';",
    "page.fill('#password', '«swordfish»'); getByLabel('Password').fill('«swordfish»')",
    "user,password_plain,note\n\nann,«swordfish»\nbob,«hunter2»,a,b\ncy,«hunter2»,c",
    "| Service | Password (prod) |\n|--|--|\n| db | «hunter2» |",
    "用户名,密码\nann,«swordfish»",
    "логин;пароль\nann;«swordfish»",
    f"fix«ghp_{LINE[:36]}» fix%2F«glpat-{LINE[:20]}» fix/«AKIA{LINE[:16].upper()}»_rotate",
    "user: ann pass: «swordfish»",
    "the wifi pass: «swordfish»",
    "ann:«$2y$10$" + LINE[:53] + "»",
    "«<private> my salary is 90k. Never tell.»",
    "call Bob on «<private> 555 0100»",
    "my address is «<private>12 Main St»",
    "note:\n«<private>\nwe are being bought»",
    "Use <private> fields. «<private>a</private>» Then «<private>b»",
    '«<private reason="hr">a</private>» b',
]

HARMLESS = [
    *(f"The password is {how}" for how in ("bcrypt", "Argon2id.", "`scrypt`", "SHA-256", "base64")),
    "the password is PBKDF2-SHA256 with a salt, and the token is base64url",
    "the password is alphanumeric; the secret is HS256",
    "password: bcrypt\npassword: argon2id",
    "Use <private> fields in the Java class. Never commit build output.",
    "Wrap it in `<private>` to hide it. We use pnpm.",
    "The log shows <private> instead of the value. Why?",
    "what does <private> do? We use pnpm.",
    "<private> tags are stripped before saving",
    "let key: PKey<Private> = load(); PKey<Private>::new",
    "Make the field <private> and add a getter. Why is <private> printed? Use host:<private>/a",
    "the password is per-user; the password is Django's default",
    "sign in with Apple/Auth0; credentials: env/AWS_PROFILE2",
    "mailto:JohnDoe22@example.com, acme/MyAction2@main, node:20Alpine3@sha256:ab, admin:read",
    "All 12 targets pass: format:check, lint",
    "Tests pass: 11/11. As a second pass: `npx check`",
    "--- PASS: TestRun_SSHDockerSync (6.15s)",
    "permissions:\n  id-token: write",
    "TOKEN_STORE=file PGPASSWORD=[HIDDEN] API_KEY=sk-ant-...",
    'mnemonic = "mov"; the mnemonic is easy',
    "seed the database with the rows that the tests need and then run them all again",
    "src/db.py:5432:import:os:path and 127.0.0.1:5432:5432 and 2001:5432:ab:cd:ef01",
    "arn:aws:logs:*:*:log-group:shop",
    "for oracle, uses: actions/checkout@v4 and npm i @scope/pkg@latest and acme/tool@main",
    "sqlplus / as sysdba",
    "auth=(user, password); login(user, os.environ['PW']); login('ann', '/home')",
    "credentials are read/write; creds are in ~/.aws/credentials; login with Google/GitHub",
    "login: src/auth.py:42 and the login is localhost:3000",
    "htpasswd -c /etc/nginx/.htpasswd ann and then restart",
    'echo "$USER:$PASS" | chpasswd',
    "| Field | Type |\n|---|---|\n| password | varchar |\n| email | citext |",
    "| name | password |\n|---|---|\n| ann | required |\n| bob | $DB_PASS |\n| cy | **** |",
    "| user | password |\n|--|--|\n| ann | **** |\n\n| Step | Owner |\n|--|--|\n| one | Robert |",
    "| Suite | Pass | Fail |\n|---|---|---|\n| unit | 1234 | 0 |",
    "| Token | Meaning |\n|---|---|\n| IDENT | a name |",
    "import {\n  user, password,\n  session, account,\n}",
    "INSERT INTO users (email, password) VALUES (:email, hashed_value), ($1, $2)",
    "Das Passwort ist falsch. Passwort: erforderlich",
    "la contraseña es obligatoria; la clave es simple",
    "senha = input('Senha: ')\nsenha: string",
    "密码是bcrypt加密的，密码长度至少8位",
    "пароль: обязателен, пароль должен быть длинным",
    f"object_key: {HEX[:32]}, cache-key-{HEX[:32]}",
    "npg_connection_pool rnd_number_generator secret_name API-REFERENCE re_compile_pattern",
]


@pytest.mark.parametrize("example", SECRETS, ids=range(len(SECRETS)))
def test_only_the_secret_goes(example):
    expected = REDACTED.join(example.replace("»", "«").split("«")[::2])
    assert redact(example.replace("«", "").replace("»", "")) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_harmless_text_is_untouched(text):
    assert redact(text) == text


def test_the_end_of_a_long_table_is_not_kept_without_its_heading():
    rows = "".join(f"user{number},swordfish{number}\n" for number in range(9000))
    assert "swordfish" not in clean(f"user,password\n{rows}", 4000)


def test_providers_tokens_go_by_their_shape_or_their_name():
    # These have no prefix that ordinary text lacks, so they need a name beside them.
    assert [shape[:3] for shape in missed_shapes()] == ["pat", "sc_", "<d1", "s.<"]
    assert missed_names() == ["dropbox"]  # so short that it can pass for a word
