"""What secrets look like: the patterns and word lists that `redact` applies.

Every repeat is bounded, or possessive and unable to rescan, so that matching stays linear.
Patterns stay strings until a hint calls for them, which keeps importing this module cheap.
"""

import re
from typing import NamedTuple

from .tokens import TOKENS


class Rule(NamedTuple):
    hints: str  # lower-case substrings, split on "|"; without one the pattern is not run
    pattern: str
    prefixes: tuple[str, ...] = ()  # a second, exact look before it is run


# A word starts here, also after the "\n" of a JSON string or the "%2F" of a URL.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-Fa-f]))"
_BREAK = r"(?:\s|\\{1,4}[nr])"
_PIN = ("PIN", "pin code", "he pin")


def _token(prefixes: list[str], rest: str) -> Rule:
    starts = "|".join(map(re.escape, prefixes))
    return Rule("|".join(prefixes).lower(), f"{_START}(?P<secret>(?:{starts}){rest})", (*prefixes,))


# Secrets that their own shape gives away. Case matters.
SHAPES = (
    *(_token(prefixes.split(), rest) for prefixes, rest in TOKENS.items()),
    # Tokens whose mark is not at their start: Azure, Terraform, Mailchimp, MaxMind, Airtable.
    Rule("ghp_|gho_|ghs_", r"(?P<secret>gh[pos]_[A-Za-z0-9]{36,}+)"),  # also glued to a word
    Rule("q~", r"(?<![\w~.-])(?P<secret>[\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),
    Rule(".atlasv1.", rf"{_START}(?P<secret>[A-Za-z0-9]{{14}}\.atlasv1\.[\w=-]{{60,}}+)"),
    Rule("-us1|-us2", rf"{_START}(?P<secret>[a-f0-9]{{32}}-us\d\d?)\b"),
    Rule("_mmk", rf"{_START}(?P<secret>[A-Za-z0-9]{{6}}_[A-Za-z0-9]{{29}}_mmk)"),
    Rule("airtable", rf"{_START}(?P<secret>pat[A-Za-z0-9]{{14}}\.[a-f0-9]{{64}})"),
    Rule("discord", rf"{_START}(?P<secret>[MNO][\w-]{{22,27}}+\.[\w-]{{6,7}}+\.[\w-]{{27,}}+)"),
    Rule("$2a$|$2b$|$2y$", r"(?P<secret>\$2[aby]\$\d\d\$[./A-Za-z0-9]{53})"),  # a password's hash
    Rule("$6$|$5$|$apr1$", r"(?P<secret>\$(?:[56]|apr1)\$[\w./=$]{28,}+)"),
    Rule(":aa", r"(?<!\d)(?P<secret>\d{5,16}:AA[\w-]{30,}+)"),  # Telegram
    Rule("eyj", rf"{_START}(?<![_-])(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]*+(?:\.[\w-]++){{1,3}})"),
    # An AWS secret has no prefix, but it travels beside its id.
    Rule(
        "akia|asia",
        r"A[KS]IA[A-Z0-9]{16}[\s\S]{1,60}?(?<![\w/+])(?![a-f0-9]{40})"
        r"(?P<secret>[A-Za-z0-9/+]{40})(?![\w/+])",
    ),
    Rule("hooks.slack.com/", r"hooks\.slack\.com/[a-z]{1,12}/(?P<secret>[\w/-]{16,}+)"),
    Rule("/incomingwebhook/", r"/IncomingWebhook/(?P<secret>[\w/-]{32,}+)"),
    Rule("/api/webhooks/", r"/api/webhooks/\d{1,24}/(?P<secret>[\w-]{20,}+)"),
    Rule(
        "private key",
        r"(?P<secret>-{4,5} ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        # Up to END, whatever prefixes the lines (line numbers, diff marks, quotes) ...
        r"(?:(?:[^-]|-(?!---))*+-{4,5} ?END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        # ... or, when it was cut off, for as long as the lines look like a key.
        rf"|(?:{_BREAK}*+(?:\d{{1,6}}[→\t:|][ \t]*+|[>#-] ?)?"
        r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+"
        r"|[A-Za-z0-9+/=]++(?=[\r\n\\\"'…]|\.\.\.|\Z)))++))",
    ),
    Rule(
        "private-lines:",  # PuTTY
        rf"Private-Lines: \d{{1,3}}{_BREAK}++(?P<secret>[A-Za-z0-9+/=]{{16,}}+"
        rf"(?:{_BREAK}++(?:[A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/=]++(?={_BREAK}++Private-MAC)))*+)",
    ),
    Rule("private-mac:", r"Private-MAC: (?P<secret>[a-f0-9]{32,}+)"),
    Rule("mnemonic|_phrase", r"(?:MNEMONIC|_PHRASE)\w{0,20}+=(?P<secret>[a-z]++(?: [a-z]++){2,}+)"),
    # The tail of a key whose head was cut off.
    Rule(
        "private key",
        rf"(?:(?<![A-Za-z0-9+/=\\])|(?<=\\n))(?P<secret>(?:[A-Za-z0-9+/=]{{40,}}+{_BREAK}{{1,12}}+)++"
        rf"(?:[A-Za-z0-9+/=]++{_BREAK}{{1,12}}+){{0,2}}"
        r"(?P<end>-----END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----)?)",
    ),
    # Up to the last "@", since people don't escape the ones in their passwords.
    Rule(
        "://", r"://[^\s:/\"'<>\[]{0,128}+:(?!\d{1,5}[/?#,])(?P<secret>[^\s/\"'`]{1,512})@[\w\[$]"
    ),
    Rule("://", r"://[\w.-]{1,64}+:(?![\d/])(?P<secret>[^\s@:\"'`]{1,128}+)@\w"),
    Rule("://", r"://(?P<secret>[A-Za-z0-9]{24,}+)(?::x-oauth-basic|:)?@"),
    # With no scheme, as in ann:Pw1x@host or Oracle's ann/Pw1x@db, only a mixed password tells.
    Rule(
        "@",
        r"[:/](?<=[A-Za-z][:/])(?<!mailto:)(?<!sip:)(?<!(?i:smtp|mail|from):)(?<![Tt]o:)"
        r"(?=[^\s@]{0,64}?\d)(?=[^\s@]{0,64}?[a-z])(?=[^\s@]{1,64}?[A-Z!#$%^&*])"
        r"(?P<secret>[\w!#$%^&*+-]{8,64}+)@(?!main|master|latest|sha\d|v\d)"
        r"(?:[A-Za-z]|(?:\d{1,3}\.){3}\d)",
    ),
    Rule("pin", r"(?:PIN|pin code|[Tt]he pin)(?: is |: | ?= ?)[\"']?(?P<secret>\d{4,8}+)\b", _PIN),
    Rule("@tcp(", r":(?P<secret>[^\s:\"'`]{1,128})@tcp\("),
    Rule(
        "sig=|signature=|key=|code=|auth=",
        r"(?:[?&]|&amp;)(?i:sig|(?:x-amz-|x-goog-)?signature|key|code|auth)="
        r"(?P<secret>[\w%+/=.~-]{16,}+)",
    ),
    Rule(
        "bearer ",
        r"(?i:bearer) (?=[\w.~+/-]{0,64}?(?:\d|[a-z][A-Z]{2}))(?P<secret>[\w.~+/=-]{12,}+)",
    ),
    Rule(
        "authorization",
        r"(?i:authorization)\\?[\"']?\]?(?: ?[:=]|(?<=[\"']),)[ \t]{0,8}\\?[\"'`]?"
        r"(?:(?i:basic|bearer|token|bot|apikey|key|negotiate|ntlm) "
        r"(?!(?i:token|auth[a-z]*|header|scheme)s?\b)"
        r"|(?=[\w+/-]{0,40}?\d)(?!AWS4))(?P<secret>[\w.~+/=:-]{4,}+)(?![(\[])",
    ),
    Rule("digest |aws4-", r"(?:\bresponse=\\?\"|\bSignature=)(?P<secret>[a-f0-9]{32,}+)"),
)

# One shell word, or the inside of a quoted one.
ARGUMENT = (
    r"(?P<quote>\\?[\"'])?(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){1,512}+(?=(?P=quote))"
    r"|(?![-|&;<>])(?:[^\s\"'`;\\]|\\[^\snr\"'])++))"
)
_USER_AND_PASSWORD = (
    r"(?P<quote>\\?[\"'])?[^\s:\"']{0,128}+:(?!//)"
    r"(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n])++|[^\s\"'`;\\]++))"
)
_COOKIES = r"(?=[\w.%-]{1,128}+=)(?P<secret>(?:[^\s\"'`\\;]|(?<==)\"[^\s\"]++\"|; ?(?=[\w.%-]))++)"
_SHELL_WORD = r"(?:\"[^\"\n]{1,200}+\"|'[^'\n]{1,200}+'|[^\s-]\S{0,200}+)"
_NO_WORD = r"(?![a-z]{1,6}\b)"  # as when a sentence goes on


def _htpasswd(has_file: bool) -> str:
    """With -b the password follows the file and the user, and with -n as well, only the user."""
    option = r" -[a-zA-Z]{1,6}+(?:(?<=C) \d++)?"
    flag = rf"(?:{option}){{0,5}} -[a-zA-Z]{{0,5}}"
    words = f"(?!{flag}n)(?:{option})++ {_SHELL_WORD}" if has_file else f"(?={flag}n)(?:{option})++"
    return f"^(?={flag}b){words} {_SHELL_WORD} {ARGUMENT}"


class Command(NamedTuple):
    hints: str
    program: str
    option: str  # looked for in the rest of that command only


# Short options mean a secret to some programs and a port or a user id to others.
COMMANDS = (
    Command(
        "curl", r"curl", r"\s(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])" + _USER_AND_PASSWORD
    ),
    Command("curl", r"curl", r"\s(?:-[a-zA-Z]{0,4}b ?|--cookie[ =])\$?\\?[\"']?" + _COOKIES),
    Command("curl", r"curl", r"\s(?:-u|--user) [\"']?(?P<secret>[\w-]{16,}+):(?![^\s\"'])"),
    Command("http |https ", r"https?", r"\s(?:-a |--auth[ =])" + _USER_AND_PASSWORD),
    Command("sshpass", r"sshpass", r"^(?: -v)? {1,8}-p {0,8}" + ARGUMENT),
    Command("mysql|mariadb", r"(?:mysql|mariadb)[a-z-]{0,10}", r"\s-p(?!\d+:\d)" + ARGUMENT),
    Command(
        " login",
        r"(?:docker|podman|nerdctl|skopeo|registry|oras|az|oc|cf) login",
        r"\s-p[ =]?" + ARGUMENT,
    ),
    Command("mongo", r"mongo(?:sh|dump|restore|import|export)", r"\s-p ?(?!\d+:\d)" + ARGUMENT),
    Command("redis-cli", r"redis-cli", r"\s-a " + ARGUMENT),
    Command("sqlcmd|mosquitto_", r"(?:sqlcmd|mosquitto_[ps]ub)", r"\s-P ?" + ARGUMENT),
    Command("ldap", r"ldap(?:search|add|modify|delete|whoami)", r"\s-w " + ARGUMENT),
    Command("openssl", r"openssl", r"\s(?:pass:|-k )" + ARGUMENT),
    Command("ssh-keygen", r"ssh-keygen", r"\s-[NP] " + ARGUMENT),
    Command("htpasswd", r"htpasswd", _htpasswd(has_file=True)),
    Command("htpasswd", r"htpasswd", _htpasswd(has_file=False)),
    Command("chpasswd", r"chpasswd", r"<<< ?" + _USER_AND_PASSWORD),
    Command("smbclient|rpcclient", r"(?:smb|rpc)client", r"\s-U ?[^\s%]{1,64}+%" + ARGUMENT),
    Command("lftp", r"lftp", r"\s-u [^\s,]{1,64}+," + ARGUMENT),
    Command("zip |ipmitool", r"(?:zip|ipmitool)", r"\s-P " + ARGUMENT),
    Command("7z |7za |rar ", r"(?:7za?|rar)", r"\s-p" + ARGUMENT),
    Command("useradd|usermod", r"user(?:add|mod)", r"\s-p " + ARGUMENT),
    Command("-password ", r"security add-(?:generic|internet)-password", r"\s-w " + ARGUMENT),
    Command("nmcli|mysqladmin", r"(?:nmcli|mysqladmin)", r"[\s.](?:password|psk) " + ARGUMENT),
    Command("wpa_passphrase", r"wpa_passphrase", rf"^ {_SHELL_WORD} (?={_NO_WORD})" + ARGUMENT),
    Command("net user ", r"net user", rf"^ {_SHELL_WORD} (?={_NO_WORD})(?!/)" + ARGUMENT),
    Command(
        "rabbitmqctl", r"rabbitmqctl (?:add_user|change_password)", rf"^ {_SHELL_WORD} " + ARGUMENT
    ),
    Command(
        "authtoken |vault login", r"(?:authtoken|vault login)", rf"^ (?={_NO_WORD})" + ARGUMENT
    ),
    Command("-securestring", r"(?i:to-securestring)", r"^ (?i:-string )?(?=\\?[\"'])" + ARGUMENT),
    Command("secret set", r"gh secret set", r"\s(?:-b|--body)[ =]" + ARGUMENT),
)
REST_OF_COMMAND = (
    r"(?:\\\r?\n|\"[^\"\n]{0,2000}+\"|'[^'\n]{0,2000}+'|(?! (?:&&|\|\|?) |; |\\n)[^\n])*+"
)

# How a password is kept or checked, which a sentence may give in the place of the password.
TECHNIQUE = (
    r"(?:[bs]crypt|(?:yes)?crypt|argon-?2?(?:id|i|d)?|pbkdf2?|sha-?(?:1|2|3|224|256|384|512)?|md[45]"
    r"|hmac|aes(?:-?(?:128|256))?|rsa(?:-?\d{4})?|[hre]s(?:256|384|512)|ed25519|scram|ntlm"
    r"|base(?:32|64)(?:url)?|hex|utf-?(?:8|16)|ascii|unicode|json|jwt|uuid(?:v?\d)?|oauth2?|ldap"
    r"|totp|2fa|sso|vault|keychain|keyring|1password|bitwarden|(?:var)?char\(\d++\)?)"
    r"(?:[-/+](?:sha-?\d{1,3}|[a-z]++))*+(?:\(.*)?"
)

# Secrets that the syntax around them gives away. These see the text in lower case.
_LETTERS_AND_DIGITS = r"(?<![^\s|`])(?=\S{0,40}\d)(?=\S{0,40}[a-z])(?P<secret>[^\s|`\[]{6,64}+)"
_ECHO = r"(?:echo|printf) (?:-[ne] )?"
_ORACLE = r"(?<![\w/@.-])[a-z][\w$#]{0,30}+/(?P<secret>[^\s@/'`]{1,64}+)"
_OPERAND = r"(?:\\?\"[^\"\n]{0,200}+\"|'[^'\n]{0,200}+'|[\w$.]{1,60}+),\s{0,20}+"
_LAST_OPERAND = r"(?=\\?[\"'](?![/ ]|https?:))" + ARGUMENT


def _pgpass(port: str) -> str:
    return (
        rf"(?:(?<![\w.*:/-])|(?<=\\n))[\w.*/-]{{1,128}}+(?<!\.py|\.js|\.ts|\.go|\.rs|\.rb):(?:{port})"
        r":(?![a-f0-9]{1,4}:[a-f0-9]{1,4}:)[a-z_*][\w-]{0,63}+:[a-z_*][\w.@-]{0,63}+"
        r":(?P<secret>(?:[^\s\"'`\\]|\\[:\\])++)"
    )


CONTEXTS = (
    Rule("cookie", r"cookies?\\?[\"']?\]?[ \t]{0,4}[:=][ \t]{0,4}\\?[\"']?" + _COOKIES),
    Rule("identified ", r"identified (?:with \w{1,40} )?by (?=\\?[\"'])" + ARGUMENT),
    Rule("requirepass ", r"requirepass (?!(?:is|in|to|and|or|directive|option)\b)" + ARGUMENT),
    Rule("machine ", r"machine \S{1,128}+\s{1,9}login \S{1,128}+\s{1,9}password " + ARGUMENT),
    Rule(
        "password:",
        r"password:[ \t]{0,4}\n[ \t]{0,16}+"
        + _LETTERS_AND_DIGITS
        + r"(?<!:)(?=[ \t]{0,4}(?:\n|$))",
    ),
    Rule("password for '", r"password for '[^'\n]{1,200}+': " + _LETTERS_AND_DIGITS),  # git asks
    Rule("password", r"\| ?password {0,20}\| {0,4}`?" + _LETTERS_AND_DIGITS + r"(?=`? {0,40}\|)"),
    Rule(
        " password",
        rf"(?!{TECHNIQUE} ){_LETTERS_AND_DIGITS} (?:is|as) (?:the|my|our) (?:\w{{1,20}} )?password"
        r"(?=[.,;!\n]|$| (?:for|on|to|when)\b)",
    ),
    Rule(
        "sudo -s|-stdin|--with-token",
        rf"{_ECHO}(?={_SHELL_WORD} {{0,4}}\| {{0,4}}"
        r"(?:sudo -s\b|[^\n|]{0,200}?(?:password-stdin|passwd --stdin|--with-token)))" + ARGUMENT,
    ),
    Rule("chpasswd", rf"{_ECHO}(?=[^\n|]{{1,200}}+\|[^\n|]{{0,60}}?chpasswd)" + _USER_AND_PASSWORD),
    Rule("chpasswd", r"chpasswd <<-? ?\S{1,20}+\n" + _USER_AND_PASSWORD),
    # A line of .pgpass. Without that name, only its port tells it from grep's output.
    Rule("pgpass", _pgpass(r"\d{2,5}")),
    Rule("543|:643|:25060:|:*:", _pgpass(r"\d?[56]43\d\d?|6543|25060|\*")),
    # Oracle's user/password@service, which looks like a package and its version.
    Rule(
        "@orcl|@xe|pdb|@//|:1521|:1522",
        rf"{_ORACLE}@(?:orcl|xe\b|\w{{0,20}}pdb\d*+\b|//\w|[\w.-]{{1,100}}+(?::152\d|/orcl|/xe))",
    ),
    Rule("oracle", rf"{_ORACLE}@(?!v?\d|main|master|latest|next|beta|dev\b|sha|[a-f0-9]{{7}})\w"),
    Rule(
        "sqlplus|sqlldr|expdp|impdp|rman target|jdbc:oracle|conn |connect ",
        r"(?:\b(?:sqlplus|sqlldr|expdp|impdp|rman target)(?: -[a-z]{1,8})* (?:userid=)?[\"']?"
        r"|jdbc:oracle:[a-z]{3,4}:|(?:sql> |(?<![^\n]))conn(?:ect)? (?=\S{1,128}@)"
        r"|connect (?:as|with|using) (?=\S{1,128}@))"
        r"[a-z][\w$#]{0,30}+/(?P<secret>[^\s@/'`]{1,64}+)",
    ),
    Rule(
        "psk |shared-key |enable secret |community ",  # in a network device's settings
        r"(?:psk|pre-shared-key|enable secret|snmp-server community)(?: \d)? "
        + _LETTERS_AND_DIGITS,
    ),
    Rule("set password", r"set password(?: for \S{1,100}+)? ?= ?(?:password\()?(?=')" + ARGUMENT),
    Rule(
        "admin:|root:",
        r"(?<![\w/.:-])(?:admin|root):(?=[a-z]{0,40}+\d)(?!sha\d|oauth|i18n)"
        r"(?P<secret>[a-z][a-z0-9!@#$%^&*+]{5,63}+)(?![\w/:=-]|\.\w)",
    ),
    Rule(
        "fill(|send_keys(|.type(",  # in a browser test
        r"password\]?[\"']{1,2}(?:\)\.(?:fill|type|send_keys)\(|(?<=[#=\]]password.), ?)(?=[\"'])"
        + ARGUMENT,
    ),
    # A call that takes a user and then a password.
    Rule(
        "auth=|auth =|auth:|auth(|basicauth|basic_auth|login(|_in(|signin|authenticate(|credential("
        "|credentials(",
        r"(?:auth ?[=:] ?[(\[]|(?:basic_?auth\w{0,10}|(?:digest|ntlm|proxy)_?auth|\.auth|log_?in"
        r"|authenticate|sign_?in(?:withemailandpassword)?|(?:network|password|plain)credentials?)\()"
        rf"\s{{0,20}}+(?:auth, ?)?{_OPERAND}{_LAST_OPERAND}",
    ),
    Rule(
        "getconnection(|_connect(|mysqli(|pdo(|plainauth(",
        r"(?:getconnection|mysqli?_connect|mysqli|pdo|plainauth)\("
        rf"\s{{0,20}}+{_OPERAND}{_OPERAND}{_LAST_OPERAND}",
    ),
    # A wallet's twelve or more words, from a list that has none of these small ones.
    Rule(
        "mnemonic|seed|phrase|recovery words",
        r"(?:mnemonic|seed|phrase|recovery words)\w{0,20}+(?: (?:for|of)(?: \w{1,20}+){1,3}?)?"
        r"(?: is| are)?[\s\\\"'`:=(*]{1,12}+"
        r"(?P<secret>(?:(?!(?:the|and|for|with|are|was|not|from)\b)[a-z]{3,8}+\b ?){11,23}"
        r"[a-z]{3,8}+\b)",
    ),
)
COOKIE_LIST = r"cookies\\?\"\s{0,4}:\s{0,4}\[(?:[^\]]|(?<=\[redacted)\])*+"
COOKIE_VALUE = r"\"value\\?\"\s{0,4}:\s{0,4}(?=\\?\")" + ARGUMENT

# Secrets that a name gives away. NAME finds the end of a candidate name and what joins it to
# a value, in lower-case text; `secret_names` then judges both.
NAME_HINTS = (
    "pass|pw|secret|token|key|credential|auth|salt|sess|cookie|_pat|psk|pepper|creds|mnemonic"
)
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
SETTERS = ("env(", "get(", "set(", "define(", "put(", "setdefault(", "header(", "property(")
NAME = (
    rf"(?P<name>(?:{NAME_HINTS})[\w-]{{0,40}}+)(?:"
    r"(?P<pair>\\?[\"']?,?\s{1,40}+\\?[\"']?value\\?[\"']?[:=] ?|\\?\",\\?\"value\\?\":)"
    r"|(?P<call>\\?[\"'], ?(?=\\?[\"'])|\((?=\\?[\"']))"
    r"|(?P<tag>>(?=[^<\n]{1,200}+</))"
    r"|(?:\\?[\"'`]\]?|\*\*)?(?P<sign>(?:: ?&?[a-z\[\]| ]{3,24}?|\ string) = (?=[\"'])"
    r"|[ \t]{0,24}+(?:={1,3}>?|:[=-]?(?!:))(?:\*\*(?= ))?[ \t]{0,24}+)"
    r"|(?P<space>[ \t]{1,8}+))"
)
VALUE = (
    r"[|>][+-]?\r?\n(?P<indent>[ ]++)(?P<block>[^\r\n]++(?:\r?\n(?P=indent)[^\r\n]++)*+)"
    r"|(?:[bfru@$](?=[\"']))?(?P<quote>\"\"\"|'''|\\?[\"']|`)"
    r"(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n]))*+)(?P<closed>(?P=quote))?"
    r"|(?P<bare>(?:[^\s\"'`\\]++|\\[^\snrt\"'])++)"
)
# Where an unquoted value gives way to the next parameter, field or tag.
VALUE_END = r"[&;,](?=[\w.-]{1,40}=|amp;|User Id=|Initial Catalog=)|</|(?:\):|[,;.)\]}]){1,8}$"
LETTERS_AMID_DIGITS = r"(?=.*[A-Za-z]\d++[A-Za-z])[A-Za-z0-9]{15,}+"
# Whatever looks random holds one of these.
MAY_BE_RANDOM = r"[A-Za-z0-9]{12}|[0-9a-fA-F-]{16}|sha\d"

PROSE_HINTS = "pass|pw|secret|token|key"
PROSE = (
    r"(?P<noun>pass(?:word|wd|phrase|code|(?= is| was))|pwd?|secret|token|key)"
    r"(?: [-?]>?(?= )|(?P<verb>(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}+){1,4}?)?"
    r" (?:is|was|will be|should be)(?: (?:now|still|just|actually|(?:set|changed|reset) to))?:?"
    r"|(?: (?:for|of|on)(?: [\w@.'-]{1,40}+){1,4}?):|'s)"
    r"|(?P<to>(?: (?:for|of|on)(?: [\w@.'-]{1,40}+){1,4}?)? to))?[ ]{1,4}+(?:\*\*)?"
)
# A user and a password, as in "the creds are admin:hunter2" or "log in with ann / hunter2".
PAIR_HINTS = "cred|login|log in|sign in|/pass|:pass|/ pass"
PAIR = (
    r"(?:\b(?:cred(?:ential)?s?|login(?: details)?|user(?:name)? ?[/:] ?pass(?:word)?)"
    r"(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}+){1,4}?)?"
    r"(?: (?:are|is)(?: now| still)?:?|\*{0,2} ?[:=])?"
    r"|\b(?:log ?in|sign in)(?: to \S{1,60}+)? (?:with|as|using):?)[ *]{1,4}+[`\"']?"
    r"(?P<user>[a-z][\w.@+-]{1,60}+)(?P<mark>:| and |[`\"']? / [`\"']?|/)"
    r"(?P<secret>[^\s\"'`/\\]{3,64}+)(?!/)"
)
USUAL_USERS = r"admin\w*|root|postgres|guest|sa|test\w*|demo|\S+@\S+"
PASSWORD_CHANGE = r"\b(?:set|reset|changed?|updated?)\b[^.\n]*+$"
PASSWORD_USE = (
    r"\b(?:with|using|use|try)(?: the)? $"
    r"|\b(?:user(?:name)?|login|as) [^\s,]++(?:,| and| /)(?: the)? $"
)
CLAUSE_END = r"\s*+$|[.,;)\"'`\\]| (?:and|but|so|for|on|to|if|then|now|in|at|please|btw)\b| [-–—(]"
MEASURE = r"\d++\+?[ -](?:char|digit|byte|bit|day|month|year|hour|min|word|or )|\d{1,3}\b|SHA-?\d"

# Values that are not secrets, whatever their name.
PATH = r"(?:~|\.\.?)/|/(?:run|etc|home|var|tmp|usr|opt|mnt|root|app|dev|path|Users)/|[A-Z]:\\|[a-z]{2,8}://"
CALL = r"[A-Za-z_][A-Za-z_.]*+[(\[](?:$|[\w$]*+$)|process\.env|os\.environ"
CODE = (
    r"[(\[{]|[&*!]?[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)++(?:$|[(\[<!?,;)])"
    r"|[A-Za-z_]\w*+!?[(\[<]|[&*!:@][A-Za-z_]++$|[A-Za-z]++[?|]"
)
REFERENCE = r"(?i:pass|pwd|secret|token|key|cred|hash)|_|^[A-Z][a-z]++[A-Z]|^.{1,3}$"
NOT_A_VALUE = (
    r"\s|[,;)\]}]++(?![\w!@#])|\+ |#[0-9A-Fa-f]{6}$|%s\W|"
    r"[A-Z]++(?:_[A-Z]++)++$|\[[A-Z]++\]$|[\^~>=]*+\d++\.\d++\.[\dx]++$|Password$"
    r"|(?:Enter|Please|Invalid|Confirm|The|Your) "
)
ORDINARY_FORM = (
    r"[a-z]{3}(?:ed|ing|ly|able|ible|less|tion|ive|ous)$|^(?:used|non-|re-|per-)|'"
    r"|-(?:sensitive|only|side|text|time|specific|safe|in|up|out|use|compliant|free)$"
    r"|(?:upper|lower)case$"
)
PLACEHOLDER = (
    r"\[redacted\]?.*|\[[A-Z_ ]++\]?|[a-z-]{1,12}-"
    r"|\$[{(].*|\$(?:[A-Z_][A-Z0-9_]*+|[a-z_][A-Za-z_]*+|\d)(?:[/:.].*)?"
    r"|#?\{\{.*|#?\{[\w.\[\]()]*+\}?|<[^>]*+>|<[A-Za-z_-]++|%\w++%|%(?:\(\w++\))?[sdv]|\W*+"
    r"|(?i:(?:[a-z]{1,8}[_-]){0,3}(?:x{3,}+|\*{3,}+|\.\.\.|…)"
    r"|(?:[a-z]{1,8}[_-]){0,2}your[a-z_ -]*+|[a-z_ -]{0,60}[_ -]here"
    r"|none|null|nil|undefined|true|false|redacted|placeholder|todo)"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORD_WORDS = _words("password passwd passphrase passcode pwd pass pw psk")
PASSWORD_ENDINGS = ("password", "passwd", "sshpass", "storepass", "keypass", "dbpass")
CREDENTIAL_ENDINGS = ("secret", "token", "apikey", "accesskey", "privatekey", "credential")
NOT_PASSWORD_WORDS = _words("second single multi render compiler test tests should must will to")
# Before "key", these make it a credential and not a dictionary's key.
KEY_KINDS = _words(
    """api access secret private signing encryption master account license licence auth app
    client service subscription admin session deploy webhook shared role hmac jwt aes crypto"""
)
# These may name a secret, so their value counts when it looks random.
VAGUE_WORDS = _words(
    "key keys auth salt pepper session sessionid sessid cookie pat tokens credentials creds secrets"
)
# Before "pass", these make it a password and not a test's verdict or a round of work.
PASSWORD_OWNERS = (
    r"(?:user\w*|login|admin|root|db|database|wi-?fi|ssh|s?ftp|smtp|vpn|my)\W[^\n]{0,40}$"
)
FIRM_WORDS = _words("secret secrets password pepper psk")
# Before "key", these make it the name of something stored.
OF_DATA = _words("object row item node hash lookup dedup dedupe index map storage file blob unique")
# After a secret's name, these say that the value is about the secret: PASSWORD_FILE.
ABOUT_WORDS = _words(
    """file path dir url uri endpoint host port name names id ids type kind length len size count
    limit min max ttl timeout expiry expires expiration lifetime at header field label env var
    prefix pattern regex policy enabled required mode method provider algorithm arn ref stdin
    prompt error message hint placeholder usage budget version format state source user username
    store storage backend strategy scheme encoding rounds"""
)
# Before it, these say that it isn't one: eos_token, public_key.
NOT_SECRET_WORDS = _words(
    """eos bos pad unk sep cls mask stop start end max min num next prev last first page
    continuation cancel cancellation public publishable cache primary foreign sort partition
    idempotency has is show per forgot progress"""
)
# What follows "password" in sentences and declarations that don't give one.
ORDINARY_WORDS = _words(
    """a an the this that these those my your our their his her its it i we you they not no
    none never always also only just now still already too very so then there here and or but
    if when where what which who how why as at by for from in into of on off to via with within
    without under over is was are be been being has have can must should will may do does
    yes ok okay fine good bad right wrong correct incorrect valid invalid weak strong short long
    empty blank null unknown unset set reset same different new old secure insecure safe unsafe
    secret private public sensitive optional mandatory necessary unnecessary present absent
    visible invisible hidden shown sent kept known given taken written read lost forgotten broken
    gone stale random unique simple complex easy hard common plain plaintext cleartext clear
    default temporary permanent static dynamic important ready identical similar case accurate
    something anything nothing whatever somewhere elsewhere everywhere below above inside
    again instead first later once twice more less enough either both one all any each every
    because before after since until while please like due out up part legit active
    auth authentication login field fields input prompt manager policy hash hashes hashing
    protection recovery change changes rotation strength length validation verification
    confirmation check checks support file form entry storage management security expiry
    encryption rules requirements flow page screen link email mismatch error errors value values
    data result response user username name arg args val pw pwd pass password token key
    alphanumeric numeric binary opaque transient ephemeral redundant irrelevant obsolete
    insufficient sufficient weaker stronger shorter longer ours yours mine theirs constant
    global local internal external personal confidential critical essential crucial useful
    standard generic arbitrary legacy fake dummy write readonly immutable nonempty truthy falsy
    gibberish garbage junk nonsense metadata overkill pii
    overwritten stolen chosen forbidden built left held put caught bound found made done off
    flag flags option options argument parameter await yield range return lambda function"""
)
TYPE_WORDS = _words("str string int integer bool boolean bytes text varchar char number object any")
