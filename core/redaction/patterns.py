"""Patterns for the secrets that their shape, a command or the syntax around them gives away.

In this package every repeat is bounded, or possessive and unable to rescan, so matching is linear.
Patterns stay strings until a hint calls for them, which keeps importing this module cheap.
"""

import re
from typing import NamedTuple

from .values import TECHNIQUE

_ALNUM, _HEX = "[A-Za-z0-9]", "[a-fA-F0-9]"
_WORD, _BASE64, _DOTTED = r"[\w-]", r"[\w+/=-]", r"(?:[\w=-]|\.(?=[\w=-]))"
# For a prefix that also starts ordinary names: no name has a digit in the midst of its words.
_RANDOM = r"(?=[\w+/=.-]{0,60}?(?:[A-Za-z]\d++[A-Za-z]|[a-z][A-Z]{2}[a-z]))"

# Providers' tokens: their prefixes, split on spaces, and a pattern for the rest. Case matters.
TOKENS = {
    # Models
    "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf-": f"{_WORD}{{16,}}+",
    "sk-": rf"(?=[\w-]{{0,40}}?{_ALNUM}{{16}}){_WORD}{{20,}}+",
    "hf_ api_org_ gsk_ r8_ xai- pplx- tvly- tvly-dev- tvly-prod-": f"{_ALNUM}{{30,}}+",
    "lsv2_pt_ lsv2_sk_ pcsk_ wandb_v1_": r"\w{30,}+",
    "nvapi-": f"{_WORD}{{20,}}+",
    "ABSK bedrock-api-key-": f"{_BASE64}{{28,}}+",
    # Code and packages
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}+",
    "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glffct- glimt- glagent- glsoat- GR1348941": (
        rf"{_WORD}{{16,}}+(?:\.\w\w(?:\.\w++|\w{{7}}\b))?"
    ),
    "npm_ rubygems_ CLOJARS_ rdme_ sgp_ sgp_local_ sqa_ sqp_ squ_ bkua_": f"{_ALNUM}{{30,}}+",
    "sgp_": f"{_HEX}{{16}}_{_HEX}{{40}}",
    "pypi-AgE dckr_pat_ dckr_oat_ CCIPAT_": f"{_WORD}{{20,}}+",
    "AKCp cmVmd": f"{_ALNUM}{{56,}}+",
    "ATATT3 ATCTT3 sntrys_ sntryu_ tskey-": f"{_BASE64}{{24,}}+",
    "ATBB": f"{_ALNUM}{{28,}}+",
    "pat. sat.": rf"{_WORD}{{22}}\.{_ALNUM}{{24}}\.{_ALNUM}{{20,}}+",
    "API-": rf"{_RANDOM}[A-Z0-9]{{26,}}+",
    "PMAK-": f"{_HEX}{{24}}-{_HEX}{{34,}}+",
    # Clouds and databases
    "AKIA ASIA ABIA ACCA": "[A-Z0-9]{16}(?![A-Za-z0-9])",
    "A3T": r"[A-Z0-9]{17}\b",
    "LTAI": rf"{_ALNUM}{{20}}\b",
    "AIza GOCSPX- ya29. ya29.c. 1//0": f"{_WORD}{{24,}}+",
    "AQVN": f"{_WORD}{{35,}}+",
    "dop_v1_ doo_v1_ dor_v1_ pul-": f"{_HEX}{{32,}}+",
    "dapi": rf"{_ALNUM}{{30,}}+(?:-\d\b)?",
    "v1.0-": f"{_HEX}{{24}}-{_HEX}{{100,}}+",
    "sbp_ sbp_oauth_ nfp_ pnu_ ico- p8e- napi_ cfut_": f"{_ALNUM}{{30,}}+",
    "sb_secret_": f"{_WORD}{{16,}}+",
    "AVNS_ npg_ rnd_": f"{_RANDOM}{_WORD}{{12,}}+",
    "HRKU- fo1_ tk-us- sha256~ dnkey- fio-u-": f"{_WORD}{{36,}}+",
    "fm1a_ fm1r_ fm2_": f"{_BASE64}{{80,}}+",
    "pscale_tkn_ pscale_pw_ pscale_oauth_": r"[\w=.-]{30,}[\w=-]",
    "4b1d": rf"(?!{_HEX}{{38}}){_ALNUM}{{38}}\b",
    "sm_aat_ sm_pat_ sm_sat_": f"{_ALNUM}{{16,}}+",
    "s-s4t2ud- s-s4t2af-": f"{_HEX}{{64}}",
    # Stores of secrets
    "hvs. hvb. hvr.": f"{_WORD}{{20,}}+",
    "dp.pt. dp.st. dp.sa. dp.ct.": f"{_DOTTED}{{40,}}+",
    "ops_eyJ": f"{_BASE64}{{80,}}+",
    "A3-": r"[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}",
    "AGE-SECRET-KEY-1": "[A-Z0-9]{20,}+",
    # Monitoring
    "glsa_": r"\w{30,}+",
    "glc_ eyJrIjoi": f"{_RANDOM}{_BASE64}{{32,}}+",
    "dt0c01.": rf"{_ALNUM}{{24}}\.{_ALNUM}{{64}}",
    "NRAK- NRII- NRJS-": f"{_WORD}{{19,}}+",
    "phx_": f"{_ALNUM}{{40,}}+",
    # Payments and shops
    "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_": f"{_ALNUM}{{16,}}+",
    "shpat_ shpss_ shpca_ shppa_ shippo_live_ shippo_test_": f"{_HEX}{{32,}}+",
    "sq0atp- sq0csp- duffel_live_ duffel_test_": r"[\w=-]{22,}+",
    "EAAA": rf"{_RANDOM}{_WORD}{{56,60}}(?![\w+/=-])",
    "FLWSECK- FLWSECK_TEST-": f"{_ALNUM}{{12,}}+(?:-X)?",
    "EZAK EZTK": f"{_ALNUM}{{54}}",
    "access-sandbox- access-development- access-production-": "[a-f0-9-]{36}",
    # Mail, chat and documents
    "xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-": (
        rf"(?:(?=\d)|{_RANDOM}){_WORD}{{10,}}+"
    ),
    "xoxd-": r"[\w%+/=-]{24,}+",
    "SG.": rf"{_WORD}{{16,64}}+\.{_WORD}{{16,}}+",
    "xkeysib- xsmtpsib-": f"{_HEX}{{64}}-{_ALNUM}{{16}}",
    "key-": rf"(?<![_-]key-)(?<!\wkey-){_HEX}{{32}}(?![\w-])",
    "re_": rf"{_RANDOM}{_ALNUM}{{8}}_{_ALNUM}{{24}}\b",
    " ".join(f"SK{digit}" for digit in "0123456789abcdef"): rf"{_HEX}{{31}}\b",
    "EAAM EAAC EAAB EAAG": rf"{_RANDOM}{_ALNUM}{{100,}}+(?![+/=])",
    "MTA MTE MTI MTM MTQ": rf"{_WORD}{{20,25}}+\.{_WORD}{{6,7}}+\.{_WORD}{{27,}}+",
    "lin_api_ ntn_": r"\w{30,}+",
    "secret_": rf"{_RANDOM}{_ALNUM}{{43}}\b",
    "figd_ tfp_ CFPAT-": f"{_WORD}{{40,}}+",
    "sl.": rf"(?:u\.)?{_WORD}{{130,}}+",
    "pat-na1- pat-eu1-": "[a-f0-9-]{36}",
    # In base64: a JWT, and the first line of a private key
    "ZXlKaGJHY2lPaU ZXlKMGVYQWlPaU ZXlKcmFXUWlP": f"{_BASE64}{{40,}}+",
    "LS0tLS1CRUdJTiB": f"(?:SU0EgUFJJ|QUklWQVRF|FQyBQUklW|PUEVOU1NI){_BASE64}{{40,}}+",
}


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
    """Returns the pattern for `-b`: a password after the file and user, or with `-n` the user."""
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
