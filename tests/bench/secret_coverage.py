"""How many kinds of token are redacted, of those that the gitleaks scanner has a rule for.

    python tests/bench/secret_coverage.py

The prefixes, alphabets and lengths are those of its default rules at commit 0049b04. Left out are
its rules for public ids, for files and for syntax, such as curl's options.
"""

import random
import re
import string

from memtui.core.redaction.redact import redact

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + string.digits,
    "w": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "d": string.digits,
}
UUID = "<h8>-<h4>-<h4>-<h4>-<h12>"
# <a36> stands for 36 characters of the alphabet "a". These are tried with nothing that names them.
BY_SHAPE = """
    A3-<u6>-<u11>-<u5>-<u5>-<u5> ops_eyJ<b250> p8e-<a32> AGE-SECRET-KEY-1<u58> pat<a14>.<h64>
    LTAI<a20> sk-ant-admin01-<w93>AA sk-ant-api03-<w93>AA AKCp<a69> cmVmd<a59> ATATT3<w186>
    sc_<a12>.<a5>.acc_<l20>.<a60> AKIA<u16> ABSK<b120> <a3><d1>Q~<a34> 4b1d<a38> CLOJARS_<h60>
    bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t<b80> v1.0-<h24>-<h146> dapi<h32> doo_v1_<h64>
    dop_v1_<h64> dor_v1_<h64> MTI<a23>.<a6>.<w38> dp.pt.<a43> duffel_live_<w43> EZAK<a54> EZTK<a54>
    dt0c01.<u24>.<u64> <d15>|<w27> EAAC<a120> FLWSECK_TEST-<h12> FLWSECK_TEST-<h32>-X fm2_<b120>
    fio-u-<w64> AIza<w35> ghs_<a36> github_pat_<a22>_<a59> gho_<a36> ghp_<a36> ghr_<a36>
    glcbt-<a2>_<w20> gldt-<w20> glffct-<w20> glft-<w20> glimt-<w25> glagent-<w50> gloas-<w64>
    glpat-<w20> glpat-<w40>.<l9> glptt-<h40> GR1348941<w20> glrt-<w20> glrt-t1_<w40>.<l9>
    glsoat-<w20> eyJrIjoi<a90> glc_<b80> glsa_<a32>_<h8> pat.<a22>.<a24>.<a20> <a14>.atlasv1.<a67>
    HRKU-AA<w58> hf_<a34> api_org_<a34> ico-<a32> s-s4t2ud-<h64> eyJ<a30>.eyJ<a40>.<w43>
    ZXlKaGJHY2lPaU<b90> lin_api_<a40> <a6>_<a29>_mmk ntn_<d11><a35> npm_<a36> API-<u26>
    sk-proj-<w74>T3BlbkFJ<w74> sha256~<w43> pplx-<a48> pscale_tkn_<w43> pscale_oauth_<w43>
    pscale_pw_<w43> PMAK-<h24>-<h34> pnu_<a36> pul-<h40> pypi-AgEIcHlwaS5vcmc<w70> rdme_<l70>
    rubygems_<h48> tk-us-<w48> SG.<w22>.<w43> xkeysib-<h64>-<a16> sntrys_eyJpYXQiO<b90>_<b43>
    sntryu_<h64> sm_aat_<a16> sm_pat_<a16> sm_sat_<a16> shippo_live_<h40> shpat_<h32> shpca_<h32>
    shppa_<h32> shpss_<h32> xapp-1-<u11>-<d13>-<h64> xoxb-<d12>-<d12>-<a24> xoxe.xoxp-1-<u164>
    xoxe-1-<u146> xoxb-<d11>-<a24> xoxs-<d10>-<d10>-<d10>-<h32> xoxa-2-<a32> sgp_<h16>_<h40>
    xoxp-<d12>-<d12>-<d12>-<h32> sq0atp-<w22> sk_prod_<a24> SK<h32> hvb.<w150> hvs.<w95> s.<a24>
"""
# gitleaks knows these only beside their provider's name, so they are tried as assignments.
BY_NAME = f"""
    adafruit=<l32> airtable=<a17> algolia=<h32> alibaba=<a30> asana=<h32> beamer=b_<w44>
    bitbucket=<w64> bittrex=<h32> meraki=<h40> cloudflare=<w40> cloudflare_global=<h37>
    codecov=<h32> cohere=<a40> coinbase=<w64> confluent=<a64> contentful=<w43> datadog=<h40>
    dnkey=dnkey-<u26>-<u52> discord=<h64> droneci=<a32> dropbox=<l15> dropbox_short=sl.<w135>
    etsy=<l24> facebook=<h32> fastly=<w32> finicity=<h32> finnhub=<l20> flickr=<h32>
    freshbooks=<h64> gitter=<h40> gocardless=live_<w40> heroku={UUID} hubspot={UUID}
    intercom=<w60> jfrog=<a73> kraken=<b86> kucoin=<h24> launchdarkly=<w40> linear=<h32>
    linkedin=<a16> lob=live_<h35> looker=<a24> mailchimp=<h32>-us14 mailgun=key-<h32>
    mailgun_signing=<h32>-<h8>-<h8> mapbox=pk.<a60>.<a22> mattermost=<l26> messagebird=<a25>
    netlify=<w43> new_relic=NRAK-<u27> nytimes=<a32> okta=00<w40> plaid=<h30> privateai=<h32>
    plaid_access=access-sandbox-{UUID} rapidapi=<w50> sendbird=<h40> sentry=<h64> snyk={UUID}
    sonar=squ_<h40> squarespace={UUID} sumo=<a64> telegram=<d10>:AA<w33> travis=<a22>
    twitch=<l30> twitter=<a45> typeform=tfp_<w59> yandex=AQVN<w36> zendesk=<a40>
"""
ASSIGNMENTS = ("{upper}_KEY={token}", "{name}_key: {token}", '{name}Token = "{token}"')
TRIES = 20


def sample(shape, chance):
    def run(found):
        return "".join(chance.choices(ALPHABETS[found[1]], k=int(found[2])))

    return re.sub(r"<([a-z])(\d+)>", run, shape)


def is_redacted(shape, templates=("I tried {token} and it failed",), name=""):
    """Whether, in each try, no 8 characters of the token's random parts are left."""
    chance, fixed = random.Random(shape), re.sub("<.*?>", " ", shape)
    for _ in range(TRIES):
        token = sample(shape, chance)
        pieces = [token[at : at + 8] for at in range(len(token) - 7)]
        for template in templates:
            left = redact(template.format(token=token, name=name, upper=name.upper()))
            if any(piece in left and piece not in fixed for piece in pieces):
                return False
    return True


def missed_shapes():
    return [shape for shape in BY_SHAPE.split() if not is_redacted(shape)]


def missed_names():
    pairs = (entry.split("=") for entry in BY_NAME.split())
    return [name for name, shape in pairs if not is_redacted(shape, ASSIGNMENTS, name)]


if __name__ == "__main__":
    for title, known, missed in (
        ("By shape", BY_SHAPE.split(), missed_shapes()),
        ("By name", BY_NAME.split(), missed_names()),
    ):
        print(f"{title}: {len(known) - len(missed)} of {len(known)}. Missed: {' '.join(missed)}")
