"""What secrets look like: the patterns and word lists that `redact` applies.

Every repeat is bounded, or possessive and unable to rescan, so that matching stays linear.
Patterns stay strings until a hint calls for them, which keeps importing this module cheap.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    hints: str  # lower-case substrings, split on "|"; without one the pattern is not run
    pattern: str


# A word starts here, also after the two characters "\n" of a JSON string.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_BREAK = r"(?:\s|\\{1,4}[nr])"


def _token(hints: str, pattern: str) -> Rule:
    return Rule(hints, f"{_START}(?P<secret>{pattern})")


# Secrets that their own shape gives away. Case matters.
SHAPES = (
    _token("sk-", r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{16,}+"),
    _token("sk-", r"sk-(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,}+"),
    _token("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"(?:gh[pousr]|github_pat)_\w{20,}+"),
    _token(
        "glpat-|gldt-|glrt-|glptt-|glcbt-|gloas-",
        r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{16,}+(?:\.\w\w\.\w++)?",
    ),
    _token("akia|asia|abia|acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    _token("aiza|gocspx-|ya29.|1//0", r"(?:AIza|GOCSPX-|ya29\.(?:c\.)?|1//0)[\w-]{24,}+"),
    _token("xox|xapp-", r"(?:xox[a-z]|xapp)-\d[\w-]{9,}+"),
    _token("k_live_|k_test_|whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+"),
    _token("npm_|hf_|gsk_|r8_|sbp_", r"(?:npm|hf|gsk|r8|sbp)_[A-Za-z0-9]{30,}+"),
    _token("xai-|pplx-|tvly-|dapi", r"(?:xai-|pplx-|tvly-|dapi)[A-Za-z0-9]{30,}+"),
    _token("shpat_|shpss_|_v1_", r"(?:shpat|shpss|do[opr]_v1)_[a-f0-9]{32,}+"),
    _token("lin_api_|ntn_|glsa_|lsv2_", r"(?:lin_api|ntn|glsa|lsv2_[a-z]{2})_\w{30,}+"),
    _token("pypi-age|dckr_pat_|hvs.|nvapi-", r"(?:pypi-AgE|dckr_pat_|hvs\.|nvapi-)[\w-]{20,}+"),
    _token("sntry|atatt3|tskey-", r"(?:sntry[su]_|ATATT3|tskey-)[\w+/=-]{24,}+"),
    _token("sg.", r"SG\.[\w-]{16,64}+\.[\w-]{16,}+"),
    _token("age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}+"),
    Rule(":aa", r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{30,}+)"),  # Telegram
    Rule("eyj", rf"{_START}(?<![_-])(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]*+(?:\.[\w-]++){{1,3}})"),
    # An AWS secret has no prefix, but it travels beside its id.
    Rule(
        "akia|asia",
        r"A[KS]IA[A-Z0-9]{16}[\s\S]{1,60}?(?<![\w/+])(?![a-f0-9]{40})"
        r"(?P<secret>[A-Za-z0-9/+]{40})(?![\w/+])",
    ),
    Rule("hooks.slack.com/", r"hooks\.slack\.com/[a-z]{1,12}/(?P<secret>[\w/-]{16,}+)"),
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
    Command("secret set", r"gh secret set", r"\s(?:-b|--body)[ =]" + ARGUMENT),
)
REST_OF_COMMAND = (
    r"(?:\\\r?\n|\"[^\"\n]{0,2000}+\"|'[^'\n]{0,2000}+'|(?! (?:&&|\|\|?) |; |\\n)[^\n])*+"
)

# Secrets that the syntax around them gives away. These see the text in lower case.
_LETTERS_AND_DIGITS = r"(?<![^\s|`])(?=\S{0,40}\d)(?=\S{0,40}[a-z])(?P<secret>[^\s|`\[]{6,64}+)"
CONTEXTS = (
    Rule("cookie", r"cookies?\\?[\"']?\]?[ \t]{0,4}[:=][ \t]{0,4}\\?[\"']?" + _COOKIES),
    Rule("identified ", r"identified (?:with \w{1,40} )?by (?=\\?[\"'])" + ARGUMENT),
    Rule("requirepass ", r"requirepass (?!(?:is|in|to|and|or|directive|option)\b)" + ARGUMENT),
    Rule("machine ", r"machine \S{1,128}+\s{1,9}login \S{1,128}+\s{1,9}password " + ARGUMENT),
    Rule("password:", r"password:[ \t]{0,4}\n" + _LETTERS_AND_DIGITS + r"(?=[ \t]{0,4}(?:\n|$))"),
    Rule("password", r"\| ?password {0,20}\| {0,4}`?" + _LETTERS_AND_DIGITS + r"(?=`? {0,40}\|)"),
    Rule(
        " password",
        _LETTERS_AND_DIGITS + r" is (?:the|my|our) (?:\w{1,20} )?password(?=[.,;!\n]|$)",
    ),
    Rule("sudo -s", r"echo (?=\S{1,128}+ {0,4}\| {0,4}sudo -s\b)" + ARGUMENT),
)
COOKIE_LIST = r"cookies\\?\"\s{0,4}:\s{0,4}\[(?:[^\]]|(?<=\[redacted)\])*+"
COOKIE_VALUE = r"\"value\\?\"\s{0,4}:\s{0,4}(?=\\?\")" + ARGUMENT

# Secrets that a name gives away. NAME finds the end of a candidate name and what joins it to
# a value, in lower-case text; `secret_names` then judges both.
NAME_HINTS = "pass|pw|secret|token|key|credential|auth|salt|sess|cookie|_pat"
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
# Whatever looks random holds one of these.
MAY_BE_RANDOM = r"[A-Za-z0-9]{12}|[0-9a-fA-F-]{16}|sha\d"

PROSE_HINTS = "pass|pwd|secret|token|key"
PROSE = (
    r"(?P<noun>pass(?:word|wd|phrase|code)|pwd|secret|token|key)"
    r"(?:(?P<verb>(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}+){1,4}?)?"
    r" (?:is|was|will be|should be)(?: (?:now|still|just|actually|(?:set|changed|reset) to))?:?"
    r"|(?: (?:for|of|on)(?: [\w@.'-]{1,40}+){1,4}?):|'s)"
    r"|(?P<to>(?: (?:for|of|on)(?: [\w@.'-]{1,40}+){1,4}?)? to))?[ ]{1,4}+(?:\*\*)?"
)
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
    r"[a-z]{3}(?:ed|ing|ly|able|ible|less|tion|ive|ous)$|^(?:used|non-|re-)|'"
    r"|-(?:sensitive|only|side|text|time|specific|safe|in|up|out)$"
)
PLACEHOLDER = (
    r"\[redacted\]?.*|\$[{(].*|\$(?:[A-Z_][A-Z0-9_]*+|[a-z_][A-Za-z_]*+|\d)(?:[/:.].*)?"
    r"|#?\{\{.*|#?\{[\w.\[\]()]*+\}?|<[^>]*+>|<[A-Za-z_-]++|%\w++%|%(?:\(\w++\))?[sdv]|\W*+"
    r"|(?i:(?:[a-z]{1,8}[_-]){0,3}(?:x{3,}+|\*{3,}+|\.\.\.|…)"
    r"|(?:[a-z]{1,8}[_-]){0,2}your[a-z_ -]*+|[a-z_ -]{0,60}[_ -]here"
    r"|none|null|nil|undefined|true|false|redacted|placeholder|todo)"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORD_WORDS = _words("password passwd passphrase passcode pwd pass pw")
PASSWORD_ENDINGS = ("password", "passwd", "sshpass", "storepass", "keypass", "dbpass")
CREDENTIAL_ENDINGS = ("secret", "token", "apikey", "accesskey", "privatekey", "credential")
NOT_PASSWORD_WORDS = _words("second single multi render compiler test tests should must will to")
# Before "key", these make it a credential and not a dictionary's key.
KEY_KINDS = _words(
    """api access secret private signing encryption master account license licence auth app
    client service subscription admin session deploy webhook shared role hmac jwt aes crypto"""
)
# These may name a secret, so their value counts when it looks random.
VAGUE_WORDS = _words("key keys auth salt session sessionid sessid cookie pat tokens credentials")
# After a secret's name, these say that the value is about the secret: PASSWORD_FILE.
ABOUT_WORDS = _words(
    """file path dir url uri endpoint host port name names id ids type kind length len size count
    limit min max ttl timeout expiry expires expiration lifetime at header field label env var
    prefix pattern regex policy enabled required mode method provider algorithm arn ref stdin
    prompt error message hint placeholder usage budget version format state source user username"""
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
    flag flags option options argument parameter await yield return lambda function"""
)
TYPE_WORDS = _words("str string int integer bool boolean bytes text varchar char number object any")
