"""Providers' tokens, by their prefix and the least that follows it."""

_ALNUM, _HEX = "[A-Za-z0-9]", "[a-fA-F0-9]"
_WORD, _BASE64, _DOTTED = r"[\w-]", r"[\w+/=-]", r"(?:[\w=-]|\.(?=[\w=-]))"
# For a prefix that also starts ordinary names: no name has a digit in the midst of its words.
_RANDOM = r"(?=[\w+/=.-]{0,60}?(?:[A-Za-z]\d++[A-Za-z]|[a-z][A-Z]{2}[a-z]))"

# Prefixes, split on spaces, and a pattern for the rest. Case matters.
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
